//! The work folder.
//!
//! ```text
//! lock              held by whatever is running; the system frees it when that process dies
//! shards/K.json     what is known of one path: its content's hash, and its last failure
//! citations/K.smc   parsed citations, by content, reader and vocabulary
//! counts/K.smn      their counts, by those and the settings
//! runs/K.json       the shard list that `count` tasks and their `merge` share
//! last-build.json   what the model was made from
//! report.json       the last run's report
//! ```

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sensemill_core::{Error, IoContext, Result};
use sensemill_disk::{AtomicFile, read_json};
use serde::{Deserialize, Serialize};

use crate::checksum::Checksum;

/// A subfolder, and the ending of the files that sensemill keeps in it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shelf(&'static str, &'static str);

pub(crate) const SHARDS: Shelf = Shelf("shards", ".json");
pub(crate) const CITATIONS: Shelf = Shelf("citations", ".smc");
pub(crate) const COUNTS: Shelf = Shelf("counts", ".smn");
pub(crate) const RUNS: Shelf = Shelf("runs", ".json");
const SHELVES: [Shelf; 4] = [SHARDS, CITATIONS, COUNTS, RUNS];
const KEY_DIGITS: usize = 32;

/// Names a file after everything that its content depends on.
pub(crate) fn key_of(parts: &impl Serialize) -> String {
    let mut hasher = blake3::Hasher::new();
    serde_json::to_writer(&mut hasher, parts).expect("keys are made of numbers and UTF-8");
    hasher.finalize().to_hex()[..KEY_DIGITS].into()
}

/// What changes when a file does. It leaves out the device, which differs between machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub(crate) bytes: u64,
    modified: (i64, i64),
    changed: (i64, i64),
    inode: u64,
}

impl Stamp {
    /// `None` for standard input or a pipe, which cannot be read twice.
    pub(crate) fn of(path: &Path) -> std::io::Result<Option<Self>> {
        if path == Path::new("-") {
            return Ok(None);
        }
        let file = fs::metadata(path)?;
        let (modified, changed) = ((file.mtime(), file.mtime_nsec()), (file.ctime(), file.ctime_nsec()));
        Ok(file.is_file().then(|| Self { bytes: file.len(), modified, changed, inode: file.ino() }))
    }
}

/// What is known of one path.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) path: PathBuf,
    pub(crate) content: Option<Content>,
    /// The file as it was when it last failed, and why it did.
    pub(crate) failure: Option<(Option<Stamp>, String)>,
}

/// What a shard held when it was last read to the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Content {
    pub(crate) stamp: Option<Stamp>,
    pub(crate) blake3: String,
    pub(crate) bytes: u64,
    /// The listed checksum that it matched.
    pub(crate) checksum: Option<Checksum>,
    pub(crate) uses_vocabulary: bool,
}

#[derive(Debug)]
pub(crate) struct WorkFolder(pub(crate) PathBuf);

impl WorkFolder {
    /// Makes the folder and locks it until the result is dropped. Only `count` tasks may share it.
    pub(crate) fn lock(&self, is_shared: bool) -> Result<File> {
        for Shelf(name, _) in SHELVES {
            fs::create_dir_all(self.0.join(name)).cannot("create", &self.0.join(name))?;
        }
        let path = self.0.join("lock");
        let file = File::options().read(true).append(true).create(true).open(&path).cannot("write", &path)?;
        match if is_shared { file.try_lock_shared() } else { file.try_lock() } {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => {
                Err(Error::input(&self.0, "another sensemill is using this work folder"))
            }
            Err(TryLockError::Error(cause)) => Err(cause).cannot("lock", &path),
        }
    }

    pub(crate) fn file(&self, shelf: Shelf, key: &str) -> PathBuf {
        self.0.join(shelf.0).join(format!("{key}{}", shelf.1))
    }

    pub(crate) fn record_file(&self, shard: &Path) -> PathBuf {
        self.file(SHARDS, &key_of(&shard))
    }

    /// Whether `path` is a shard's citations or counts.
    pub(crate) fn holds_result(&self, path: &Path) -> bool {
        [CITATIONS, COUNTS].iter().any(|Shelf(name, _)| path.parent() == Some(&self.0.join(name)))
    }

    /// Every record. A damaged one is as good as none.
    pub(crate) fn records(&self) -> HashMap<PathBuf, Record> {
        let records = self.own_files(SHARDS).filter(|(_, is_draft)| !is_draft);
        records
            .filter_map(|(path, _)| read_json::<Record>(&path).ok())
            .map(|record| (record.path.clone(), record))
            .collect()
    }

    /// Removes the drafts that killed processes left. The caller must hold the only lock.
    pub(crate) fn remove_drafts(&self) -> Result<()> {
        self.remove(|_, is_draft| is_draft)
    }

    /// Removes every file of sensemill's own that is not in use.
    pub(crate) fn clean(&self, in_use: &HashSet<PathBuf>) -> Result<()> {
        self.remove(|path, _| !in_use.contains(path))
    }

    fn remove(&self, is_unwanted: impl Fn(&Path, bool) -> bool) -> Result<()> {
        let files = SHELVES.into_iter().flat_map(|shelf| self.own_files(shelf));
        files
            .filter(|(path, is_draft)| is_unwanted(path, *is_draft))
            .try_for_each(|(path, _)| fs::remove_file(&path).cannot("remove", &path))
    }

    /// The files on a shelf that have a name of sensemill's making, and whether each is a draft.
    fn own_files(&self, Shelf(name, ending): Shelf) -> impl Iterator<Item = (PathBuf, bool)> {
        fs::read_dir(self.0.join(name)).into_iter().flatten().flatten().filter_map(move |entry| {
            let name = entry.file_name().into_string().ok()?;
            let draft = name.strip_prefix('.').and_then(|name| name.strip_suffix(AtomicFile::DRAFT_SUFFIX));
            let key = draft.unwrap_or(&name).strip_suffix(ending)?;
            let is_own = key.len() == KEY_DIGITS && key.bytes().all(|digit| digit.is_ascii_hexdigit());
            (is_own && entry.file_type().ok()?.is_file()).then(|| (entry.path(), draft.is_some()))
        })
    }
}
