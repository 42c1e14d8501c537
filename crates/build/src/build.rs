//! A build with every option settled.

use std::path::PathBuf;

use roaring::RoaringBitmap;
use sensemill_blend::Caps;
use sensemill_core::{Error, IoContext, Normaliser, Pmid, Result};
use sensemill_disk::Stamp;
use sensemill_extract::{Extraction, FEATURE_VERSION};
use sensemill_merge::ShardFiles;
use sensemill_model::{Card, Method, Model, Settings, VocabularyUsed};
use sensemill_parse::{READER_VERSION, ReadOptions, Rejects, Skipped, order_pubmed_files};
use sensemill_vocabulary::Vocabulary;

use crate::digest::{Key, key_of};
use crate::labels::Labels;
use crate::options::{DEFAULT_OUT, INPUT, Overrides};
use crate::sources::{self, Reading, Shard};
use crate::work::{CITATIONS, COUNTS, Content, WorkFolder};
use crate::{Budget, Manifest, Options, SourceSpec, exclusions, lexicon, mapping};

/// What one form of a lexicon takes in memory, in the normaliser and on its way into the model.
const BYTES_A_FORM: usize = 400;

/// A build, ready to run.
pub struct Build {
    pub(crate) options: Options,
    manifest: Option<Manifest>,
    overrides: Overrides,
    pub(crate) out: PathBuf,
    pub(crate) work: WorkFolder,
    pub(crate) settings: Settings,
    pub(crate) caps: Caps,
    pub(crate) labels: Labels,
    pub(crate) max_damaged: f64,
    pub(crate) normaliser: Normaliser,
    pub(crate) excluded: RoaringBitmap,
    pub(crate) read_options: ReadOptions,
    pub(crate) vocabulary: Option<VocabularyUsed>,
    pub(crate) budget: Budget,
    pub(crate) pool: rayon::ThreadPool,
    /// Stands for everything that turns stored citations into counts.
    features_key: Key,
}

impl Build {
    /// Reads the manifest and whatever else the options name besides the shards, and applies the defaults.
    pub fn new(options: Options) -> Result<Self> {
        let manifest = options.read_manifest()?;
        let (options, overrides) = match &manifest {
            Some(manifest) => options.with_manifest(manifest)?,
            None => (options, Overrides::default()),
        };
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
        let caps = options.caps()?;
        if settings.method != Method::Blend && !options.labels.is_empty() {
            return Err(Error::refused("only the method blend learns from labels"));
        }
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
            overrides,
            out,
            work,
            settings,
            caps,
            labels: Labels::default(),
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

    /// Learns from the labels that `read` makes of the paths in its options, on its threads and with its vocabulary.
    pub fn read_labels(
        &mut self,
        read: impl FnOnce(&[PathBuf], Option<&Vocabulary>) -> Result<Labels> + Send,
    ) -> Result<()> {
        self.labels = self.pool.install(|| read(&self.options.labels, self.read_options.vocabulary()))?;
        Ok(())
    }

    /// The flags by which it departs from its manifest in its inputs, its output or its model.
    pub fn overrides(&self) -> &[&'static str] {
        &self.overrides.0
    }

    /// Whether its sources are given in place of the manifest's.
    pub fn replaces_sources(&self) -> bool {
        self.overrides().contains(&INPUT)
    }

    /// What must hold before any work for a model is worth doing.
    pub(crate) fn check_output(&self) -> Result<()> {
        if self.labels.is_empty() && !self.options.labels.is_empty() {
            return Err(Error::refused("the options name labels, and `Build::read_labels` has given none"));
        }
        let Options { sources, indexing, manifest, vocabulary, lexicon, exclude, labels, .. } = &self.options;
        let sources = sources.iter().chain(indexing).map(SourceSpec::location).collect::<Result<Vec<_>>>()?;
        Model::check_output(
            &self.out,
            sources.iter().chain(manifest).chain(vocabulary).chain(lexicon).chain(exclude).chain(labels),
        )
    }

    /// Every shard, in the order in which they apply, and the files that are passed over.
    pub(crate) fn shards(&self) -> Result<(Vec<Shard>, Vec<Skipped>)> {
        let (mut shards, skipped) = self.unordered_shards()?;
        let texts = shards.partition_point(|shard| !shard.reading.is_indexing);
        order_pubmed_files(&mut shards[..texts], |shard| &shard.path)?;
        order_pubmed_files(&mut shards[texts..], |shard| &shard.path)?;
        Ok((shards, skipped))
    }

    /// Like [`shards`](Self::shards), where NLM's files may have gaps. Those of indexing come last.
    pub(crate) fn unordered_shards(&self) -> Result<(Vec<Shard>, Vec<Skipped>)> {
        let card = Card::path_for(&self.out);
        let own = [&self.out, &card, &self.work.0].into_iter();
        let own =
            own.map(|path| std::path::absolute(path).cannot("find", path)).collect::<Result<Vec<_>>>()?;
        let Options { sources, indexing, encoding, pmids, .. } = &self.options;
        let text = Reading { encoding: *encoding, has_pmids: *pmids, is_indexing: false };
        let mut skipped = Vec::new();
        let mut shards = sources::list(sources, text, &own, &mut skipped)?;
        shards.extend(sources::list(
            indexing,
            Reading { is_indexing: true, ..Reading::default() },
            &own,
            &mut skipped,
        )?);
        Ok((shards, skipped))
    }

    pub(crate) fn sources_key(&self) -> Result<Key> {
        let locations = self.options.sources.iter().map(SourceSpec::location).collect::<Result<Vec<_>>>()?;
        Ok(key_of(&locations))
    }

    pub(crate) fn read_options_for(&self, shard: &Shard, max_window: u64) -> ReadOptions {
        let mut options = self.read_options.clone();
        options.decoding.encoding = shard.reading.encoding;
        options.decoding.max_window = max_window;
        options.has_pmids = shard.reading.has_pmids;
        options.is_indexing = shard.reading.is_indexing;
        options
    }

    /// Names the citations that this release stores for a shard.
    pub(crate) fn citations_key(&self, shard: &Shard, content: &Content) -> Key {
        self.citations_key_of(READER_VERSION, shard, content)
    }

    /// Names the citations that each earlier reader would have stored, the latest first.
    pub(crate) fn earlier_citations_keys(&self, shard: &Shard, content: &Content) -> Vec<Key> {
        (1..READER_VERSION).rev().map(|version| self.citations_key_of(version, shard, content)).collect()
    }

    fn citations_key_of(&self, reader_version: u32, shard: &Shard, content: &Content) -> Key {
        if reader_version == 1 {
            let vocabulary = self.read_options.vocabulary().filter(|_| content.uses_vocabulary);
            return key_of(&(content.blake3, reader_version, vocabulary.map(|vocabulary| vocabulary.hash())));
        }
        let vocabulary = self.read_options.vocabulary_hash().filter(|_| content.uses_vocabulary);
        // Plain text is called by its file's name, and can be excluded by that if it is a number.
        let name = shard.path.file_name().and_then(|name| Pmid::parse_as_written(name.to_str()?));
        let number = name.filter(|_| content.uses_vocabulary).map(Pmid::get);
        // MetaMapLite's JSON is read with the text beside it.
        let text = sensemill_parse::text_beside(&shard.path).and_then(|text| Stamp::of(&text).ok()?);
        key_of(&(content.blake3, reader_version, vocabulary, shard.reading, number, text))
    }

    pub(crate) fn counts_key(&self, citations: Key) -> Key {
        key_of(&(citations, self.features_key))
    }

    pub(crate) fn files_for(&self, citations: Key) -> ShardFiles {
        ShardFiles {
            citations: self.work.file(CITATIONS, citations),
            counts: self.work.file(COUNTS, self.counts_key(citations)),
        }
    }
}
