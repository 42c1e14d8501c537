//! What the readers hand on: facts about concepts, sorted by the hash of the CUI.

use std::collections::BTreeSet;

use sensemill_core::{Result, stable_hash};
use sensemill_disk::bytes::{put_bytes, put_number, take_bytes, take_number};
use sensemill_disk::{Merge, Run, Sorter, Workspace};

/// The lists of a concept's record, in their stored order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum List {
    Types,
    Names,
    Definitions,
    Relations,
}

impl List {
    pub(super) const ALL: [Self; 4] = [Self::Types, Self::Names, Self::Definitions, Self::Relations];
}

/// An item for one of a concept's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fact<'a> {
    pub(super) list: List,
    pub(super) item: &'a [u8],
    /// The name of lowest rank is the preferred one.
    pub(super) rank: u64,
}

impl<'a> Fact<'a> {
    pub(super) fn new(list: List, item: &'a [u8]) -> Self {
        Self { list, item, rank: 0 }
    }

    pub(super) fn take(input: &mut &'a [u8]) -> Option<Self> {
        let list = *List::ALL.get(usize::from(*input.split_off_first()?))?;
        Some(Self { list, rank: take_number(input)?, item: take_bytes(input)? })
    }
}

/// Everything that was read.
#[derive(Debug, Default)]
pub(super) struct Facts {
    pub(super) runs: Vec<Run>,
    pub(super) sources: BTreeSet<String>,
}

/// Sorts facts. Those of one concept that come together, as they do in UMLS, travel as one record.
pub(super) struct FactWriter<'a> {
    sorter: Sorter<'a>,
    cui: Vec<u8>,
    record: Vec<u8>,
}

impl<'a> FactWriter<'a> {
    const FULL: usize = 16 << 10;

    pub(super) fn new(space: &'a Workspace) -> Result<Self> {
        let sorter = Sorter::new(space, space.memory_a_thread() / 2)?;
        Ok(Self { sorter, cui: Vec::new(), record: Vec::new() })
    }

    pub(super) fn push(&mut self, cui: &[u8], fact: Fact<'_>) -> Result<()> {
        if cui != self.cui || self.record.len() > Self::FULL {
            self.end_record()?;
            cui.clone_into(&mut self.cui);
        }
        if self.record.is_empty() {
            put_bytes(&mut self.record, cui);
        }
        self.record.push(fact.list as u8);
        put_number(&mut self.record, fact.rank);
        put_bytes(&mut self.record, fact.item);
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Vec<Run>> {
        self.end_record()?;
        self.sorter.finish()
    }

    fn end_record(&mut self) -> Result<()> {
        if !self.record.is_empty() {
            self.sorter.push(stable_hash(&self.cui), &self.record)?;
            self.record.clear();
        }
        Ok(())
    }
}

/// Calls `each` once for each name that records start with, and gives it the rest of those records, sorted.
pub(super) fn for_each_group(
    mut merge: Merge<'_>,
    mut each: impl FnMut(&[u8], &mut dyn Iterator<Item = &[u8]>) -> Result<()>,
) -> Result<()> {
    let (mut hash, mut bytes, mut records) = (0, Vec::new(), Vec::<std::ops::Range<usize>>::new());
    loop {
        let next = merge.next_record()?;
        if next.is_none_or(|(key, _)| key != hash) {
            let split = |record: &std::ops::Range<usize>| {
                let mut rest = &bytes[record.clone()];
                (take_bytes(&mut rest).unwrap_or_default(), rest)
            };
            records.sort_unstable_by_key(|record| &bytes[record.clone()]);
            // Different names may share a hash.
            for group in records.chunk_by(|a, b| split(a).0 == split(b).0) {
                each(split(&group[0]).0, &mut group.iter().map(|record| split(record).1))?;
            }
            bytes.clear();
            records.clear();
        }
        let Some((key, record)) = next else { return Ok(()) };
        hash = key;
        records.push(bytes.len()..bytes.len() + record.len());
        bytes.extend_from_slice(record);
    }
}
