//! A Bloom filter of the keys of names, and of every start of one.
//!
//! The mapper reads on from each word for as long as the filter allows, and goes to the table of entries, which
//! is far larger than any cache, only for what is most likely a name.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use sensemill_core::{Result, prefetch, stable_hash};
use sensemill_disk::{Block, BlockFile, MappedFile, Run, Runs, Sorter, Workspace};

/// Each block is checked before its first use.
const SLOTS_A_BLOCK: usize = 8 << 10;

/// The hash of a key, which can be had from the hashes of its words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KeyHash(u64);

impl KeyHash {
    const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;
    const COMMA: u64 = 0xC2B2_AE3D_27D4_EB4F;

    /// The hash of what [`Speller`](crate::spelling::Speller) gave.
    pub fn of(key: &str) -> Self {
        Self::of_starts(key).last().unwrap_or_default()
    }

    /// The hash of this key, a separator, and a word of this many pieces.
    #[inline]
    pub fn then(self, separator: char, word: Self, pieces: u32) -> Self {
        let start = self.0.wrapping_add(if separator == ',' { Self::COMMA } else { 0 });
        let shift = if pieces == 1 { Self::MULTIPLIER } else { Self::MULTIPLIER.wrapping_pow(pieces) };
        Self(start.wrapping_mul(shift).wrapping_add(word.0))
    }

    /// The hashes of the key's first piece, its first two, and so on.
    fn of_starts(key: &str) -> impl Iterator<Item = Self> {
        let mut hash = Self::default();
        let mut start = 0;
        key.as_bytes().split(|byte| b" ,".contains(byte)).map(move |piece| {
            let separator = if start == 0 { ' ' } else { key.as_bytes()[start - 1].into() };
            start += piece.len() + 1;
            hash = hash.then(separator, Self(stable_hash(piece)), 1);
            hash
        })
    }

    /// Slots are in the order of hashes, so the filter can be written from a sorted stream.
    #[inline]
    fn slot(self, slots: usize) -> usize {
        (((self.0 >> 32) * slots as u64) >> 32) as usize
    }

    /// Three bits for a whole name, and three others for the start of one.
    #[inline]
    fn bits(self, is_whole: bool) -> u64 {
        let hash = if is_whole { self.0 >> 18 } else { self.0 };
        1 << (hash & 63) | 1 << (hash >> 6 & 63) | 1 << (hash >> 12 & 63)
    }
}

/// What a key may be. Each answer is certain only if it is false.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prospect {
    /// Whether a name has the key.
    pub is_name: bool,
    /// Whether a longer name starts with it.
    pub starts_name: bool,
}

/// The filter, for a file's root to hold.
#[derive(Clone, Debug, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub(crate) struct PrefixIndex {
    slots: u32,
    blocks: Vec<Block>,
}

#[derive(Debug)]
pub(crate) struct Prefixes {
    file: MappedFile,
    slots: usize,
    /// Each with whether it has been checked.
    blocks: Vec<(Block, AtomicBool)>,
}

impl Prefixes {
    pub(crate) fn new(file: &MappedFile, index: PrefixIndex) -> Self {
        let blocks = index.blocks.into_iter().map(|block| (block, AtomicBool::new(false))).collect();
        Self { file: file.clone(), slots: index.slots as usize, blocks }
    }

    /// A hash's slot, which is unchecked until its block is.
    #[inline]
    fn find(&self, hash: KeyHash) -> Option<(&[u8; 8], &(Block, AtomicBool))> {
        let slot = hash.slot(self.slots);
        let block = self.blocks.get(slot / SLOTS_A_BLOCK)?;
        Some((self.file.unchecked(block.0)?.as_chunks().0.get(slot % SLOTS_A_BLOCK)?, block))
    }

    #[inline]
    pub(crate) fn prefetch(&self, hash: KeyHash) {
        if let Some((slot, _)) = self.find(hash) {
            prefetch(slot);
        }
    }

    #[inline]
    pub(crate) fn prospect(&self, hash: KeyHash) -> Result<Prospect> {
        let (slot, (block, is_checked)) = self.find(hash).ok_or_else(|| self.file.malformed())?;
        if !is_checked.load(Relaxed) {
            self.file.block(*block)?;
            is_checked.store(true, Relaxed);
        }
        let held = u64::from_le_bytes(*slot);
        let has = |bits: u64| held & bits == bits;
        Ok(Prospect { is_name: has(hash.bits(true)), starts_name: has(hash.bits(false)) })
    }
}

/// Sorts the hashes of keys and their starts. A record is one byte for a whole key, and none for a start.
pub(crate) struct PrefixWriter<'a> {
    sorter: Sorter<'a>,
    /// Spares the sorter most repeats of common starts.
    recent_starts: Vec<KeyHash>,
}

impl<'a> PrefixWriter<'a> {
    pub(crate) fn new(space: &'a Workspace) -> Result<Self> {
        let sorter = Sorter::new(space, space.memory_a_thread() / 6)?;
        Ok(Self { sorter, recent_starts: vec![KeyHash::default(); 1 << 14] })
    }

    pub(crate) fn push(&mut self, key: &str) -> Result<()> {
        let mut hashes = KeyHash::of_starts(key).peekable();
        while let Some(hash) = hashes.next() {
            let slot = hash.slot(self.recent_starts.len());
            if hashes.peek().is_none() {
                self.sorter.push(hash.0, &[1])?;
            } else if std::mem::replace(&mut self.recent_starts[slot], hash) != hash {
                self.sorter.push(hash.0, &[])?;
            }
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<Vec<Run>> {
        self.sorter.finish()
    }
}

/// Writes the filter, with a byte for each piece of each name. About half of those repeat a start.
pub(crate) fn write(hashes: Runs, pieces: u64, space: &Workspace, out: &BlockFile) -> Result<PrefixIndex> {
    let slots = u32::try_from(pieces / 8 + 1).unwrap_or(u32::MAX);
    let hashes = hashes.open(space)?;
    let mut merge = hashes.merge(0..=u64::MAX)?;
    let mut next =
        || merge.next_record().map(|record| record.map(|(hash, mark)| (KeyHash(hash), !mark.is_empty())));
    let mut current = next()?;
    let mut blocks = Vec::new();
    for first in (0..slots as usize).step_by(SLOTS_A_BLOCK) {
        let mut block = vec![0u64; SLOTS_A_BLOCK.min(slots as usize - first)];
        while let Some((hash, is_whole)) = current
            && let Some(slot) = block.get_mut(hash.slot(slots as usize) - first)
        {
            *slot |= hash.bits(is_whole);
            current = next()?;
        }
        blocks.push(out.add(&block.into_iter().flat_map(u64::to_le_bytes).collect::<Vec<_>>())?);
    }
    Ok(PrefixIndex { slots, blocks })
}
