//! What `evaluate` and `analyze` share: the flags that choose methods, and running them.

use std::path::{Path, PathBuf};

use sensemill_analyze::Analysis;
use sensemill_core::{Error, Result};
use sensemill_disambiguate::{Disambiguator, Method, Options, SimilarityKind};
use sensemill_evaluate::{
    Documents, Entrant, Evaluation, GoldOptions, GoldSet, Half, Mistake, Resampler, Role,
};
use sensemill_report::Tested;
use sensemill_vocabulary::Vocabulary;

use crate::output;
use crate::reading::{self, Reading};
use crate::scoring::Scoring;

/// The methods to test, and how.
#[derive(clap::Args)]
pub struct Methods {
    /// baseline, types, coverage or blend; several, with commas, are compared [default: the model's]
    #[arg(id = "methods", long = "method", value_name = "METHOD", value_delimiter = ',')]
    names: Vec<Method>,
    #[command(flatten)]
    scoring: Scoring,
    /// Test every similarity that --vectors and --wordnet allow, as the coverage paper's Table 1 does
    #[arg(long, help_heading = "Coverage", conflicts_with = "similarity")]
    all_similarities: bool,
    /// More vector files, each a further row of --all-similarities
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = "Coverage", requires = "all_similarities")]
    more_vectors: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    /// MetaMap's output for the test documents, to take features from; files or folders
    #[arg(long, value_name = "INPUT", num_args = 1..)]
    metamap: Vec<PathBuf>,
    /// Keep cold, man, sex and weight, which Fan and Friedman drop from NLM WSD
    #[arg(long)]
    all_terms: bool,
    /// Keep NLM WSD's instances that are labelled None, and score "none of these"
    #[arg(long)]
    keep_none: bool,
    /// Use only half of the documents, by a hash of their ids: dev or test
    #[arg(long)]
    pub half: Option<Half>,
    /// How often to resample for intervals and significance; 0 leaves them out
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    resamples: u32,
}

/// A test set, and what the methods work with on it.
pub struct Setup {
    pub gold: GoldSet,
    pub vocabulary: Option<Vocabulary>,
    pub options: Options,
    metamap: Vec<PathBuf>,
}

impl Methods {
    pub fn default_to_pulled_vocabulary(&mut self) -> Result<()> {
        self.reading.default_to_pulled(self.scoring.model.as_deref())
    }

    /// The files that the flags name.
    pub fn inputs(&self) -> Vec<&PathBuf> {
        let lists = self.metamap.iter().chain(&self.more_vectors);
        lists.chain(&self.scoring.model).chain(&self.reading.vocabulary).collect()
    }

    fn options(&self) -> Result<Options> {
        let vocabulary = self.reading.vocabulary.as_deref().map(Vocabulary::open).transpose()?;
        let options = Options { vocabulary, ..self.scoring.options()? };
        options.vocabulary_mismatch().inspect(|warning| warn(warning));
        Ok(options)
    }

    /// For a measure that compares no methods.
    pub fn only_method(&self) -> Result<Disambiguator> {
        if self.names.len() > 1 {
            return Err(Error::refused("--from-text scores one --method at a time"));
        }
        Disambiguator::new(Options { method: self.names.first().copied(), ..self.options()? })
    }

    pub fn open(&self, gold: &Path) -> Result<Setup> {
        let mut options = self.options()?;
        let vocabulary = options.vocabulary.clone();
        let Self { all_terms, keep_none, half, .. } = *self;
        let gold =
            GoldSet::open(gold, GoldOptions { vocabulary: vocabulary.as_ref(), all_terms, keep_none, half })?;
        options.vocabulary = gold.definitions.clone().or(options.vocabulary);
        Ok(Setup { gold, vocabulary, options, metamap: reading::files(&self.metamap)? })
    }

    /// The methods that were asked for, and then the most frequent type if there is a model.
    pub fn entrants(&self, options: &Options) -> Result<Vec<Entrant>> {
        let mut methods = self.names.clone();
        if methods.is_empty() {
            let has_similarity = self.all_similarities || options.coverage.kind().is_ok();
            methods.extend(options.model.as_ref().map(|model| model.summary().settings.method));
            if has_similarity {
                methods.push(Method::Coverage);
            }
        }
        let mut entrants = Vec::new();
        for (at, &method) in methods.iter().enumerate() {
            let options = Options { method: Some(method), ..options.clone() };
            match method {
                _ if methods[..at].contains(&method) => {}
                Method::Coverage if self.all_similarities => {
                    entrants.extend(similarities(&options, &self.more_vectors)?)
                }
                _ => entrants.push(Entrant::new(method.to_string(), Role::Method, options)?),
            }
        }
        if options.model.is_some() && !methods.contains(&Method::Baseline) {
            entrants.push(baseline(options)?);
        }
        Ok(entrants)
    }

    /// The report is about the first entrant.
    pub fn test(
        &self,
        setup: Setup,
        entrants: &[Entrant],
        with_errors: bool,
        with_analysis: bool,
    ) -> Result<Tested> {
        let Setup { gold, vocabulary, metamap, .. } = setup;
        let documents = Documents { gold: &gold, vocabulary: vocabulary.as_ref(), metamap: &metamap };
        let evaluation = Evaluation::run(documents, entrants, Resampler(self.resamples as usize))?;
        let reads_terms = |method: &Disambiguator| matches!(method.method(), Method::Types | Method::Blend);
        match evaluation.features.mapper {
            0 => {}
            mapped if !metamap.is_empty() => {
                warn(format_args!("--metamap lacks {mapped} instances, which the mapper read instead"))
            }
            _ if vocabulary.is_none()
                && entrants.iter().any(|entrant| reads_terms(&entrant.disambiguator)) =>
            {
                warn("with no --vocabulary or --metamap, the features are single words with no types");
            }
            _ => {}
        }
        let method = entrants.first().map_or(Evaluation::FIRST_SENSE, |first| &first.name).to_owned();
        let mut worst_errors = Vec::new();
        let mut analysis = None;
        if let Some((Entrant { disambiguator, .. }, scores)) =
            entrants.first().zip(evaluation.scores(&method))
        {
            if with_errors {
                worst_errors = Mistake::worst(documents, scores, disambiguator.options())?;
            }
            analysis = with_analysis.then(|| Analysis::run(documents, disambiguator, scores)).transpose()?;
        }
        Ok(Tested { gold, method, evaluation, published: None, window_study: None, worst_errors, analysis })
    }
}

/// The most frequent type, which never abstains.
pub fn baseline(options: &Options) -> Result<Entrant> {
    let options = Options { method: Some(Method::Baseline), min_confidence: 0.0, ..options.clone() };
    Entrant::new(Method::Baseline.to_string(), Role::Baseline, options)
}

/// The rows of the coverage paper's Table 1.
fn similarities(options: &Options, more_vectors: &[PathBuf]) -> Result<Vec<Entrant>> {
    use SimilarityKind::{Cosine, Jcn, Lin, Resnik};
    let given = &options.coverage;
    given.kind()?;
    let with_vectors = [(Cosine, true), (Cosine, false)]
        .into_iter()
        .filter(|&(_, idf)| given.vectors.is_some() && (given.idf || !idf));
    let with_wordnet =
        [Lin, Resnik, Jcn].into_iter().filter(|_| given.wordnet.is_some()).map(|kind| (kind, given.idf));
    let entrants = with_vectors.chain(with_wordnet).map(|(kind, idf)| {
        let mut options = options.clone();
        options.coverage.similarity = Some(kind);
        options.coverage.idf = idf;
        Entrant::new(format!("coverage {kind}{}", if idf { "" } else { " no-idf" }), Role::Method, options)
    });
    let more = more_vectors.iter().map(|path| {
        let mut options = options.clone();
        options.coverage.similarity = Some(Cosine);
        options.coverage.vectors = Some(path.clone());
        Entrant::new(format!("coverage {}", path.display()), Role::Method, options)
    });
    entrants.chain(more).collect()
}

fn warn(warning: impl std::fmt::Display) {
    output::message(format_args!("warning: {warning}"));
}
