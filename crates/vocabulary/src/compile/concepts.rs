//! From sorted facts to the table of concepts.

use sensemill_core::Result;
use sensemill_disk::bytes::{put_bytes, put_number, text};
use sensemill_disk::{BlockFile, Run, Runs, TableIndex, TableWriter, Workspace};
use xxhash_rust::xxh3::xxh3_128;

use super::entries::{Head, Keys, NameWriter};
use super::join::Renames;
use super::other_ids::IdWriter;
use crate::concept::NameKind;
use crate::facts::{Fact, Facts, Link, List, for_each_group};
use crate::ids::MESH;

/// The hashes are sums, so that they do not depend on how the work was shared out.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub(super) concepts: u64,
    pub(super) names: u64,
    pub(super) definitions: u64,
    pub(super) relations: u64,
    pub(super) hash: u128,
    pub(super) details_hash: u128,
}

impl Totals {
    fn add(&mut self, more: Self) {
        self.concepts += more.concepts;
        self.names += more.names;
        self.definitions += more.definitions;
        self.relations += more.relations;
        self.hash = self.hash.wrapping_add(more.hash);
        self.details_hash = self.details_hash.wrapping_add(more.details_hash);
    }
}

/// The table, or a range of it, and the runs from which the other tables are made.
#[derive(Default)]
pub(super) struct Written {
    pub(super) table: TableIndex,
    pub(super) keys: Keys,
    pub(super) other_ids: Vec<Run>,
    pub(super) totals: Totals,
}

pub(super) fn write(facts: Runs, renames: &Renames, space: &Workspace, out: &BlockFile) -> Result<Written> {
    let scratch = space.temporary()?;
    let ranges = facts.open(space)?.map_ranges(TableIndex::RANGE_ALIGNMENT, |merge| {
        let mut writer = ConceptWriter {
            table: TableWriter::new(&scratch),
            names: NameWriter::new(space)?,
            other_ids: IdWriter::new(space)?,
            totals: Totals::default(),
            record: Vec::new(),
            renames,
        };
        for_each_group(merge, |id, records| match renames.main_id(id) == id {
            true => writer.push(id, &Facts::gather(records)),
            false => Ok(()),
        })?;
        Ok(Written {
            table: writer.table.finish()?,
            keys: writer.names.finish()?,
            other_ids: writer.other_ids.finish()?,
            totals: writer.totals,
        })
    })?;

    let mut all = Written::default();
    let mut tables = Vec::new();
    for range in ranges {
        tables.push(range.table);
        all.keys.names.extend(range.keys.names);
        all.keys.prefixes.extend(range.keys.prefixes);
        all.keys.pieces += range.keys.pieces;
        all.other_ids.extend(range.other_ids);
        all.totals.add(range.totals);
    }
    all.table = TableIndex::join(tables, &scratch, out)?;
    Ok(all)
}

struct ConceptWriter<'a> {
    table: TableWriter<'a>,
    names: NameWriter<'a>,
    other_ids: IdWriter<'a>,
    totals: Totals,
    record: Vec<u8>,
    renames: &'a Renames,
}

impl ConceptWriter<'_> {
    fn push(&mut self, id: &[u8], facts: &Facts<'_>) -> Result<()> {
        let Some(preferred) = facts.preferred_name() else { return Ok(()) };
        let items = |list| facts.of(list).iter().map(|fact| fact.item);
        let kind_of = |name: &Fact<'_>| match NameKind::from_byte(name.grade) {
            kind if name.item == preferred => kind.min(NameKind::Preferred),
            kind => kind,
        };
        let links = facts.of(List::Links).iter().filter(|link| link.item != id);
        let other_ids = links.clone().filter(|link| link.grade != Link::Loose as u8).map(|link| link.item);
        let headings =
            links.filter(|link| link.grade == Link::Loose as u8 && link.item.starts_with(MESH.as_bytes()));

        let record = &mut self.record;
        record.clear();
        put_bytes(record, id);
        let id_end = record.len();
        put_bytes(record, preferred);
        put_list(record, items(List::Types));
        let types_end = record.len();
        let names = put_list(record, items(List::Names));
        let definitions = put_list(record, items(List::Definitions));
        let relations = match self.renames.of_relations(id, facts.of(List::Relations)) {
            Some(renamed) => put_list(record, renamed.iter().map(Vec::as_slice)),
            None => put_list(record, items(List::Relations)),
        };
        let hash = xxh3_128(record);
        put_list(record, other_ids.clone());
        put_list(record, headings.map(|link| link.item));
        put_list(record, items(List::Species));
        put_number(record, names);
        record.extend(facts.of(List::Names).iter().map(|name| kind_of(name) as u8));

        let details_hash = xxh3_128(record);
        self.totals.add(Totals { concepts: 1, names, definitions, relations, hash, details_hash });
        self.table.push(id, record)?;
        for other in other_ids {
            self.other_ids.push(other, id)?;
        }
        let head = Head { cui: &record[..id_end], whole: &record[..types_end] };
        facts
            .of(List::Names)
            .iter()
            .try_for_each(|name| self.names.push(head, &text(name.item), kind_of(name)))
    }
}

/// Appends a list with its length in bytes, and gives the number of its items.
fn put_list<'a>(record: &mut Vec<u8>, items: impl Iterator<Item = &'a [u8]>) -> u64 {
    let start = record.len();
    let count = items.map(|item| put_bytes(record, item)).count();
    let end = record.len();
    put_number(record, (end - start) as u64);
    let length_bytes = record.len() - end;
    record[start..].rotate_right(length_bytes);
    count as u64
}
