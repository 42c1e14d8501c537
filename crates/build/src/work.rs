//! The work folder.
//!
//! ```text
//! lock              held by whatever is running; the system frees it when that process dies
//! shards/K.json     what is known of one path: its content's hash, and its last failure
//! citations/K.smc   parsed citations, by content, reader and vocabulary
//! counts/K.smn      their counts, by those and the settings
//! runs/K.json       the shard list that `count` tasks and their `merge` share
//! last-build.json   what the model was made from
//! last-experiment.json  the same, of a build that departed from the manifest
//! last-success.json when a build last ended well
//! report.json       the last run's report
//! ```

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use sensemill_core::{Error, IoContext, Result};
use sensemill_disk::{AtomicFile, Stamp, read_json};
use serde::{Deserialize, Serialize};

use crate::checksum::Checksum;
use crate::digest::{Digest, Key, key_of};

/// A subfolder, and the ending of the files that sensemill keeps in it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shelf(&'static str, &'static str);

pub(crate) const SHARDS: Shelf = Shelf("shards", ".json");
pub(crate) const CITATIONS: Shelf = Shelf("citations", ".smc");
pub(crate) const COUNTS: Shelf = Shelf("counts", ".smn");
pub(crate) const RUNS: Shelf = Shelf("runs", ".json");
const SHELVES: [Shelf; 4] = [SHARDS, CITATIONS, COUNTS, RUNS];
pub(crate) const LAST_BUILD: &str = "last-build.json";
pub(crate) const LAST_EXPERIMENT: &str = "last-experiment.json";
pub(crate) const LAST_SUCCESS: &str = "last-success.json";
pub(crate) const REPORT: &str = "report.json";
const LOCK: &str = "lock";

/// What is known of one path.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) path: PathBuf,
    pub(crate) content: Option<Content>,
    /// The file as it was when it last failed, and why it did.
    pub(crate) failure: Option<(Option<Stamp>, String)>,
    /// Whether `count --available` read it, after which the user deletes it.
    #[serde(default)]
    pub(crate) is_of_batch: bool,
}

/// What a shard held when it was last read to the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Content {
    pub(crate) stamp: Option<Stamp>,
    pub(crate) blake3: Digest<32>,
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
        if !self.0.join(SHARDS.0).exists() {
            let is_own = |head: &[u8]| {
                ["outcome", "sources"]
                    .iter()
                    .any(|key| head.starts_with(format!("{{\n  \"{key}\"").as_bytes()))
            };
            for name in [REPORT, LAST_BUILD, LAST_EXPERIMENT, LAST_SUCCESS] {
                sensemill_disk::check_output(
                    &self.0.join(name),
                    "part of a work folder",
                    is_own,
                    None::<&Path>,
                )?;
            }
        }
        for Shelf(name, _) in SHELVES {
            fs::create_dir_all(self.0.join(name)).cannot("create", &self.0.join(name))?;
        }
        let path = self.0.join(LOCK);
        let file = File::options().read(true).append(true).create(true).open(&path).cannot("write", &path)?;
        match if is_shared { file.try_lock_shared() } else { file.try_lock() } {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => {
                Err(Error::input(&self.0, "another sensemill is using this work folder"))
            }
            Err(TryLockError::Error(cause)) => Err(cause).cannot("lock", &path),
        }
    }

    pub(crate) fn file(&self, shelf: Shelf, key: Key) -> PathBuf {
        self.0.join(shelf.0).join(format!("{key}{}", shelf.1))
    }

    pub(crate) fn record_file(&self, shard: &Path) -> PathBuf {
        self.file(SHARDS, key_of(&shard))
    }

    /// Whether `path` is a shard's citations or counts.
    pub(crate) fn holds_result(&self, path: &Path) -> bool {
        [CITATIONS, COUNTS].iter().any(|Shelf(name, _)| path.parent() == Some(&self.0.join(name)))
    }

    /// What is known of a path. A damaged record is as good as none.
    pub(crate) fn record(&self, shard: &Path) -> Option<Record> {
        read_json(&self.record_file(shard)).ok()
    }

    /// Every record, read one at a time.
    pub(crate) fn records(&self) -> impl Iterator<Item = Record> {
        self.own_files(SHARDS).filter(|file| !file.is_draft).filter_map(|file| read_json(&file.path).ok())
    }

    /// Closes the folder to all but its owner. If it holds other things too, only sensemill's own are closed.
    pub(crate) fn make_private(&self) -> Result<()> {
        let is_own = |name: &str| {
            let name = name.trim_prefix('.');
            SHELVES.iter().any(|shelf| shelf.0 == name)
                || name == LOCK
                || (name.starts_with("report") || name.starts_with("last-")) && name.contains(".json")
        };
        let mut holds_others = false;
        for entry in fs::read_dir(&self.0).cannot("read", &self.0)?.flatten() {
            if is_own(&entry.file_name().to_string_lossy()) {
                close_to_others(&entry.path())?;
            } else {
                holds_others = true;
            }
        }
        if holds_others { Ok(()) } else { close_to_others(&self.0) }
    }

    /// Removes the drafts that killed processes left. The caller must hold the only lock.
    pub(crate) fn remove_drafts(&self) -> Result<()> {
        self.remove(|file| file.is_draft)
    }

    /// Removes every file of sensemill's own that is not in use.
    pub(crate) fn clean(&self, in_use: &HashSet<Key>) -> Result<()> {
        self.remove(|file| !in_use.contains(&file.key))
    }

    fn remove(&self, is_unwanted: impl Fn(&OwnFile) -> bool) -> Result<()> {
        let files = SHELVES.into_iter().flat_map(|shelf| self.own_files(shelf));
        files
            .filter(is_unwanted)
            .try_for_each(|file| fs::remove_file(&file.path).cannot("remove", &file.path))
    }

    fn own_files(&self, Shelf(name, ending): Shelf) -> impl Iterator<Item = OwnFile> + use<> {
        fs::read_dir(self.0.join(name)).into_iter().flatten().flatten().filter_map(move |entry| {
            let name = entry.file_name().into_string().ok()?;
            let draft = name.strip_prefix('.').and_then(|name| name.strip_suffix(AtomicFile::DRAFT_SUFFIX));
            let key = Key::parse(draft.unwrap_or(&name).strip_suffix(ending)?)?;
            entry.file_type().ok()?.is_file().then(|| OwnFile {
                path: entry.path(),
                key,
                is_draft: draft.is_some(),
            })
        })
    }
}

/// A file on a shelf that has a name of sensemill's making.
struct OwnFile {
    path: PathBuf,
    key: Key,
    is_draft: bool,
}

fn close_to_others(path: &Path) -> Result<()> {
    // Another task's draft may have gone meanwhile.
    let Ok(mode) = fs::metadata(path).map(|found| found.mode()) else { return Ok(()) };
    if mode & 0o077 == 0 {
        return Ok(());
    }
    fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o7700))
        .cannot("keep private text from others in", path)
}
