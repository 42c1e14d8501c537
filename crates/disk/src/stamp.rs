//! Telling that a file has changed, without reading it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// What changes when a file does. It leaves out the device, which differs between machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    /// Its length.
    pub bytes: u64,
    modified: (i64, i64),
    changed: (i64, i64),
    inode: u64,
}

impl Stamp {
    /// `None` for standard input or a pipe, which cannot be read twice.
    pub fn of(path: &Path) -> std::io::Result<Option<Self>> {
        if path == Path::new("-") {
            return Ok(None);
        }
        let file = fs::metadata(path)?;
        let modified = (file.mtime(), file.mtime_nsec());
        let changed = (file.ctime(), file.ctime_nsec());
        Ok(file.is_file().then(|| Self { bytes: file.len(), modified, changed, inode: file.ino() }))
    }
}
