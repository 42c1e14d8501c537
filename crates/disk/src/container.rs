//! The frame around every binary file that sensemill stores.
//!
//! ```text
//! magic (8) │ version (u32) │ blocks … │ rkyv root │ root length (u64) │ root checksum (u64) │ magic (8)
//! ```
//!
//! The root holds the checksum of each block and nothing is padded, so every byte is covered by a check.

use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;
use rkyv::api::high::{HighDeserializer, HighSerializer, HighValidator};
use rkyv::rancor::Error as RkyvError;
use rkyv::ser::allocator::ArenaHandle;
use rkyv::util::AlignedVec;
use sensemill_core::{Error, IoContext, Result};

use crate::{AtomicFile, Block, BlockFile};

const HEADER: u64 = 12;
const FOOTER: u64 = 24;

/// What a kind of file starts with.
#[derive(Clone, Copy, Debug)]
pub struct FileKind {
    /// Its first and last eight bytes.
    pub magic: [u8; 8],
    /// The version of the layout that this release writes and reads.
    pub version: u32,
    /// What messages call it, such as `model`.
    pub noun: &'static str,
}

/// A value that rkyv can store, and check when it is read back.
pub trait Root: Sized {
    /// Its stored form.
    fn to_bytes(&self) -> Result<AlignedVec>;
    /// The value, unless the bytes are not a valid stored form.
    fn from_bytes(bytes: &[u8]) -> Option<Self>;
}

impl<T> Root for T
where
    T: rkyv::Archive + for<'a> rkyv::Serialize<HighSerializer<AlignedVec, ArenaHandle<'a>, RkyvError>>,
    T::Archived: for<'a> rkyv::bytecheck::CheckBytes<HighValidator<'a, RkyvError>>
        + rkyv::Deserialize<T, HighDeserializer<RkyvError>>,
{
    fn to_bytes(&self) -> Result<AlignedVec> {
        rkyv::to_bytes(self).map_err(Error::refused)
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        rkyv::from_bytes::<T, RkyvError>(bytes).ok()
    }
}

/// Writes a file: blocks first, then the root that names them.
#[derive(Debug)]
pub struct FileWriter {
    kind: FileKind,
    blocks: Arc<BlockFile>,
    draft: AtomicFile,
}

impl FileWriter {
    /// Starts a file that will replace `path`.
    pub fn create(path: &Path, kind: FileKind) -> Result<Self> {
        let draft = AtomicFile::create(path)?;
        let blocks = BlockFile::new(draft.file().try_clone().cannot("write", path)?, path)?;
        blocks.add(&[&kind.magic[..], &kind.version.to_le_bytes()].concat())?;
        Ok(Self { kind, blocks: Arc::new(blocks), draft })
    }

    /// Starts a file with the blocks of `base`, at the same places. `body` is all of them as [one](BlockFile::whole).
    pub fn extend(path: &Path, kind: FileKind, base: &BlockFile, body: Block) -> Result<Self> {
        const PART: u64 = 1 << 20;
        let writer = Self::create(path, kind)?;
        let mut part = Vec::new();
        for offset in (HEADER..body.length).step_by(PART as usize) {
            part.resize(PART.min(body.length - offset) as usize, 0);
            base.read_at(offset, &mut part)?;
            writer.blocks.add(&part)?;
        }
        if writer.blocks.whole()? != body {
            return Err(Error::damaged(base.path(), "it fails its checksum"));
        }
        Ok(writer)
    }

    /// Where to add blocks. The file's bytes are reproducible if they are added in a fixed order.
    pub fn blocks(&self) -> &Arc<BlockFile> {
        &self.blocks
    }

    /// The blocks added so far, mapped, for a later part of the file that is computed from an earlier one.
    pub fn map(&self) -> Result<MappedFile> {
        MappedFile::map(&self.blocks)
    }

    /// Ends the file. It takes its name when the result is committed.
    pub fn finish(self, root: &impl Root) -> Result<AtomicFile> {
        let root = self.blocks.add(&root.to_bytes()?)?;
        self.blocks
            .add(&[root.length.to_le_bytes(), root.checksum.to_le_bytes(), self.kind.magic].concat())?;
        Ok(self.draft)
    }
}

impl BlockFile {
    /// Checks the frame of a file that [`FileWriter`] wrote, and reads its root.
    pub fn root<T: Root>(&self, kind: FileKind) -> Result<T> {
        let path = self.path();
        let FileKind { noun, version: supported, .. } = kind;
        let mut header = [0; HEADER as usize];
        self.read_at(0, &mut header[..HEADER.min(self.size()) as usize])?;
        let [magic @ .., a, b, c, d] = header;
        if magic != kind.magic {
            return Err(Error::input(path, format_args!("not a sensemill {noun}")));
        }
        let footer_at =
            self.size().checked_sub(FOOTER).ok_or_else(|| Error::damaged(path, "it is cut short"))?;
        let version = u32::from_le_bytes([a, b, c, d]);
        if version != supported {
            let cause = format!(
                "{noun} format {version}, and this release reads format {supported}: upgrade sensemill"
            );
            return Err(Error::input(path, cause));
        }
        let mut footer = [[0; 8]; 3];
        self.read_at(footer_at, footer.as_flattened_mut())?;
        let [length, checksum, _] = footer.map(u64::from_le_bytes);
        let offset = footer_at.checked_sub(length).filter(|_| footer[2] == kind.magic);
        let offset = offset.ok_or_else(|| Error::damaged(path, "its end is missing or changed"))?;
        let mut bytes = Vec::new();
        self.read(Block { offset, length, checksum }, &mut bytes)?;
        T::from_bytes(&bytes).ok_or_else(|| self.malformed())
    }
}

/// A stored file, mapped into memory. Cloning shares the map.
#[derive(Clone, Debug)]
pub struct MappedFile {
    map: Arc<Mmap>,
    path: Arc<Path>,
}

impl MappedFile {
    /// Maps a file and reads its root. Blocks are checked when they are asked for.
    pub fn open<T: Root>(path: &Path, kind: FileKind) -> Result<(Self, T)> {
        let file = BlockFile::open(path)?;
        let root = file.root(kind)?;
        Ok((Self::map(&file)?, root))
    }

    /// Maps the blocks that a file holds now.
    #[allow(unsafe_code)]
    pub fn map(file: &BlockFile) -> Result<Self> {
        // SAFETY: sensemill only appends to its files and replaces them by renaming, so mapped bytes
        // never change.
        let map = unsafe { Mmap::map(file.file()) }.cannot("map", file.path())?;
        Ok(Self { map: Arc::new(map), path: file.path().into() })
    }

    /// What errors call the file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The whole file, unchecked.
    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// A block, checked on every call.
    pub fn block(&self, block: Block) -> Result<&[u8]> {
        let bytes = self.unchecked(block);
        block.check(bytes, &self.path)?;
        Ok(bytes.unwrap_or_default())
    }

    /// A block that holds one rkyv value.
    pub fn value<T: Root>(&self, block: Block) -> Result<T> {
        T::from_bytes(self.block(block)?).ok_or_else(|| self.malformed())
    }

    /// A block that [`block`](Self::block) has accepted before.
    #[inline]
    pub fn unchecked(&self, block: Block) -> Option<&[u8]> {
        self.map.get(block.offset.try_into().ok()?..)?.get(..block.length.try_into().ok()?)
    }

    /// The error for a block that passes its checksum and still does not hold what it should.
    pub fn malformed(&self) -> Error {
        crate::block::malformed(&self.path)
    }
}
