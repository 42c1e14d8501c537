//! Counting the citations that hold each of more things than memory does.
//!
//! ```text
//! part (8) │ owner + 1, or 0 │ citations │ corroborated │ certain │ text
//! ```

use std::ops::Range;

use hashbrown::HashTable;
use sensemill_core::{Result, prefetch};
use sensemill_disk::bytes::{put_number, take_number};
use sensemill_disk::{Merge, Run, Sorter, Workspace};

use super::owners::Owners;

/// A larger map is slower than spilling.
const MOST_ITEMS: usize = 200_000;

/// One thing in one citation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Item {
    /// Things are grouped by key, and told apart within a group by part.
    pub key: u64,
    pub part: u64,
    /// Differs between items of one key and part whose texts differ.
    pub variant: u64,
    pub is_corroborated: bool,
    pub is_certain: bool,
}

impl Item {
    /// Each owner has a count of its own.
    #[inline]
    fn hash(self, holder: Holder) -> u64 {
        let owner = holder.stored_owner().wrapping_mul(0x9E37_79B9_7F4A_7C15);
        self.key ^ (self.part ^ self.variant).wrapping_add(owner).rotate_left(17)
    }
}

/// The citation that is being counted.
#[derive(Clone, Copy, Debug)]
pub struct Holder {
    /// Differs from that of the citation before it.
    pub number: u32,
    /// The document that it is part of, if that matters.
    pub owner: Option<u64>,
}

impl Holder {
    #[inline]
    fn stored_owner(self) -> u64 {
        self.owner.map_or(0, |owner| owner.wrapping_add(1))
    }
}

/// In how many citations a thing was at all, was corroborated, and was certain.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub citations: u32,
    pub corroborated: u32,
    pub certain: u32,
}

struct Slot {
    hash: u64,
    last_citation: u32,
    counts: Counts,
    record: Range<u32>,
}

/// One thread's counts, in a map that is emptied into sorted runs when it is full.
pub struct Tally<'a> {
    slots: HashTable<Slot>,
    /// For each slot its key, its part, its owner and its text.
    records: Vec<u8>,
    memory: usize,
    sorter: Sorter<'a>,
}

impl<'a> Tally<'a> {
    pub fn new(space: &'a Workspace, memory: usize) -> Result<Self> {
        let sorter = Sorter::new(space, memory / 2)?;
        Ok(Self { slots: HashTable::new(), records: Vec::new(), memory: memory / 2, sorter })
    }

    /// Readies an item's count.
    #[inline]
    pub fn prefetch(&self, item: Item, holder: Holder) {
        self.slots.iter_hash(item.hash(holder)).take(1).for_each(prefetch);
    }

    /// Counts an item, unless this citation had it already. `text` appends what describes it.
    #[inline]
    pub fn note(&mut self, item: Item, holder: Holder, text: impl FnOnce(&mut Vec<u8>)) {
        let owner = holder.stored_owner();
        let hash = item.hash(holder);
        let slot = self
            .slots
            .entry(hash, |slot| slot.hash == hash, |slot| slot.hash)
            .or_insert_with(|| {
                let start = self.records.len() as u32;
                self.records.extend([item.key, item.part, owner].map(u64::to_le_bytes).as_flattened());
                text(&mut self.records);
                let record = start..self.records.len() as u32;
                Slot { hash, last_citation: !holder.number, counts: Counts::default(), record }
            })
            .into_mut();
        let is_new = std::mem::replace(&mut slot.last_citation, holder.number) != holder.number;
        slot.counts.citations += u32::from(is_new);
        slot.counts.corroborated += u32::from(is_new & item.is_corroborated);
        slot.counts.certain += u32::from(is_new & item.is_certain);
    }

    /// Call it between citations.
    pub fn spill_if_full(&mut self) -> Result<()> {
        // A map or a vector may hold twice the room that it uses, and more while it grows.
        let used = 3 * self.slots.len() * size_of::<Slot>() + 2 * self.records.len();
        if used > self.memory || self.slots.len() > MOST_ITEMS { self.spill() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Result<Vec<Run>> {
        self.spill()?;
        self.sorter.finish()
    }

    fn spill(&mut self) -> Result<()> {
        let mut value = Vec::new();
        for Slot { counts, record, .. } in self.slots.drain() {
            let record = &self.records[record.start as usize..record.end as usize];
            let (numbers, text) = record.split_at(24);
            let number = |at: usize| u64::from_le_bytes(numbers.as_chunks().0[at]);
            value.clear();
            value.extend(number(1).to_le_bytes());
            put_number(&mut value, number(2));
            for count in [counts.citations, counts.corroborated, counts.certain] {
                put_number(&mut value, count.into());
            }
            value.extend_from_slice(text);
            self.sorter.push(number(0), &value)?;
        }
        self.records.clear();
        Ok(())
    }
}

/// The sums of one part of a group.
#[derive(Clone, Debug, Default)]
pub struct Sum {
    pub part: u64,
    pub counts: Counts,
    pub owners: Owners,
    /// The least of its texts.
    pub text: Vec<u8>,
}

/// Calls `each` with every key and its sums, in the order of their parts.
pub fn for_each_group(
    mut merge: Merge<'_>,
    min_documents: u64,
    mut each: impl FnMut(u64, &mut Vec<Sum>) -> Result<()>,
) -> Result<()> {
    let mut group = Vec::new();
    let mut current = 0;
    while let Some((key, record)) = merge.next_record()? {
        if key != current && !group.is_empty() {
            each(current, &mut group)?;
            group.clear();
        }
        current = key;
        if add_record(record, min_documents, &mut group).is_none() {
            return Err(merge.malformed());
        }
    }
    if group.is_empty() { Ok(()) } else { each(current, &mut group) }
}

fn add_record(record: &[u8], min_documents: u64, group: &mut Vec<Sum>) -> Option<()> {
    let (part, mut rest) = record.split_first_chunk()?;
    let part = u64::from_le_bytes(*part);
    let owner = take_number(&mut rest)?.checked_sub(1);
    let citations = take_number(&mut rest)?;
    let corroborated = take_number(&mut rest)?;
    let certain = take_number(&mut rest)?;
    let at = group.binary_search_by_key(&part, |sum| sum.part).unwrap_or_else(|at| {
        group.insert(at, Sum { part, text: rest.into(), ..Sum::default() });
        at
    });
    let sum = &mut group[at];
    sum.counts.citations += citations as u32;
    sum.counts.corroborated += corroborated as u32;
    sum.counts.certain += certain as u32;
    sum.owners.add(owner, citations, min_documents);
    if *rest < *sum.text {
        rest.clone_into(&mut sum.text);
    }
    Some(())
}

/// Keeps the `limit` least of the items that it is offered, in whatever order.
#[derive(Debug)]
pub struct Least<T> {
    heap: std::collections::BinaryHeap<T>,
    limit: usize,
}

impl<T: Ord> Least<T> {
    pub fn new(limit: usize) -> Self {
        Self { heap: Default::default(), limit }
    }

    pub fn offer(&mut self, item: T) {
        if self.heap.len() < self.limit {
            self.heap.push(item);
        } else if let Some(mut greatest) = self.heap.peek_mut().filter(|greatest| item < **greatest) {
            *greatest = item;
        }
    }

    /// Those that it kept, ascending.
    pub fn into_sorted(self) -> Vec<T> {
        self.heap.into_sorted_vec()
    }
}
