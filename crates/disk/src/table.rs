//! A read-only map from names to bytes, in blocks over ranges of the names' hashes.
//!
//! A block ends where the top byte of the hash changes, or once it is full. Both depend only on the
//! content, so ranges can be written apart, in parallel, and always join into the same bytes.

use std::ops::Range;
use std::sync::OnceLock;

use sensemill_core::{Result, prefetch_all, stable_hash};

use crate::bytes::{put_bytes, take_bytes};
use crate::{Block, BlockFile, MappedFile, Root};

const BLOCK_BYTES: usize = 64 << 10;
const RECORDS_A_BUCKET: usize = 3;
/// Each record of a bucket says where the next starts, so their cache misses would come one after another.
const PREFETCHED_BYTES: usize = 1024;

/// The blocks of a table, for a file's root to hold.
#[derive(Clone, Debug, Default, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct TableIndex {
    first_keys: Vec<u64>,
    blocks: Vec<Block>,
}

impl TableIndex {
    /// Ranges that are written apart must start at multiples of two to this power.
    pub const RANGE_ALIGNMENT: u32 = 56;

    /// Copies the ranges of one table, given in key order, from the file they were written in.
    pub fn join(ranges: impl IntoIterator<Item = Self>, from: &BlockFile, to: &BlockFile) -> Result<Self> {
        let mut joined = Self::default();
        let mut bytes = Vec::new();
        for range in ranges {
            joined.first_keys.extend(range.first_keys);
            for block in range.blocks {
                from.read(block, &mut bytes)?;
                joined.blocks.push(to.add(&bytes)?);
            }
        }
        Ok(joined)
    }

    /// The table's size in its file.
    pub fn stored_bytes(&self) -> u64 {
        self.blocks.iter().map(Block::stored_bytes).fold(0, u64::saturating_add)
    }
}

/// Records, each a name and a value with their lengths, grouped by the low bits of the hash.
#[derive(Default, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
struct Buckets {
    starts: Vec<u32>,
    records: Vec<u8>,
}

#[inline]
fn bucket_of(key: u64, buckets: usize) -> usize {
    (((key & 0xFFFF_FFFF) * buckets as u64) >> 32) as usize
}

/// Writes a table, or one range of it.
#[derive(Debug)]
pub struct TableWriter<'a> {
    file: &'a BlockFile,
    index: TableIndex,
    pending: Vec<(u64, Range<usize>)>,
    records: Vec<u8>,
}

impl<'a> TableWriter<'a> {
    /// Starts a table in `file`.
    pub fn new(file: &'a BlockFile) -> Self {
        Self { file, index: TableIndex::default(), pending: Vec::new(), records: Vec::new() }
    }

    /// Adds a record. Names must come in ascending order of their [`stable_hash`].
    pub fn push(&mut self, name: &[u8], value: &[u8]) -> Result<()> {
        let key = stable_hash(name);
        if let Some(&(last, _)) = self.pending.last() {
            debug_assert!(last <= key);
            let is_full = self.records.len() >= BLOCK_BYTES && key != last;
            if is_full || (key ^ last) >> TableIndex::RANGE_ALIGNMENT != 0 {
                self.end_block()?;
            }
        }
        let start = self.records.len();
        put_bytes(&mut self.records, name);
        put_bytes(&mut self.records, value);
        self.pending.push((key, start..self.records.len()));
        Ok(())
    }

    /// Writes the last block.
    pub fn finish(mut self) -> Result<TableIndex> {
        if !self.pending.is_empty() {
            self.end_block()?;
        }
        Ok(self.index)
    }

    fn end_block(&mut self) -> Result<()> {
        self.index.first_keys.push(self.pending[0].0);
        let count = self.pending.len().div_ceil(RECORDS_A_BUCKET);
        let mut starts = vec![0; count + 1];
        for (key, record) in &self.pending {
            starts[bucket_of(*key, count) + 1] += record.len() as u32;
        }
        (1..=count).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        let mut next = starts.clone();
        let mut records = vec![0; self.records.len()];
        for (key, record) in self.pending.drain(..) {
            let at = &mut next[bucket_of(key, count)];
            records[*at as usize..][..record.len()].copy_from_slice(&self.records[record.clone()]);
            *at += record.len() as u32;
        }
        self.records.clear();
        self.index.blocks.push(self.file.add(&Buckets { starts, records }.to_bytes()?)?);
        Ok(())
    }
}

/// Reads a table. Each block is checked before its first use.
#[derive(Debug)]
pub struct Table {
    file: MappedFile,
    index: TableIndex,
    layouts: Vec<OnceLock<Layout>>,
}

/// Where the parts of a checked block's [`Buckets`] lie in the file.
#[derive(Debug)]
struct Layout {
    starts: Range<usize>,
    records: Range<usize>,
}

impl Table {
    /// The table that `index` describes in `file`.
    pub fn new(file: &MappedFile, index: TableIndex) -> Result<Self> {
        if index.first_keys.len() != index.blocks.len() {
            return Err(file.malformed());
        }
        let layouts = index.blocks.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { file: file.clone(), index, layouts })
    }

    /// The value stored under `name`.
    pub fn get(&self, name: &[u8]) -> Result<Option<&[u8]>> {
        let key = stable_hash(name);
        let Some(block) = self.index.first_keys.partition_point(|&first| first <= key).checked_sub(1) else {
            return Ok(None);
        };
        let (starts, records) = self.buckets(block)?;
        let bucket = bucket_of(key, starts.len().saturating_sub(1));
        let start_of = |bucket: usize| Some(u32::from_le_bytes(*starts.get(bucket)?) as usize);
        let records =
            start_of(bucket).zip(start_of(bucket + 1)).and_then(|(start, end)| records.get(start..end));
        let mut records = records.ok_or_else(|| self.file.malformed())?;
        prefetch_all(&records[..records.len().min(PREFETCHED_BYTES)]);
        while !records.is_empty() {
            let (held, value) = self.take_record(&mut records)?;
            if held == name {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// Calls `each` with every name and value, in an order that depends only on the content.
    pub fn for_each<'a>(&'a self, mut each: impl FnMut(&'a [u8], &'a [u8]) -> Result<()>) -> Result<()> {
        for block in 0..self.index.blocks.len() {
            crate::interrupt::check()?;
            let (_, mut records) = self.buckets(block)?;
            while !records.is_empty() {
                let (name, value) = self.take_record(&mut records)?;
                each(name, value)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn take_record<'a>(&self, records: &mut &'a [u8]) -> Result<(&'a [u8], &'a [u8])> {
        take_bytes(records).zip(take_bytes(records)).ok_or_else(|| self.file.malformed())
    }

    /// Where each bucket of a block starts, and its records.
    #[inline]
    fn buckets(&self, block: usize) -> Result<(&[[u8; 4]], &[u8])> {
        let Layout { starts, records } = self.layouts[block].get().map_or_else(|| self.check(block), Ok)?;
        let bytes = self.file.bytes();
        Ok((bytes[starts.clone()].as_chunks().0, &bytes[records.clone()]))
    }

    #[cold]
    fn check(&self, block: usize) -> Result<&Layout> {
        let bytes = self.file.block(self.index.blocks[block])?;
        let ArchivedBuckets { starts, records } =
            rkyv::access::<_, rkyv::rancor::Failure>(bytes).map_err(|_| self.file.malformed())?;
        let place = |address: usize, length: usize| {
            let start = address - self.file.bytes().as_ptr().addr();
            start..start + length
        };
        Ok(self.layouts[block].get_or_init(|| Layout {
            starts: place(starts.as_ptr().addr(), size_of_val(&starts[..])),
            records: place(records.as_ptr().addr(), records.len()),
        }))
    }
}
