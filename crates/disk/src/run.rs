//! Runs: records in key order, in small zstd blocks so that a merge can hold many runs and enter each
//! at any key.

use std::path::Path;
use std::sync::Arc;

use sensemill_core::Result;

use crate::bytes::{put_bytes, put_number, take_bytes, take_number};
use crate::{Block, BlockFile, Root};

/// What a block unpacks to, give or take one record.
pub(crate) const BLOCK_BYTES: usize = 32 << 10;

/// The blocks of a run, each with its first key.
#[derive(Clone, Debug, Default, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct RunIndex(pub(crate) Vec<(u64, Block)>);

impl RunIndex {
    /// One run from those of ascending ranges of keys in one file.
    pub fn join(ranges: Vec<Self>) -> Self {
        Self(ranges.into_iter().flat_map(|range| range.0).collect())
    }

    /// Stores the index in the run's own file. The result is all that a root needs to hold.
    pub fn store(&self, file: &BlockFile) -> Result<Block> {
        file.add(&self.to_bytes()?)
    }
}

/// A run that is not being read. One in a named file holds no descriptor.
#[derive(Clone, Debug)]
pub struct Run {
    pub(crate) home: Home,
    pub(crate) index: Block,
}

#[derive(Clone, Debug)]
pub(crate) enum Home {
    Named(Arc<Path>),
    Open(Arc<BlockFile>),
}

impl Run {
    /// The run whose [stored index](RunIndex::store) is in the file at `path`.
    pub fn at_path(path: Arc<Path>, index: Block) -> Self {
        Self { home: Home::Named(path), index }
    }

    /// The run whose stored index is in `file`.
    pub fn in_file(file: &Arc<BlockFile>, index: Block) -> Self {
        Self { home: Home::Open(file.clone()), index }
    }

    pub(crate) fn open(&self) -> Result<OpenRun> {
        let file = match &self.home {
            Home::Named(path) => Arc::new(BlockFile::open(path)?),
            Home::Open(file) => file.clone(),
        };
        let mut bytes = Vec::new();
        file.read(self.index, &mut bytes)?;
        Ok(OpenRun { index: RunIndex::from_bytes(&bytes).ok_or_else(|| file.malformed())?, file })
    }
}

/// Writes a run.
#[derive(Debug)]
pub struct RunWriter<'a> {
    file: &'a BlockFile,
    index: RunIndex,
    first_key: u64,
    last_key: u64,
    bytes: Vec<u8>,
}

impl<'a> RunWriter<'a> {
    /// Starts a run in `file`, which other writers may be adding to.
    pub fn new(file: &'a BlockFile) -> Self {
        Self { file, index: RunIndex::default(), first_key: 0, last_key: 0, bytes: Vec::new() }
    }

    /// Adds a record. Keys must not descend.
    #[inline]
    pub fn push(&mut self, key: u64, value: &[u8]) -> Result<()> {
        if self.bytes.is_empty() {
            self.first_key = key;
            self.last_key = key;
        }
        put_number(&mut self.bytes, key - self.last_key);
        put_bytes(&mut self.bytes, value);
        self.last_key = key;
        if self.bytes.len() >= BLOCK_BYTES { self.end_block() } else { Ok(()) }
    }

    /// Writes the last block.
    pub fn finish(mut self) -> Result<RunIndex> {
        if !self.bytes.is_empty() {
            self.end_block()?;
        }
        Ok(self.index)
    }

    fn end_block(&mut self) -> Result<()> {
        self.index.0.push((self.first_key, self.file.add_packed(&self.bytes)?));
        self.bytes.clear();
        Ok(())
    }
}

#[derive(Debug)]
pub(crate) struct OpenRun {
    pub(crate) file: Arc<BlockFile>,
    pub(crate) index: RunIndex,
}

/// A position in a run.
#[derive(Debug)]
pub(crate) struct Cursor<'a> {
    file: &'a BlockFile,
    blocks: &'a [(u64, Block)],
    bytes: Vec<u8>,
    value: std::ops::Range<usize>,
    key: u64,
}

impl<'a> Cursor<'a> {
    /// A cursor before the blocks that can hold any of `keys`.
    pub(crate) fn new(run: &'a OpenRun, keys: &std::ops::RangeInclusive<u64>) -> Self {
        let blocks = &run.index.0;
        let blocks = &blocks[..blocks.partition_point(|(first, _)| first <= keys.end())];
        let blocks = &blocks[blocks.partition_point(|(first, _)| first < keys.start()).saturating_sub(1)..];
        Self { file: &run.file, blocks, bytes: Vec::new(), value: 0..0, key: 0 }
    }

    /// Moves to the next record and gives its key.
    #[inline]
    pub(crate) fn advance(&mut self) -> Result<Option<u64>> {
        if self.value.end == self.bytes.len() {
            let Some(&(first_key, block)) = self.blocks.split_off_first() else { return Ok(None) };
            self.file.read_packed(block, &mut self.bytes)?;
            self.key = first_key;
            self.value = 0..0;
        }
        let mut rest = &self.bytes[self.value.end..];
        let key = take_number(&mut rest).and_then(|step| self.key.checked_add(step));
        let (key, value) = key.zip(take_bytes(&mut rest)).ok_or_else(|| self.file.malformed())?;
        let end = self.bytes.len() - rest.len();
        self.key = key;
        self.value = end - value.len()..end;
        Ok(Some(key))
    }

    #[inline]
    pub(crate) fn value(&self) -> &[u8] {
        &self.bytes[self.value.clone()]
    }

    pub(crate) fn malformed(&self) -> sensemill_core::Error {
        self.file.malformed()
    }
}
