//! The flags of the commands that read documents as `build` does.

use std::path::{Path, PathBuf};

use sensemill_core::{Rejects, Result};
use sensemill_disk::input::Encoding;
use sensemill_parse::ReadOptions;

use crate::output;
use crate::reading::{self, Reading};

/// How to take the documents of inputs.
#[derive(clap::Args)]
pub struct InputFlags {
    /// The encoding of text that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// Fail when more than this share of one input's citations or bytes is damaged
    #[arg(long, value_name = "SHARE", default_value_t = Rejects::DEFAULT_MAX_SHARE, value_parser = share)]
    max_damaged: f64,
}

impl InputFlags {
    /// The files that `inputs` stand for, in order, and the options to read them with.
    pub fn open(&self, inputs: &[PathBuf], reading: &Reading) -> Result<(Vec<PathBuf>, ReadOptions)> {
        let files = reading::files(inputs)?;
        let mut options = reading.options()?.for_files(&files);
        options.decoding.encoding = self.encoding;
        Ok((files, options))
    }

    /// Lists what was left out of an input from which `kept` documents were read, and fails if it is too much.
    pub fn check_damage(&self, path: &Path, rejects: &Rejects, kept: u64) -> Result<()> {
        rejects.messages(path).for_each(output::message);
        rejects.check(path, kept, self.max_damaged)
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a share from 0 to 1")
}
