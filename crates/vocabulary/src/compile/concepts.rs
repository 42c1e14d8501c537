//! From sorted facts to the table of concepts.

use sensemill_core::Result;
use sensemill_disk::bytes::{put_bytes, text};
use sensemill_disk::{BlockFile, Run, Runs, TableIndex, TableWriter, Workspace};
use xxhash_rust::xxh3::xxh3_128;

use super::entries::{Head, NameWriter};
use super::facts::{Fact, Facts, List, for_each_group};
use crate::Summary;

#[derive(Default)]
struct Totals {
    concepts: u64,
    items: [u64; List::ALL.len()],
    /// A sum, so that it does not depend on how the work was shared out.
    hash: u128,
}

/// Writes the table, and gives the concepts' names as runs for the table of entries.
pub(super) fn write(
    facts: Facts,
    space: &Workspace,
    out: &BlockFile,
) -> Result<(TableIndex, Vec<Run>, Summary)> {
    let scratch = space.temporary()?;
    let ranges = Runs(facts.runs).open(space)?.map_ranges(TableIndex::RANGE_ALIGNMENT, |merge| {
        let (mut table, mut names) = (TableWriter::new(&scratch), NameWriter::new(space)?);
        let (mut totals, mut record, mut items) = (Totals::default(), Vec::new(), Vec::new());
        for_each_group(merge, |cui, parts| {
            let mut facts: Vec<_> =
                parts.flat_map(|mut part| std::iter::from_fn(move || Fact::take(&mut part))).collect();
            facts.sort_unstable();
            facts.dedup_by_key(|fact| (fact.list, fact.item));
            let of = |list| facts.iter().filter(move |fact| fact.list == list);
            let Some(preferred) = of(List::Names).min_by_key(|name| name.rank) else { return Ok(()) };

            record.clear();
            put_bytes(&mut record, cui);
            let mut head_ends = [record.len(); 2];
            put_bytes(&mut record, preferred.item);
            for list in List::ALL {
                items.clear();
                for fact in of(list) {
                    put_bytes(&mut items, fact.item);
                    totals.items[list as usize] += 1;
                }
                put_bytes(&mut record, &items);
                if list == List::Types {
                    head_ends[1] = record.len();
                }
            }
            totals.concepts += 1;
            totals.hash = totals.hash.wrapping_add(xxh3_128(&record));
            table.push(cui, &record)?;
            let head = Head { cui: &record[..head_ends[0]], whole: &record[..head_ends[1]] };
            of(List::Names).try_for_each(|name| names.push(head, &text(name.item)))
        })?;
        Ok((table.finish()?, names.finish()?, totals))
    })?;

    let mut summary = Summary { sources: facts.sources.into_iter().collect(), ..Summary::default() };
    let (mut tables, mut runs, mut hash) = (Vec::new(), Vec::new(), 0u128);
    for (table, names, totals) in ranges {
        tables.push(table);
        runs.extend(names);
        summary.concepts += totals.concepts;
        summary.names += totals.items[List::Names as usize];
        summary.definitions += totals.items[List::Definitions as usize];
        summary.relations += totals.items[List::Relations as usize];
        hash = hash.wrapping_add(totals.hash);
    }
    summary.hash = sensemill_core::hex(&hash.to_be_bytes());
    Ok((TableIndex::join(tables, &scratch, out)?, runs, summary))
}
