//! Finding the files of a test set that is a folder.

use std::path::{Path, PathBuf};

use sensemill_core::Result;
use sensemill_disk::files_below;

pub(super) fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    files_below(folder, 6, |_| true)
}

pub(super) fn named<'a>(files: &'a [PathBuf], name: &str) -> Option<&'a Path> {
    files.iter().map(PathBuf::as_path).find(|file| name_of(file).eq_ignore_ascii_case(name))
}

pub(super) fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
