//! What the readers of sources hand on: facts about concepts, sorted by the hash of the concept's id.

use std::ops::Range;

use sensemill_core::{Result, stable_hash};
use sensemill_disk::bytes::{put_bytes, put_number, take_bytes, take_number};
use sensemill_disk::{Merge, Run, Sorter, Workspace, interrupt};

use crate::concept::{NameKind, Relation};

/// What a fact is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum List {
    Types,
    Names,
    Definitions,
    Relations,
    Links,
    Species,
}

impl List {
    const ALL: [Self; 6] =
        [Self::Types, Self::Names, Self::Definitions, Self::Relations, Self::Links, Self::Species];
}

/// What another id is to a concept, firmest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Link {
    /// The source declares that the id means this very concept.
    Same,
    /// The concept can be looked up by the id, which is no ground for joining it to another.
    Alias,
    /// A cross-reference, which may be to something broader or merely related.
    Loose,
}

/// An item for one of a concept's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fact<'a> {
    pub(crate) list: List,
    pub(crate) item: &'a [u8],
    /// The [`NameKind`] of a name, or the [`Link`] of an id.
    pub(crate) grade: u8,
    /// The name of lowest rank is the preferred one.
    pub(crate) rank: u64,
}

impl<'a> Fact<'a> {
    pub(crate) fn new(list: List, item: &'a [u8]) -> Self {
        Self { list, item, grade: 0, rank: 0 }
    }

    pub(crate) fn name(name: &'a [u8], kind: NameKind, rank: u64) -> Self {
        Self { list: List::Names, item: name, grade: kind as u8, rank }
    }

    pub(crate) fn link(id: &'a [u8], link: Link) -> Self {
        Self { grade: link as u8, ..Self::new(List::Links, id) }
    }

    fn take(input: &mut &'a [u8]) -> Option<Self> {
        let flags = *input.split_off_first()?;
        let list = *List::ALL.get(usize::from(flags & 15))?;
        Some(Self { list, grade: flags >> 4, rank: take_number(input)?, item: take_bytes(input)? })
    }
}

/// All that is known of one concept: sorted, and each item once, with its best grade and rank.
pub(crate) struct Facts<'a>(Vec<Fact<'a>>);

impl<'a> Facts<'a> {
    pub(crate) fn gather(records: &mut dyn Iterator<Item = &'a [u8]>) -> Self {
        let facts = records.flat_map(|mut record| std::iter::from_fn(move || Fact::take(&mut record)));
        Self::new(facts.collect())
    }

    pub(crate) fn new(mut facts: Vec<Fact<'a>>) -> Self {
        facts.sort_unstable();
        facts.dedup_by(|later, first| {
            let is_repeat = (later.list, later.item) == (first.list, first.item);
            if is_repeat {
                first.rank = first.rank.min(later.rank);
            }
            is_repeat
        });
        Self(facts)
    }

    pub(crate) fn all(&self) -> &[Fact<'a>] {
        &self.0
    }

    pub(crate) fn of(&self, list: List) -> &[Fact<'a>] {
        let rest = &self.0[self.0.partition_point(|fact| fact.list < list)..];
        &rest[..rest.partition_point(|fact| fact.list == list)]
    }

    /// `None` for an id that is only referred to.
    pub(crate) fn preferred_name(&self) -> Option<&'a [u8]> {
        self.of(List::Names).iter().min_by_key(|name| name.rank).map(|name| name.item)
    }
}

/// Sorts facts. Those of one concept that come together, as they mostly do, travel as one record.
///
/// The methods that take text trim it, and pass over what is empty.
pub(crate) struct FactWriter<'a> {
    sorter: Sorter<'a>,
    id: Vec<u8>,
    record: Vec<u8>,
    item: Vec<u8>,
    has_names: bool,
}

impl<'a> FactWriter<'a> {
    const FULL: usize = 16 << 10;

    /// Names that their source does not rank come after those of a table or of UMLS.
    const UNRANKED: u64 = 1 << 40;

    pub(crate) fn new(space: &'a Workspace) -> Result<Self> {
        let sorter = Sorter::new(space, space.memory_a_thread() / 2)?;
        Ok(Self { sorter, id: Vec::new(), record: Vec::new(), item: Vec::new(), has_names: false })
    }

    pub(crate) fn push(&mut self, id: &[u8], fact: Fact<'_>) -> Result<()> {
        if fact.item.is_empty() {
            return Ok(());
        }
        self.has_names |= fact.list == List::Names;
        if id != self.id || self.record.len() > Self::FULL {
            self.end_record()?;
            id.clone_into(&mut self.id);
        }
        if self.record.is_empty() {
            put_bytes(&mut self.record, id);
        }
        self.record.push(fact.grade << 4 | fact.list as u8);
        put_number(&mut self.record, fact.rank);
        put_bytes(&mut self.record, fact.item);
        Ok(())
    }

    pub(crate) fn add(&mut self, id: &str, list: List, item: &str) -> Result<()> {
        self.push(id.as_bytes(), Fact::new(list, item.trim().as_bytes()))
    }

    /// The name of the firmest kind becomes the preferred one.
    pub(crate) fn name(&mut self, id: &str, name: &str, kind: NameKind) -> Result<()> {
        self.push(id.as_bytes(), Fact::name(name.trim().as_bytes(), kind, Self::UNRANKED + kind as u64))
    }

    pub(crate) fn link(&mut self, id: &str, other: &str, link: Link) -> Result<()> {
        self.push(id.as_bytes(), Fact::link(other.trim().as_bytes(), link))
    }

    pub(crate) fn relation(&mut self, id: &[u8], relation: Relation, other: &[u8]) -> Result<()> {
        if other.is_empty() || other == id {
            return Ok(());
        }
        let mut item = std::mem::take(&mut self.item);
        item.clear();
        item.push(relation as u8);
        item.extend_from_slice(other);
        self.push(id, Fact::new(List::Relations, &item))?;
        self.item = item;
        Ok(())
    }

    /// Gives the concept a parent, and the parent a child.
    pub(crate) fn parent(&mut self, id: &str, parent: &str) -> Result<()> {
        let parent = parent.trim();
        if parent.is_empty() {
            return Ok(());
        }
        self.relation(id.as_bytes(), Relation::Parent, parent.as_bytes())?;
        self.relation(parent.as_bytes(), Relation::Child, id.as_bytes())
    }

    pub(crate) fn has_names(&self) -> bool {
        self.has_names
    }

    pub(crate) fn finish(mut self) -> Result<Vec<Run>> {
        self.end_record()?;
        self.sorter.finish()
    }

    fn end_record(&mut self) -> Result<()> {
        if !self.record.is_empty() {
            self.sorter.push(stable_hash(&self.id), &self.record)?;
            self.record.clear();
        }
        Ok(())
    }
}

/// Calls `each` once for each name that records start with, and gives it the rest of those records, sorted.
pub(crate) fn for_each_group(
    mut merge: Merge<'_>,
    mut each: impl for<'r> FnMut(&'r [u8], &mut dyn Iterator<Item = &'r [u8]>) -> Result<()>,
) -> Result<()> {
    let mut hash = 0;
    let mut bytes = Vec::new();
    let mut records = Vec::<Range<usize>>::new();
    loop {
        interrupt::check()?;
        let next = merge.next_record()?;
        if next.is_none_or(|(key, _)| key != hash) {
            let split = |record: &Range<usize>| {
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
