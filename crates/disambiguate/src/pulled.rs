//! The vocabulary that came with a model.

use std::path::{Path, PathBuf};

use sensemill_core::Result;
use sensemill_model::Model;
use sensemill_vocabulary::Vocabulary;

/// The vocabulary that `sensemill pull` put beside a model, unless the model was built with another.
pub fn pulled_vocabulary(model: &Path) -> Result<Option<PathBuf>> {
    let path = Model::vocabulary_path(model);
    if !path.is_file() {
        return Ok(None);
    }
    let vocabulary = Vocabulary::open(&path)?;
    let model = Model::open(model)?;
    let built_with = model.summary().vocabulary.as_ref();
    Ok(built_with.is_none_or(|used| used.hash == vocabulary.hash()).then_some(path))
}
