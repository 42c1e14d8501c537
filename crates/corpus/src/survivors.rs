//! Which citations count.
//!
//! Of the records with one PMID and revision only the last stands, and if that is a deletion none does. Of
//! the revisions left, the highest is the citation, unless its PMID is excluded.

use rayon::prelude::*;
use roaring::RoaringBitmap;
use sensemill_core::{IoContext, Result};
use sensemill_disk::bytes::{put_number, take_number};
use sensemill_disk::{Block, BlockFile, Merge, Runs, Sorter, Workspace};

use crate::corpus::Corpus;
use crate::store::Key;

/// The PMIDs of one range, as a Roaring bitmap in its portable form.
#[derive(Clone, Copy, Debug, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct PmidBlock {
    /// A PMID's range is its number shifted right by [`RANGE_BITS`](Self::RANGE_BITS).
    pub range: u32,
    /// The bitmap.
    pub bitmap: Block,
}

impl PmidBlock {
    /// A range holds two to this power PMIDs.
    pub const RANGE_BITS: u32 = 18;
}

/// How many stored citations did not survive, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Losses {
    /// A later record or a higher version took their place.
    pub revised: u64,
    /// A deletion withdrew them.
    pub deleted: u64,
    /// The user listed them.
    pub excluded: u64,
}

/// The surviving citations that have a PMID.
#[derive(Debug, Default)]
pub struct Survivors {
    /// Their PMIDs, ascending.
    pub pmids: Vec<PmidBlock>,
    /// How many they are.
    pub count: u64,
    /// Why the others did not survive.
    pub losses: Losses,
}

/// A citation or deletion. These sort into the order in which they take effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Record {
    revision: u64,
    /// A deletion has the number of the next citation, and so comes just before it.
    number: u64,
    is_citation: bool,
}

/// Marks the losses in `corpus`, and writes the surviving PMIDs to `file`.
pub fn find_survivors(
    corpus: &Corpus,
    excluded: &RoaringBitmap,
    file: &BlockFile,
    space: &Workspace,
) -> Result<Survivors> {
    let ranges = sort_by_pmid(corpus, space)?.open(space)?.map_ranges(PmidBlock::RANGE_BITS, |records| {
        Judge { corpus, excluded, file, survivors: Survivors::default(), range: RoaringBitmap::new() }
            .judge_all(records)
    })?;
    let mut all = Survivors::default();
    for Survivors { pmids, count, losses } in ranges {
        all.pmids.extend(pmids);
        all.count += count;
        all.losses.revised += losses.revised;
        all.losses.deleted += losses.deleted;
        all.losses.excluded += losses.excluded;
    }
    Ok(all)
}

fn sort_by_pmid(corpus: &Corpus, space: &Workspace) -> Result<Runs> {
    let sorters = corpus.for_each_part(
        || Sorter::new(space, space.memory_a_thread() / 2),
        |sorter, part, reader| {
            let (mut number, mut value) = (part.first, Vec::new());
            for &key in reader.keys(&part.open()?, &part.segment)? {
                let is_citation = !matches!(key, Key::Deletion(..));
                if let Key::Citation(pmid, revision) | Key::Deletion(pmid, revision) = key {
                    value.clear();
                    put_number(&mut value, revision.into());
                    put_number(&mut value, number << 1 | u64::from(is_citation));
                    sorter.push(pmid.get().into(), &value)?;
                }
                number += u64::from(is_citation);
            }
            Ok(())
        },
    )?;
    Ok(Runs(sorters.into_par_iter().map(Sorter::finish).collect::<Result<Vec<_>>>()?.concat()))
}

struct Judge<'a> {
    corpus: &'a Corpus,
    excluded: &'a RoaringBitmap,
    file: &'a BlockFile,
    survivors: Survivors,
    /// The survivors of the range that is not written yet.
    range: RoaringBitmap,
}

impl Judge<'_> {
    fn judge_all(mut self, mut merge: Merge<'_>) -> Result<Survivors> {
        let (mut current, mut records) = (0, Vec::new());
        while let Some((pmid, mut value)) = merge.next_record()? {
            let (Some(revision), Some(number)) = (take_number(&mut value), take_number(&mut value)) else {
                return Err(merge.malformed());
            };
            if pmid as u32 != current {
                self.judge(std::mem::replace(&mut current, pmid as u32), &mut records)?;
            }
            records.push(Record { revision, number: number >> 1, is_citation: number & 1 == 1 });
        }
        self.judge(current, &mut records)?;
        self.write_range()?;
        Ok(self.survivors)
    }

    /// Empties `records`, which are all those of one PMID.
    fn judge(&mut self, pmid: u32, records: &mut Vec<Record>) -> Result<()> {
        records.sort_unstable();
        let (mut is_settled, mut later) = (false, None::<Record>);
        while let Some(record) = records.pop() {
            let successor = later.replace(record).filter(|later| later.revision == record.revision);
            let losses = &mut self.survivors.losses;
            match successor {
                _ if !record.is_citation => continue,
                Some(Record { is_citation: false, .. }) => losses.deleted += 1,
                Some(_) => losses.revised += 1,
                None if std::mem::replace(&mut is_settled, true) => losses.revised += 1,
                None if self.excluded.contains(pmid) => losses.excluded += 1,
                None => {
                    self.keep(pmid)?;
                    continue;
                }
            }
            self.corpus.lose(record.number);
        }
        Ok(())
    }

    fn keep(&mut self, pmid: u32) -> Result<()> {
        if self.range.max().is_some_and(|last| (last ^ pmid) >> PmidBlock::RANGE_BITS != 0) {
            self.write_range()?;
        }
        self.range.insert(pmid);
        self.survivors.count += 1;
        Ok(())
    }

    fn write_range(&mut self) -> Result<()> {
        let (mut pmids, mut bytes) = (std::mem::take(&mut self.range), Vec::new());
        if let Some(first) = pmids.min() {
            pmids.optimize();
            pmids.serialize_into(&mut bytes).cannot("write", self.file.path())?;
            self.survivors
                .pmids
                .push(PmidBlock { range: first >> PmidBlock::RANGE_BITS, bitmap: self.file.add(&bytes)? });
        }
        Ok(())
    }
}
