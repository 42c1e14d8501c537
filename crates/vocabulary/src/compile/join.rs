//! Making one concept of those that several sources have.
//!
//! Pairs are taken best first. A group never gets two ids of one space, since whoever gave out those ids
//! holds them to be different concepts.

use compact_str::CompactString;
use hashbrown::HashMap;
use sensemill_core::Result;
use sensemill_disk::{OpenRuns, Run, Workspace};

use super::links::{Ground, Pair, id_space};
use crate::facts::{Fact, FactWriter, Facts, Link, for_each_group};

/// A group's main id is from the first of these spaces that it has, and otherwise the first in the alphabet.
/// CUIs have no prefix.
const MAIN_SPACES: [&str; 4] = ["", "MESH", "NCBIGene", "MONDO"];

/// Added to the ranks of the names that a concept gains, so that it keeps its preferred one.
const GAINED: u64 = 1 << 50;

/// The main id of each concept that has become part of another.
#[derive(Default)]
pub(super) struct Renames(HashMap<CompactString, CompactString>);

#[derive(Default)]
struct Group<'a> {
    ids: Vec<&'a str>,
    /// A second such link could chain a concept to one that shares no name with it.
    rests_on_a_synonym: bool,
}

pub(super) fn decide(mut pairs: Vec<Pair>) -> Renames {
    pairs.sort_unstable();
    let mut groups = Vec::<Group<'_>>::new();
    let mut group_of = HashMap::<&str, usize>::new();
    for Pair { ground, ids } in &pairs {
        let [one, other] = ids.each_ref().map(|id| {
            *group_of.entry(id).or_insert_with(|| {
                groups.push(Group { ids: vec![id], rests_on_a_synonym: false });
                groups.len() - 1
            })
        });
        let has_space_of = |id: &&str| groups[one].ids.iter().any(|held| id_space(held) == id_space(id));
        let was_loose = groups[one].rests_on_a_synonym || groups[other].rests_on_a_synonym;
        let is_loose = *ground == Ground::Synonym;
        if groups[other].ids.iter().any(has_space_of) || was_loose && is_loose {
            continue;
        }
        for id in std::mem::take(&mut groups[other]).ids {
            group_of.insert(id, one);
            groups[one].ids.push(id);
        }
        groups[one].rests_on_a_synonym = was_loose || is_loose;
    }
    drop(group_of);

    let precedence =
        |id: &str| MAIN_SPACES.iter().position(|&space| space == id_space(id)).unwrap_or(usize::MAX);
    let mut renames = Renames::default();
    for Group { mut ids, .. } in groups {
        ids.sort_unstable_by_key(|&id| (precedence(id), id));
        renames.0.extend(ids.iter().skip(1).map(|&id| (id.into(), ids[0].into())));
    }
    renames
}

impl Renames {
    pub(super) fn main_id<'a>(&'a self, id: &'a [u8]) -> &'a [u8] {
        str::from_utf8(id).ok().and_then(|id| self.0.get(id)).map_or(id, |main| main.as_bytes())
    }

    /// A concept's relations with main ids, sorted, if any has another.
    pub(super) fn of_relations(&self, id: &[u8], relations: &[Fact<'_>]) -> Option<Vec<Vec<u8>>> {
        let parts = || relations.iter().map(|relation| relation.item.split_at(1));
        if self.0.is_empty() || parts().all(|(_, other)| other != id && self.main_id(other) == other) {
            return None;
        }
        let renamed =
            parts().map(|(kind, other)| [kind, self.main_id(other)]).filter(|[_, other]| *other != id);
        let mut renamed: Vec<_> = renamed.map(|parts| parts.concat()).collect();
        renamed.sort_unstable();
        renamed.dedup();
        Some(renamed)
    }

    /// The facts of the renamed concepts again, under their main ids.
    pub(super) fn move_facts(&self, facts: &OpenRuns, space: &Workspace) -> Result<Vec<Run>> {
        if self.0.is_empty() {
            return Ok(Vec::new());
        }
        let runs = facts.map_ranges(0, |merge| {
            let mut out = FactWriter::new(space)?;
            for_each_group(merge, |id, records| {
                let main = self.main_id(id);
                if main == id {
                    return Ok(());
                }
                out.push(main, Fact::link(id, Link::Same))?;
                let facts = Facts::gather(records);
                facts
                    .all()
                    .iter()
                    .try_for_each(|&fact| out.push(main, Fact { rank: fact.rank + GAINED, ..fact }))
            })?;
            out.finish()
        })?;
        Ok(runs.concat())
    }
}
