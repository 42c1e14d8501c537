//! What those who copy a compiled file need to know of it.

use std::path::Path;

use sensemill_core::Result;

use crate::Vocabulary;
use crate::file::{KIND, version_of};

impl Vocabulary {
    /// Whether `path` is a compiled file that opens without being compiled again.
    pub fn is_compiled(path: &Path) -> Result<bool> {
        Ok(version_of(path)? == Some(KIND.version))
    }

    /// Refuses a path at which a compiled file would replace a file of another kind.
    pub fn check_output(out: &Path) -> Result<()> {
        KIND.check_output(out, None::<&Path>)
    }
}
