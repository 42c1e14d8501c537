//! A Bloom filter of the pairs of pieces that start a name.
//!
//! Most words start some name and few pairs do, so without it most of the mapper's time would go on
//! failed lookups in a table far larger than the cache.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use sensemill_core::stable_hash;

/// The first piece of a word's key, as the filter knows it.
#[derive(Clone, Copy, Debug, Default)]
pub struct WordHash(u32);

impl WordHash {
    /// The hash of what [`Speller::push_key`](crate::spelling::Speller::push_key) gave.
    pub fn of(key: &[u8]) -> Self {
        Self(stable_hash(key.split(|&byte| byte == b' ').next().unwrap_or_default()) as u32)
    }
}

/// The slot and the three bits of a pair.
#[inline]
fn locate(first: WordHash, second: WordHash, slots: usize) -> (usize, u64) {
    let hash = stable_hash(&(u64::from(first.0) << 32 | u64::from(second.0)).to_le_bytes());
    (
        (((hash >> 32) * slots as u64) >> 32) as usize,
        1 << (hash & 63) | 1 << (hash >> 6 & 63) | 1 << (hash >> 12 & 63),
    )
}

#[inline]
pub(crate) fn may_hold(filter: &[u8], first: WordHash, second: WordHash) -> bool {
    let slots = filter.as_chunks().0;
    let (slot, bits) = locate(first, second, slots.len());
    slots.get(slot).is_none_or(|&slot| u64::from_le_bytes(slot) & bits == bits)
}

/// A filter that any thread can add to.
pub(crate) struct PairWriter(Vec<AtomicU64>);

impl PairWriter {
    /// A byte a name, up to 4 MiB.
    pub(crate) fn new(names: u64) -> Self {
        Self((0..=(names / 8).min(1 << 19)).map(|_| AtomicU64::new(0)).collect())
    }

    /// Adds a key if it has two pieces.
    pub(crate) fn add(&self, key: &[u8]) {
        let mut words = key.split(|byte| b" ,".contains(byte));
        if let (Some(first), Some(second), None) = (words.next(), words.next(), words.next()) {
            let (slot, bits) = locate(WordHash::of(first), WordHash::of(second), self.0.len());
            self.0[slot].fetch_or(bits, Relaxed);
        }
    }

    pub(crate) fn finish(self) -> Vec<u8> {
        self.0.into_iter().flat_map(|slot| slot.into_inner().to_le_bytes()).collect()
    }
}
