//! A build with every option settled.

use std::path::PathBuf;

use roaring::RoaringBitmap;
use sensemill_core::{Error, IoContext, Normaliser, Result};
use sensemill_extract::{Extraction, FEATURE_VERSION};
use sensemill_merge::ShardFiles;
use sensemill_model::{Card, Method, Settings, VocabularyUsed};
use sensemill_parse::{READER_VERSION, ReadOptions, Rejects, order_pubmed_files};

use crate::options::DEFAULT_OUT;
use crate::sources::{self, Shard};
use crate::work::{CITATIONS, COUNTS, Content, WorkFolder, key_of};
use crate::{Budget, Manifest, Options, SourceSpec, exclusions, lexicon, mapping};

/// What one form of a lexicon takes in memory, in the normaliser and on its way into the model.
const BYTES_A_FORM: usize = 400;

/// A build, ready to run.
pub struct Build {
    pub(crate) options: Options,
    manifest: Option<Manifest>,
    pub(crate) out: PathBuf,
    pub(crate) work: WorkFolder,
    pub(crate) settings: Settings,
    pub(crate) max_damaged: f64,
    pub(crate) normaliser: Normaliser,
    pub(crate) excluded: RoaringBitmap,
    pub(crate) read_options: ReadOptions,
    pub(crate) vocabulary: Option<VocabularyUsed>,
    pub(crate) budget: Budget,
    pub(crate) pool: rayon::ThreadPool,
    /// Stands for everything that turns stored citations into counts.
    features_key: String,
}

impl Build {
    /// Reads the manifest and whatever else the options name besides the shards, and applies the defaults.
    pub fn new(options: Options) -> Result<Self> {
        let (options, manifest) = options.with_manifest()?;
        let out = options.out.clone().unwrap_or(DEFAULT_OUT.into());
        let work =
            WorkFolder(options.work.clone().unwrap_or_else(|| format!("{}.work", out.display()).into()));
        if out.is_dir() {
            return Err(Error::input(&out, "--out names a folder, and a model is a file"));
        }
        let max_damaged = options.max_damaged.unwrap_or(Rejects::DEFAULT_MAX_SHARE);
        if !(0.0..=1.0).contains(&max_damaged) {
            return Err(Error::refused("--max-damaged is a share from 0 to 1"));
        }
        let settings = Settings {
            // The type model holds all that the baseline and coverage use.
            method: if options.method.unwrap_or_default() == Method::Blend {
                Method::Blend
            } else {
                Method::Types
            },
            extraction: Extraction {
                window: options.window.unwrap_or_default(),
                features: options.features.unwrap_or_default(),
            },
            min_count: options.min_count.unwrap_or(1).max(1),
            min_documents: options.min_documents.unwrap_or(1).max(1),
        };
        let normaliser =
            options.lexicon.as_deref().map_or_else(|| Ok(Normaliser::default()), lexicon::read)?;
        let excluded = exclusions::read(&options.exclude)?;
        let held = BYTES_A_FORM * normaliser.lexicon().len() + 2 * excluded.serialized_size();
        let budget = Budget::new(options.memory, options.threads, held)?;
        let a_mapper = options.vocabulary.as_ref().map_or(0, |_| mapping::memory_a_mapper(&budget));
        let budget = Budget::new(options.memory, options.threads, held + a_mapper * budget.threads)?;
        let pool = budget.pool()?;
        let opened =
            options.vocabulary.as_deref().map(|path| pool.install(|| mapping::open(path, &budget, a_mapper)));
        let (read_options, vocabulary) = opened.transpose()?.unzip();
        let read_options = read_options.unwrap_or_default();
        let features_key =
            key_of(&(FEATURE_VERSION, Normaliser::VERSION, normaliser.lexicon(), settings.extraction));
        Ok(Self {
            options,
            manifest,
            out,
            work,
            settings,
            max_damaged,
            normaliser,
            excluded,
            read_options,
            vocabulary,
            budget,
            pool,
            features_key,
        })
    }

    /// The options in force, with those of the manifest.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The manifest, if there is one.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_ref()
    }

    pub(crate) fn shards(&self) -> Result<Vec<Shard>> {
        let own = [&self.out, &Card::path_for(&self.out), &self.work.0]
            .map(|path| std::path::absolute(path).cannot("find", path));
        let own = own.into_iter().collect::<Result<Vec<_>>>()?;
        if self.options.sources.iter().any(|source| source.location().is_ok_and(|path| path == own[0])) {
            return Err(Error::input(&self.out, "--out would overwrite this input"));
        }
        let mut shards = sources::list(&self.options.sources, &own)?;
        order_pubmed_files(&mut shards, |shard| &shard.path)?;
        Ok(shards)
    }

    pub(crate) fn sources_key(&self) -> Result<String> {
        let locations = self.options.sources.iter().map(SourceSpec::location).collect::<Result<Vec<_>>>()?;
        Ok(key_of(&locations))
    }

    pub(crate) fn files_for(&self, content: &Content) -> ShardFiles {
        let vocabulary = self.read_options.vocabulary_hash().filter(|_| content.uses_vocabulary);
        let citations = key_of(&(&content.blake3, READER_VERSION, vocabulary));
        let counts = key_of(&(&citations, &self.features_key));
        ShardFiles {
            citations: self.work.file(CITATIONS, &citations),
            counts: self.work.file(COUNTS, &counts),
        }
    }
}
