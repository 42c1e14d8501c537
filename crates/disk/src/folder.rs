//! Listing a folder that a user gave.

use std::path::{Path, PathBuf};

use sensemill_core::{Error, IoContext, Result};
use walkdir::WalkDir;

/// The files up to `depth` levels below a folder, through links and in the order of their names.
///
/// It passes over whatever `is_wanted` refuses by name, and whatever is hidden: an archive made on macOS holds a
/// hidden twin of every file, and Emacs locks a file with a hidden link to nowhere.
pub fn files_below(folder: &Path, depth: usize, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let is_listed = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !name.starts_with('.') && is_wanted(&name)
    };
    let entries = WalkDir::new(folder).follow_links(true).min_depth(1).max_depth(depth).sort_by_file_name();
    let mut files = Vec::new();
    for entry in entries.into_iter().filter_entry(|entry| is_listed(entry.path())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                if path == folder || is_listed(&path) {
                    let cause = error.into_io_error();
                    let cause =
                        cause.ok_or_else(|| Error::input(&path, "it links to a folder that holds it"))?;
                    return Err(cause).cannot("read", &path);
                }
            }
        }
    }
    Ok(files)
}
