//! Giving citations the indexing that other sources hold for their PMIDs, out of core.
//!
//! 1. The citations' numbers and the sources' ids are sorted together by PMID.
//! 2. Where they meet, the ids are sorted again by the citation's number.
//! 3. They are written as one block for each segment, which a scan reads beside it.

use std::collections::BTreeSet;

use roaring::RoaringBitmap;
use sensemill_core::{Document, Result};
use sensemill_disk::bytes::{put_bytes, put_number, take_number};
use sensemill_disk::{Merge, Run, Runs, Sorter, Workspace};

use crate::store::Key;
use crate::{Corpus, find_survivors};

/// The first byte of a record that is sorted by PMID.
const NUMBER: u8 = 0;
const IDS: u8 = 1;

impl Corpus {
    /// Adds the indexing of `sources` to that of the surviving citations.
    ///
    /// Among PubMed's files, revisions and deletions apply as they do to text. The rows of tables add up. A
    /// citation that gets more than [`Document::MAX_INDEXING`] concepts gets none, as they say little of its text.
    pub fn join_indexing(&mut self, sources: &Self, space: &Workspace) -> Result<()> {
        find_survivors(sources, &RoaringBitmap::new(), &*space.temporary()?, space)?;
        let mut by_pmid = self.numbers_by_pmid(space)?;
        by_pmid.0.extend(sources.ids_by_pmid(space)?.0);
        let by_number = by_pmid.open(space)?.map_ranges(0, |records| match_up(records, space))?;
        let by_number = Runs(by_number.concat()).open(space)?;

        let file = space.temporary()?;
        let mut records = by_number.merge(0..=u64::MAX)?;
        let mut next = || {
            Ok::<_, sensemill_core::Error>(records.next_record()?.map(|(number, ids)| (number, ids.to_vec())))
        };
        let mut waiting = next()?;
        let mut block = Vec::new();
        for part in &mut self.parts {
            let numbers = part.first..part.first + u64::from(part.segment.citations);
            if !waiting.as_ref().is_some_and(|(number, _)| numbers.contains(number)) {
                continue;
            }
            block.clear();
            for number in numbers {
                match waiting.take_if(|(waiting, _)| *waiting == number) {
                    Some((_, ids)) => {
                        put_bytes(&mut block, &ids);
                        waiting = next()?;
                    }
                    None => put_bytes(&mut block, b""),
                }
            }
            part.joined = Some(file.add_packed(&block)?);
        }
        self.joined = Some(file);
        Ok(())
    }

    fn numbers_by_pmid(&self, space: &Workspace) -> Result<Runs> {
        Runs::of_sorters(self.for_each_part(
            || sorter(space),
            |sorter, part, reader| {
                let keys = reader.keys(&part.open()?, &part.segment)?;
                let mut value = Vec::new();
                for (number, key) in (part.first..).zip(keys.iter().filter(|key| key.hash().is_some())) {
                    if let Key::Citation(pmid, _) = key
                        && !self.is_lost(number)
                    {
                        value.clear();
                        value.push(NUMBER);
                        put_number(&mut value, number);
                        sorter.push(pmid.get().into(), &value)?;
                    }
                }
                Ok(())
            },
        )?)
    }

    fn ids_by_pmid(&self, space: &Workspace) -> Result<Runs> {
        Runs::of_sorters(self.scan(
            |_| true,
            || sorter(space),
            |sorter, citation| {
                let pmid =
                    if let Key::Citation(pmid, _) = citation.key { Some(pmid) } else { citation.tag.number };
                let mut value = vec![IDS];
                for id in citation.indexing() {
                    value.extend(id.as_bytes());
                    value.push(b'\t');
                }
                match pmid {
                    Some(pmid) if value.len() > 1 => sorter.push(pmid.get().into(), &value),
                    _ => Ok(()),
                }
            },
        )?)
    }
}

fn sorter(space: &Workspace) -> Result<Sorter<'_>> {
    Sorter::new(space, space.memory_a_thread() / 3)
}

/// Turns records in the order of PMIDs into runs of each citation's ids by its number.
fn match_up(mut records: Merge<'_>, space: &Workspace) -> Result<Vec<Run>> {
    let mut out = sorter(space)?;
    let mut current = 0;
    let mut number = None;
    let mut ids = BTreeSet::<Vec<u8>>::new();
    loop {
        let record = records.next_record()?;
        if record.is_none_or(|(pmid, _)| pmid != current) {
            if let Some(number) = number.take().filter(|_| (1..=Document::MAX_INDEXING).contains(&ids.len()))
            {
                out.push(number, &ids.iter().flatten().copied().collect::<Vec<_>>())?;
            }
            ids.clear();
        }
        let Some((pmid, value)) = record else { return out.finish() };
        current = pmid;
        match value.split_first() {
            Some((&NUMBER, mut rest)) => number = take_number(&mut rest),
            Some((_, rest)) if ids.len() <= Document::MAX_INDEXING => {
                ids.extend(rest.split_inclusive(|&byte| byte == b'\t').map(Vec::from));
            }
            _ => {}
        }
    }
}
