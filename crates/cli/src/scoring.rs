//! The flags of every command that chooses senses.

use std::path::PathBuf;

use sensemill_core::Result;
use sensemill_disambiguate::{CoverageOptions, Model, Options, SimilarityKind};

/// What the methods work with.
#[derive(clap::Args)]
pub struct Scoring {
    /// A model from `sensemill build`; every method but coverage needs one
    #[arg(long, value_name = "MODEL")]
    pub model: Option<PathBuf>,
    /// What the types method adds to every count
    #[arg(long, value_name = "ALPHA", default_value_t = 1.0, value_parser = positive)]
    pub smoothing: f64,
    /// Choose no sense when the best has a lower probability than this
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = probability)]
    pub min_confidence: f64,
    #[command(flatten)]
    coverage: Coverage,
}

#[derive(clap::Args)]
struct Coverage {
    /// cosine, resnik, lin or jcn [default: cosine with --vectors, else jcn]
    #[arg(long, value_name = "MEASURE", help_heading = "Coverage")]
    similarity: Option<SimilarityKind>,
    /// Word vectors: word2vec binary or text, GloVe, or fastText .vec
    #[arg(long, value_name = "FILE", help_heading = "Coverage")]
    vectors: Option<PathBuf>,
    /// Leave the vectors as they are, as the paper did, and do not take their mean from each
    #[arg(long, alias = "no-center", help_heading = "Coverage")]
    no_centre: bool,
    /// The folder of WordNet 3.0
    #[arg(long, value_name = "DIR", help_heading = "Coverage")]
    wordnet: Option<PathBuf>,
    /// An information-content file [default: ic-brown.dat, in DIR or in wordnet_ic beside it]
    #[arg(long, value_name = "FILE", help_heading = "Coverage")]
    ic: Option<PathBuf>,
    /// Weigh every word of a definition the same
    #[arg(long, help_heading = "Coverage")]
    no_idf: bool,
}

impl Coverage {
    fn options(&self) -> CoverageOptions {
        CoverageOptions {
            similarity: self.similarity,
            vectors: self.vectors.clone(),
            centre: !self.no_centre,
            wordnet: self.wordnet.clone(),
            information_content: self.ic.clone(),
            idf: !self.no_idf,
        }
    }
}

impl Scoring {
    /// Opens what the flags name.
    pub fn options(&self) -> Result<Options> {
        let model = self.model.as_deref().map(Model::open).transpose()?.map(Into::into);
        Ok(Options {
            model,
            smoothing: self.smoothing,
            min_confidence: self.min_confidence,
            coverage: self.coverage.options(),
            ..Options::default()
        })
    }
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&number: &f64| number > 0.0 && number.is_finite())
        .ok_or("expected a number above 0")
}

fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("expected a number from 0 to 1")
}
