//! A store in a folder. object_store's own has no compare-and-swap, and cannot see what killed writers left.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use sensemill_core::{IoContext, Result};
use sensemill_disk::{AtomicFile, interrupt};

use crate::backend::{Backend, MAX_SMALL_FILE, PART_BYTES, Seen};

pub(crate) struct Folder(pub(crate) PathBuf);

fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

fn fill(mut file: AtomicFile, path: &Path, bytes: &[u8]) -> Result<()> {
    for part in bytes.chunks(PART_BYTES) {
        interrupt::check()?;
        file.write_all(part).cannot("write", path)?;
    }
    file.commit()
}

impl Backend for Folder {
    fn root(&self) -> Option<&Path> {
        Some(&self.0)
    }

    fn read(&self, name: &str) -> Result<Option<Seen>> {
        let path = self.0.join(name);
        let mut bytes = Vec::new();
        let read = File::open(&path).and_then(|file| file.take(MAX_SMALL_FILE).read_to_end(&mut bytes));
        Ok(unless_absent(read).cannot("read", &path)?.map(|_| Seen { bytes, e_tag: None }))
    }

    fn stream(&self, name: &str, each: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<bool> {
        let path = self.0.join(name);
        let Some(file) = unless_absent(File::open(&path)).cannot("read", &path)? else { return Ok(false) };
        let mut reader = BufReader::with_capacity(256 << 10, file);
        while let part @ [_, ..] = reader.fill_buf().cannot("read", &path)? {
            each(part)?;
            reader.consume(reader.buffer().len());
        }
        Ok(true)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.0.join(name);
        fill(AtomicFile::create(&path)?, &path, bytes)?;
        // The file's own folder may be new, and must be as durable as the index that will name it.
        let above = path.ancestors().nth(2).unwrap_or(&self.0);
        File::open(above).and_then(|folder| folder.sync_all()).cannot("sync", above)
    }

    fn replace(&self, name: &str, seen: Option<&Seen>, bytes: &[u8]) -> Result<bool> {
        let path = self.0.join(name);
        // The draft is locked until it is committed or dropped, so nobody writes after the comparison.
        let draft = AtomicFile::create(&path)?;
        if self.read(name)?.as_ref().map(|now| &now.bytes) != seen.map(|seen| &seen.bytes) {
            return Ok(false);
        }
        fill(draft, &path, bytes).map(|()| true)
    }

    fn folders(&self, folder: &str) -> Result<Vec<String>> {
        let path = self.0.join(folder);
        let entries = unless_absent(fs::read_dir(&path)).cannot("read", &path)?.into_iter().flatten();
        Ok(entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect())
    }

    fn remove(&self, folder: &str, files: &[&str]) -> Result<()> {
        let folder = self.0.join(folder);
        for path in files.iter().map(|file| folder.join(file)) {
            unless_absent(fs::remove_file(&path)).cannot("remove", &path)?;
        }
        unless_absent(fs::remove_dir_all(&folder)).map(drop).cannot("remove", &folder)
    }
}
