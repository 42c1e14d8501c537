//! Where a model and its card may be written.

use std::path::{Path, PathBuf};

use sensemill_core::Result;

use crate::root::KIND;
use crate::{Card, Model};

impl Model {
    /// Where `pull` puts the vocabulary of the model at `model`.
    pub fn vocabulary_path(model: &Path) -> PathBuf {
        model.with_added_extension("smv")
    }

    /// Refuses a path at which a model and its card would replace one of `inputs`, or a file of another kind.
    pub fn check_output(out: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        KIND.check_output(out, inputs)?;
        let is_card = |head: &[u8]| sensemill_disk::bytes::text(head).contains("\"sha256\"");
        sensemill_disk::check_output(&Card::path_for(out), "a model's card", is_card, None::<&Path>)
    }
}
