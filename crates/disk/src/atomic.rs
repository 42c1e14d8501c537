//! Files that appear whole or not at all.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use sensemill_core::{Error, IoContext, Result, hex};
use sha2::{Digest, Sha256};

/// A file that takes its name only on [`commit`](Self::commit), and vanishes if it is dropped before.
///
/// The draft has a fixed name and is locked, so writers of one file take turns, and the draft that a
/// killed writer left is reused instead of piling up. It keeps the mode of the file that it replaces.
#[derive(Debug)]
pub struct AtomicFile {
    file: File,
    draft: Option<PathBuf>,
    path: PathBuf,
    mode: Option<u32>,
}

impl AtomicFile {
    /// What every draft's name ends in.
    pub const DRAFT_SUFFIX: &str = ".sensemill-draft";

    /// Starts a file that will replace `path`, making its folder if need be.
    pub fn create(path: &Path) -> Result<Self> {
        // Renaming over a device or a pipe would take it away from everyone else.
        let existing = fs::metadata(path).ok();
        let is_replaceable = existing.as_ref().is_none_or(fs::Metadata::is_file);
        let name = path.file_name().filter(|_| is_replaceable);
        let name = name.ok_or_else(|| Error::input(path, "the output must be a regular file"))?;
        let draft =
            path.with_file_name(OsString::from_iter([".".as_ref(), name, Self::DRAFT_SUFFIX.as_ref()]));
        fs::create_dir_all(folder_of(path)).cannot("create", folder_of(path))?;
        let file = lock_draft(&draft).cannot("write", path)?;
        let mode = existing.as_ref().map(MetadataExt::mode);
        if let Some(existing) = existing {
            // Only a member may give a file to a group, and only root to a user.
            let _ = std::os::unix::fs::fchown(&file, None, Some(existing.gid()));
            let _ = std::os::unix::fs::fchown(&file, Some(existing.uid()), None);
            // The next writer must be able to reuse the draft of a read-only file.
            set_mode(&file, existing.mode() | 0o600).cannot("write", path)?;
        }
        Ok(Self { file, draft: Some(draft), path: path.into(), mode })
    }

    /// The open draft.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// The name that it will take.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the draft can be read until it is committed.
    pub fn draft_path(&self) -> &Path {
        self.draft.as_deref().unwrap_or(&self.path)
    }

    /// Changes the name that the file will take, within the same folder.
    pub fn rename(&mut self, name: impl AsRef<std::ffi::OsStr>) {
        self.path.set_file_name(name);
    }

    /// Makes the content durable, which is the last step that a full disk can fail.
    pub fn sync(&self) -> Result<()> {
        self.file.sync_all().cannot("write", &self.path)
    }

    /// Gives the file its name, durably. Readers of the file that had the name are not disturbed.
    pub fn commit(self) -> Result<()> {
        self.sync()?;
        let folder = folder_of(&self.path).to_owned();
        self.commit_unsynced()?;
        File::open(&folder).and_then(|folder| folder.sync_all()).cannot("sync", &folder)
    }

    /// Gives the file its name without waiting for the disk. After a power cut it may be damaged, so this
    /// is for files whose readers check them and can make them again.
    pub fn commit_unsynced(mut self) -> Result<()> {
        if let Some(mode) = self.mode {
            set_mode(&self.file, mode).cannot("write", &self.path)?;
        }
        fs::rename(self.draft_path(), &self.path).cannot("write", &self.path)?;
        self.draft = None;
        Ok(())
    }

    /// Starts a file that holds `value` as indented JSON.
    pub fn with_json(path: &Path, value: &impl serde::Serialize) -> Result<Self> {
        let file = Self::create(path)?;
        file.write_json(value).cannot("write", path)?;
        Ok(file)
    }

    fn write_json(&self, value: &impl serde::Serialize) -> io::Result<()> {
        let mut out = io::BufWriter::with_capacity(64 << 10, &self.file);
        serde_json::to_writer_pretty(&mut out, value)?;
        out.write_all(b"\n")?;
        out.flush()
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for AtomicFile {
    fn drop(&mut self) {
        if let Some(draft) = &self.draft {
            // A draft that cannot be removed is reused by the next writer.
            let _ = fs::remove_file(draft);
        }
    }
}

/// A file system without modes refuses any change, so none is asked for needlessly.
fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    if (file.metadata()?.mode() ^ mode) & 0o777 == 0 {
        return Ok(());
    }
    file.set_permissions(fs::Permissions::from_mode(mode & 0o777))
}

/// The folder that a file lies in, which for a bare name is the current one.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.is_empty()).unwrap_or(Path::new("."))
}

fn lock_draft(draft: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true).custom_flags(rustix::fs::OFlags::NOFOLLOW.bits() as i32);
    loop {
        let file = options.open(draft)?;
        file.lock()?;
        // The writer that held the lock has renamed or removed its draft by now, unless it was killed.
        let held = file.metadata()?;
        if fs::metadata(draft).is_ok_and(|named| named.ino() == held.ino()) {
            if held.len() > 0 {
                file.set_len(0)?;
            }
            return Ok(file);
        }
    }
}

/// Replaces `path` with `value` as indented JSON.
pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    AtomicFile::with_json(path, value)?.commit()
}

/// Reads a file that [`write_json`] wrote.
pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let file = io::BufReader::new(File::open(path).cannot("read", path)?);
    serde_json::from_reader(file).map_err(|cause| Error::damaged(path, cause))
}

/// The SHA-256 of a file, in hexadecimal.
pub fn sha256_of(path: &Path) -> Result<String> {
    use io::BufRead;
    let mut reader = io::BufReader::with_capacity(256 << 10, File::open(path).cannot("read", path)?);
    let mut hasher = Sha256::new();
    loop {
        crate::interrupt::check()?;
        let bytes = reader.fill_buf().cannot("read", path)?;
        let length = bytes.len();
        if length == 0 {
            return Ok(hex(&hasher.finalize()));
        }
        hasher.update(bytes);
        reader.consume(length);
    }
}
