//! Checksummed blocks, appended and read by position from any number of threads.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use sensemill_core::{Error, IoContext, Result};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};
use zstd::bulk::{Compressor, Decompressor};

use crate::interrupt;

/// Where a block lies in its file, and what it must hash to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Block {
    pub(crate) offset: u64,
    pub(crate) length: u64,
    pub(crate) checksum: u64,
}

impl Block {
    /// Its size in the file.
    pub fn stored_bytes(&self) -> u64 {
        self.length
    }

    pub(crate) fn check(&self, bytes: Option<&[u8]>, path: &Path) -> Result<()> {
        // A fuzzer cannot forge a checksum, and would never reach the readers behind it.
        match bytes.is_some_and(|bytes| cfg!(fuzzing) || xxh3_64(bytes) == self.checksum) {
            true => Ok(()),
            false => Err(Error::damaged(
                path,
                format_args!("the block at byte {} fails its checksum", self.offset),
            )),
        }
    }
}

/// No compressed block unpacks to more. A damaged length therefore cannot exhaust memory.
const MAX_UNPACKED: usize = 1 << 30;

thread_local! {
    static CODEC: RefCell<Codec> = RefCell::default();
}

#[derive(Default)]
struct Codec {
    compressor: Option<Compressor<'static>>,
    decompressor: Decompressor<'static>,
    packed: Vec<u8>,
}

/// A file of blocks that is read with system calls, so that it takes no room in the process.
#[derive(Debug)]
pub struct BlockFile {
    file: File,
    path: PathBuf,
    end: AtomicU64,
}

impl BlockFile {
    /// Takes an open file. `path` is what errors call it.
    pub fn new(file: File, path: &Path) -> Result<Self> {
        let end = file.metadata().cannot("read", path)?.len().into();
        Ok(Self { file, path: path.into(), end })
    }

    /// Opens a file for reading blocks that its root has named.
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(File::open(path).cannot("read", path)?, path)
    }

    /// A nameless file in `folder`, which the system removes however the process ends.
    pub fn temporary(folder: &Path) -> Result<Self> {
        Self::new(tempfile::tempfile_in(folder).cannot("write in", folder)?, folder)
    }

    /// What errors call the file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's size.
    pub fn size(&self) -> u64 {
        self.end.load(Ordering::Relaxed)
    }

    /// Appends a block.
    pub fn add(&self, bytes: &[u8]) -> Result<Block> {
        interrupt::check()?;
        let length = bytes.len() as u64;
        let offset = self.end.fetch_add(length, Ordering::Relaxed);
        self.file.write_all_at(bytes, offset).cannot("write", &self.path)?;
        Ok(Block { offset, length, checksum: xxh3_64(bytes) })
    }

    /// Appends a block as a zstd frame.
    pub fn add_packed(&self, bytes: &[u8]) -> Result<Block> {
        CODEC.with_borrow_mut(|Codec { compressor, packed, .. }| {
            let compressor = match compressor {
                Some(compressor) => compressor,
                None => compressor.insert(Compressor::new(1).cannot("compress", &self.path)?),
            };
            packed.clear();
            packed.reserve(zstd::zstd_safe::compress_bound(bytes.len()));
            compressor.compress_to_buffer(bytes, packed).cannot("compress", &self.path)?;
            self.add(packed)
        })
    }

    /// Replaces `out` with a block, checked.
    pub fn read(&self, block: Block, out: &mut Vec<u8>) -> Result<()> {
        if block.offset.saturating_add(block.length) > self.size() {
            return block.check(None, &self.path);
        }
        out.resize(block.length as usize, 0);
        self.read_at(block.offset, out)?;
        block.check(Some(out), &self.path)
    }

    /// Replaces `out` with what [`add_packed`](Self::add_packed) was given.
    pub fn read_packed(&self, block: Block, out: &mut Vec<u8>) -> Result<()> {
        CODEC.with_borrow_mut(|Codec { decompressor, packed, .. }| {
            self.read(block, packed)?;
            let size = zstd::zstd_safe::get_frame_content_size(packed).ok().flatten();
            let size = size.filter(|&size| size <= MAX_UNPACKED as u64);
            out.clear();
            out.reserve_exact(size.ok_or_else(|| self.malformed())? as usize);
            decompressor.decompress_to_buffer(packed, out).map(drop).map_err(|_| self.malformed())
        })
    }

    /// Everything in the file so far, as one block, so that a single check can cover it.
    pub fn whole(&self) -> Result<Block> {
        let length = self.size();
        let mut hasher = Xxh3Default::new();
        let mut bytes = Vec::new();
        for offset in (0..length).step_by(1 << 18) {
            bytes.resize((length - offset).min(1 << 18) as usize, 0);
            self.read_at(offset, &mut bytes)?;
            hasher.update(&bytes);
        }
        Ok(Block { offset: 0, length, checksum: hasher.digest() })
    }

    /// The error for a block that passes its checksum and still does not hold what it should.
    pub fn malformed(&self) -> Error {
        malformed(&self.path)
    }

    pub(crate) fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        interrupt::check()?;
        match self.file.read_exact_at(out, offset) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Err(Error::damaged(&self.path, "it is cut short"))
            }
            result => result.cannot("read", &self.path),
        }
    }

    pub(crate) fn file(&self) -> &File {
        &self.file
    }
}

pub(crate) fn malformed(path: &Path) -> Error {
    Error::damaged(path, "a block does not have the expected layout")
}
