//! A build with every option settled, and the ways to run it.

use std::path::PathBuf;

use roaring::RoaringBitmap;
use sensemill_core::{Error, IoContext, Normaliser, Result};
use sensemill_extract::{Extraction, FEATURE_VERSION};
use sensemill_merge::ShardFiles;
use sensemill_model::{Card, Method, Settings, VocabularyUsed};
use sensemill_parse::{READER_VERSION, ReadOptions, Rejects, order_pubmed_files};

use crate::frozen::FrozenList;
use crate::session::Session;
use crate::sources::{self, Shard};
use crate::survey::Survey;
use crate::work::{CITATIONS, COUNTS, Content, WorkFolder, key_of};
use crate::{
    Budget, Observer, Options, Outcome, Report, ShardStatus, SourceSpec, exclusions, lexicon, mapping,
};

pub(crate) const DEFAULT_OUT: &str = "model.smm";
/// What one form of a lexicon takes in memory, in the normaliser and on its way into the model.
const BYTES_A_FORM: usize = 400;

/// One of several processes that count a build's shards.
#[derive(Clone, Debug, clap::Args)]
pub struct Task {
    /// This task's number; count from 0 or from 1
    #[arg(long, value_name = "I", default_value_t = 0, requires = "of")]
    pub task: usize,
    /// How many tasks share the shards
    #[arg(long, value_name = "N", default_value = "1", requires = "task")]
    pub of: std::num::NonZeroUsize,
    /// Pass over listed shards whose files are not here, to count a corpus in batches
    #[arg(long)]
    pub available: bool,
}

/// A build, ready to run.
pub struct Build {
    pub(crate) options: Options,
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
        let options = options.with_manifest()?;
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

    /// Counts whatever is not counted yet, and brings the model up to date.
    pub fn run(&self, observer: &dyn Observer) -> Result<Report> {
        Session::run(self, None, observer, |session| {
            let shards = self.shards()?;
            session.healing(|session| {
                let finished = session.count(&shards)?;
                session.note_rejects(&shards, &finished);
                session.finish(&shards, &finished)
            })
        })
    }

    /// Counts one task's share of the shards that are frozen for `run`.
    pub fn count(&self, task: &Task, run: &str, observer: &dyn Observer) -> Result<Report> {
        if task.task > task.of.get() {
            return Err(Error::refused(format!("there is no task {} of {}", task.task, task.of)));
        }
        Session::run(self, Some(task), observer, |session| {
            let share = FrozenList::of(self, run)?
                .shards
                .into_iter()
                .skip(task.task % task.of)
                .step_by(task.of.get());
            let shards: Vec<_> = share.filter(|shard| !task.available || shard.path.exists()).collect();
            let finished = session.healing(|session| session.count(&shards))?;
            session.note_rejects(&shards, &finished);
            Ok(Outcome::Counted)
        })
    }

    /// Makes the model from what the tasks of `run` have counted.
    pub fn merge(&self, run: &str, observer: &dyn Observer) -> Result<Report> {
        Session::run(self, None, observer, |session| {
            let list = FrozenList::of(self, run)?;
            let listed: std::collections::HashSet<_> = list.shards.iter().map(|shard| &shard.path).collect();
            for late in self.shards().iter().flatten().filter(|shard| !listed.contains(&shard.path)) {
                observer.message(&format!(
                    "{} came after this run began, and waits for the next",
                    late.path.display()
                ));
            }
            session.healing(|session| {
                let finished = list.results(self)?;
                (session.report.shards.total, session.report.shards.reused) =
                    (finished.len(), finished.len());
                session.note_rejects(&list.shards, &finished);
                session.finish(&list.shards, &finished)
            })
        })
    }

    /// Each shard's standing. It takes no lock, so it can be asked during a build.
    pub fn status(&self) -> Result<Vec<ShardStatus>> {
        let (shards, survey) = (self.shards()?, Survey::new(self));
        let needs = self.pool.install(|| survey.needs(&shards));
        Ok(shards.iter().zip(&needs).map(|(shard, need)| survey.status(shard, need)).collect())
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
