//! Finding the pairs of concepts that may be one: both point at the same id, or one points at the other.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use compact_str::CompactString;
use sensemill_core::{Error, Result, stable_hash};
use sensemill_disk::bytes::{put_bytes, take_str, text};
use sensemill_disk::{OpenRuns, Runs, Sorter, Workspace};

use crate::concept::NameKind;
use crate::facts::{Fact, Facts, Link, List, for_each_group};
use crate::spelling::Speller;

/// An id that more concepts point at is a category, and says nothing of any two of them.
const MOST_REFERRERS: usize = 32;

/// What a pair takes until the concepts are written: itself, its place in a group, and a rename.
const BYTES_A_PAIR: usize = 200;

/// Why two concepts may be one, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ground {
    /// A source declares it, and they have the same preferred name.
    DeclaredAndNamed,
    /// A source declares it, and of no other concept with such ids.
    Declared,
    /// A cross-reference, and the same preferred name.
    SameName,
    /// The only cross-reference to such ids, and one's preferred name is an exact synonym of the other.
    Synonym,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pair {
    pub(super) ground: Ground,
    pub(super) ids: [CompactString; 2],
}

/// `MESH` for `MESH:D003139`, and nothing for a CUI.
pub(super) fn id_space(id: &str) -> &str {
    id.split_once(':').map_or("", |(space, _)| space)
}

/// A concept that points at an id, or has it.
struct Referrer<'a> {
    id: &'a str,
    is_declared: bool,
    /// Whether it points at no other id of that space.
    is_only_link: bool,
    /// Hashes of keys: the preferred name's, then the exact synonyms'.
    names: &'a [[u8; 8]],
}

impl<'a> Referrer<'a> {
    fn read(mut record: &'a [u8]) -> Option<Self> {
        let id = take_str(&mut record)?;
        let (&[is_declared, is_only_link], names) = record.split_first_chunk()?;
        Some(Self {
            id,
            is_declared: is_declared == 1,
            is_only_link: is_only_link == 1,
            names: names.as_chunks().0,
        })
    }

    fn ground_with(&self, other: &Self, all: &[Self]) -> Option<Ground> {
        let is_alone = |one: &Self, among: &dyn Fn(&Self) -> bool| {
            one.is_only_link
                && all.iter().filter(|rival| among(rival) && id_space(rival.id) == id_space(one.id)).count()
                    == 1
        };
        let are_alone = |among: &dyn Fn(&Self) -> bool| is_alone(self, among) && is_alone(other, among);
        let is_declared = self.is_declared && other.is_declared;
        if id_space(self.id) == id_space(other.id) {
            None
        } else if self.names[0] == other.names[0] {
            Some(if is_declared { Ground::DeclaredAndNamed } else { Ground::SameName })
        } else if is_declared && are_alone(&|rival| rival.is_declared) {
            Some(Ground::Declared)
        } else {
            let is_synonym = self.names.contains(&other.names[0]) || other.names.contains(&self.names[0]);
            (is_synonym && are_alone(&|_| true)).then_some(Ground::Synonym)
        }
    }
}

/// Every such pair, in no order.
pub(super) fn find(facts: &OpenRuns, space: &Workspace) -> Result<Vec<Pair>> {
    let runs = facts.map_ranges(0, |merge| {
        let mut writer = ReferrerWriter {
            sorter: Sorter::new(space, space.memory_a_thread() / 3)?,
            speller: Speller::default(),
            key: String::new(),
            names: Vec::new(),
            record: Vec::new(),
        };
        for_each_group(merge, |id, records| writer.push(id, &Facts::gather(records)))?;
        writer.sorter.finish()
    })?;
    let found = AtomicUsize::new(0);
    let ranges = Runs(runs.concat()).open(space)?.map_ranges(0, |merge| {
        let mut pairs = Vec::new();
        for_each_group(merge, |_, records| {
            let all: Vec<_> = records.filter_map(Referrer::read).take(MOST_REFERRERS + 1).collect();
            for (index, one) in all.iter().enumerate().filter(|_| all.len() <= MOST_REFERRERS) {
                for other in &all[index + 1..] {
                    let Some(ground) = one.ground_with(other, &all) else { continue };
                    pairs.push(Pair { ground, ids: [one.id.into(), other.id.into()] });
                    if found.fetch_add(BYTES_A_PAIR, Relaxed) > space.memory() / 2 {
                        return Err(Error::refused(
                            "the sources share too many concepts for --memory: double it",
                        ));
                    }
                }
            }
            Ok(())
        })?;
        Ok(pairs)
    })?;
    Ok(ranges.into_iter().flatten().collect())
}

/// Sorts concepts by each id that they have or point at.
struct ReferrerWriter<'a> {
    sorter: Sorter<'a>,
    speller: Speller,
    key: String,
    names: Vec<u8>,
    record: Vec<u8>,
}

impl ReferrerWriter<'_> {
    /// Keeps a record small, whatever its concept.
    const MOST_SYNONYMS: usize = 64;

    fn push(&mut self, id: &[u8], facts: &Facts<'_>) -> Result<()> {
        let Some(preferred) = facts.preferred_name() else { return Ok(()) };
        let is_exact = |name: &&Fact<'_>| name.grade <= NameKind::Exact as u8;
        let synonyms = facts.of(List::Names).iter().filter(is_exact).take(Self::MOST_SYNONYMS);
        self.names.clear();
        for name in std::iter::once(preferred).chain(synonyms.map(|name| name.item)) {
            self.key.clear();
            self.speller.push_name_key(&text(name), &mut self.key);
            self.names.extend(stable_hash(self.key.as_bytes()).to_le_bytes());
        }
        self.push_referrer(id, id, true, true)?;
        let links =
            facts.of(List::Links).iter().filter(|link| link.grade != Link::Alias as u8 && link.item != id);
        let links: Vec<_> = links.map(|link| (text(link.item), link.grade == Link::Same as u8)).collect();
        // They are sorted, so ids of one space lie together.
        for alike in links.chunk_by(|a, b| id_space(&a.0) == id_space(&b.0)) {
            let declared = alike.iter().filter(|(_, is_declared)| *is_declared).count();
            for (target, is_declared) in alike {
                let is_only_link = if *is_declared { declared == 1 } else { alike.len() == 1 };
                self.push_referrer(target.as_bytes(), id, *is_declared, is_only_link)?;
            }
        }
        Ok(())
    }

    fn push_referrer(
        &mut self,
        target: &[u8],
        id: &[u8],
        is_declared: bool,
        is_only_link: bool,
    ) -> Result<()> {
        self.record.clear();
        put_bytes(&mut self.record, target);
        put_bytes(&mut self.record, id);
        self.record.extend([u8::from(is_declared), u8::from(is_only_link)]);
        self.record.extend_from_slice(&self.names);
        self.sorter.push(stable_hash(target), &self.record)
    }
}
