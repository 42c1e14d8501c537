//! The flags of every command that chooses senses.

use std::path::PathBuf;

use sensemill_core::Result;
use sensemill_disambiguate::{Model, Options};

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
}

impl Scoring {
    /// Opens what the flags name.
    pub fn options(&self) -> Result<Options> {
        let model = self.model.as_deref().map(Model::open).transpose()?.map(Into::into);
        Ok(Options {
            model,
            smoothing: self.smoothing,
            min_confidence: self.min_confidence,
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
