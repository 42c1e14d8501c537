//! Finding the files of a test set that is a folder.

use std::path::{Path, PathBuf};

use sensemill_core::{Error, Result};
use walkdir::WalkDir;

pub(super) fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let entries = WalkDir::new(folder).follow_links(true).min_depth(1).max_depth(6).sort_by_file_name();
    // Archives made on macOS hold a hidden twin of every file.
    for entry in entries.into_iter().filter_entry(|entry| !name_of(entry.path()).starts_with('.')) {
        let entry = entry.map_err(|error| Error::input(folder, error))?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

pub(super) fn named<'a>(files: &'a [PathBuf], name: &str) -> Option<&'a Path> {
    files.iter().map(PathBuf::as_path).find(|file| name_of(file).eq_ignore_ascii_case(name))
}

pub(super) fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
