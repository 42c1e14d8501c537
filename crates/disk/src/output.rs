//! What a command may write over.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use sensemill_core::{Error, IoContext, Result};

use crate::FileKind;

const HEAD_BYTES: u64 = 4096;

/// Refuses to replace one of `inputs`, under any name, or a file that is not of the kind being written.
///
/// Call it before any work. `is_of_kind` is given up to 4 KiB from the start of a file that is not empty, and
/// `kind` names that kind, as in "a list of PMIDs".
pub fn check_output(
    out: &Path,
    kind: &str,
    is_of_kind: impl FnOnce(&[u8]) -> bool,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let Ok(existing) = fs::metadata(out) else { return Ok(()) };
    if !existing.is_file() {
        return Err(Error::input(out, "the output must be a regular file"));
    }
    let is_same = |input: fs::Metadata| input.dev() == existing.dev() && input.ino() == existing.ino();
    if inputs.into_iter().any(|input| fs::metadata(input).is_ok_and(is_same)) {
        return Err(Error::input(out, "the output would overwrite this input"));
    }
    let mut head = Vec::new();
    File::open(out).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).cannot("read", out)?;
    if head.is_empty() || is_of_kind(&head) {
        return Ok(());
    }
    Err(Error::input(
        out,
        format_args!(
            "the output would overwrite this file, which is not {kind}: choose another name, or remove it"
        ),
    ))
}

impl FileKind {
    /// [`check_output`] for a file of this kind, of any version.
    pub fn check_output(self, out: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        check_output(out, &format!("a sensemill {}", self.noun), |head| head.starts_with(&self.magic), inputs)
    }
}
