//! The flags of every command that reads documents without building.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use sensemill_build::Budget;
use sensemill_core::Result;
use sensemill_disambiguate::pulled_vocabulary;
use sensemill_parse::{Listing, ReadOptions, Skipped};
use sensemill_vocabulary::Vocabulary;

/// How to read inputs.
#[derive(clap::Args)]
pub struct Reading {
    /// A compiled vocabulary, a folder of UMLS RRF files or a concept table, to map text with
    #[arg(long, value_name = "V")]
    pub vocabulary: Option<PathBuf>,
    /// The most threads to use [default: every core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

impl Reading {
    pub fn pool(&self) -> Result<rayon::ThreadPool> {
        Budget::new(None, self.threads, 0)?.pool()
    }

    /// With no --vocabulary, takes the one that was pulled with the model.
    pub fn default_to_pulled(&mut self, model: Option<&Path>) -> Result<()> {
        if let (None, Some(model)) = (&self.vocabulary, model) {
            self.vocabulary = pulled_vocabulary(model)?;
        }
        Ok(())
    }

    /// Opens the vocabulary that was given, or else the one that was pulled with the model.
    pub fn vocabulary_for(model: &Path, given: Option<PathBuf>) -> Result<Option<Vocabulary>> {
        let mut reading = Self { vocabulary: given, threads: None };
        reading.default_to_pulled(Some(model))?;
        Ok(reading.options()?.vocabulary().cloned())
    }

    pub fn options(&self) -> Result<ReadOptions> {
        let open = |path| self.pool()?.install(|| Vocabulary::open(path));
        Ok(ReadOptions::new(self.vocabulary.as_deref().map(open).transpose()?))
    }
}

/// The files that the inputs stand for, in order.
pub fn files(inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for input in inputs {
        let listing = Listing::of(input)?;
        Skipped::messages(&listing.skipped).for_each(crate::output::message);
        files.extend(listing.files);
    }
    Ok(files)
}
