//! Which citations count.
//!
//! Of the records with one PMID and revision only the last stands, and if that is a deletion none does. Of
//! the revisions left, the highest is the citation, unless it is excluded. A document of any kind is
//! excluded if its PMID is listed, or its id as a number.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use roaring::RoaringBitmap;
use sensemill_core::{IoContext, Pmid, Result};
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
    is_excluded: bool,
}

/// Marks the losses in `corpus`, and writes the surviving PMIDs to `file`.
pub fn find_survivors(
    corpus: &Corpus,
    excluded: &RoaringBitmap,
    file: &BlockFile,
    space: &Workspace,
) -> Result<Survivors> {
    let (runs, excluded_texts) = sort_by_pmid(corpus, excluded, space)?;
    let ranges = runs.open(space)?.map_ranges(PmidBlock::RANGE_BITS, |records| {
        Judge { corpus, file, survivors: Survivors::default(), range: RoaringBitmap::new() }
            .judge_all(records)
    })?;
    let mut all = Survivors::default();
    all.losses.excluded = excluded_texts;
    for Survivors { pmids, count, losses } in ranges {
        all.pmids.extend(pmids);
        all.count += count;
        all.losses.revised += losses.revised;
        all.losses.deleted += losses.deleted;
        all.losses.excluded += losses.excluded;
    }
    Ok(all)
}

/// Also marks the excluded documents that have no PMID, and counts them.
fn sort_by_pmid(corpus: &Corpus, excluded: &RoaringBitmap, space: &Workspace) -> Result<(Runs, u64)> {
    let is_listed = |number: Pmid| excluded.contains(number.get());
    let excluded_texts = AtomicU64::new(0);
    let sorters = corpus.for_each_part(
        || Sorter::new(space, space.memory_a_thread() / 2),
        |sorter, part, reader| {
            let (keys, tags) = reader.keys_and_tags(&part.open()?, &part.segment)?;
            let mut index = 0;
            let mut value = Vec::new();
            for &key in keys {
                let number = part.first + index as u64;
                let is_citation = !matches!(key, Key::Deletion(..));
                let has_listed_id = is_citation && tags[index].number.is_some_and(is_listed);
                if let Key::Citation(pmid, revision) | Key::Deletion(pmid, revision) = key {
                    let is_excluded = has_listed_id || is_listed(pmid);
                    value.clear();
                    put_number(&mut value, revision.into());
                    put_number(
                        &mut value,
                        number << 2 | u64::from(is_excluded) << 1 | u64::from(is_citation),
                    );
                    sorter.push(pmid.get().into(), &value)?;
                } else if has_listed_id {
                    corpus.lose(number);
                    excluded_texts.fetch_add(1, Relaxed);
                }
                index += usize::from(is_citation);
            }
            Ok(())
        },
    )?;
    Ok((Runs::of_sorters(sorters)?, excluded_texts.into_inner()))
}

struct Judge<'a> {
    corpus: &'a Corpus,
    file: &'a BlockFile,
    survivors: Survivors,
    /// The survivors of the range that is not written yet.
    range: RoaringBitmap,
}

impl Judge<'_> {
    fn judge_all(mut self, mut merge: Merge<'_>) -> Result<Survivors> {
        let mut current = 0;
        let mut records = Vec::new();
        while let Some((pmid, mut value)) = merge.next_record()? {
            let (Some(revision), Some(number)) = (take_number(&mut value), take_number(&mut value)) else {
                return Err(merge.malformed());
            };
            if pmid as u32 != current {
                self.judge(std::mem::replace(&mut current, pmid as u32), &mut records)?;
            }
            records.push(Record {
                revision,
                number: number >> 2,
                is_citation: number & 1 == 1,
                is_excluded: number & 2 == 2,
            });
        }
        self.judge(current, &mut records)?;
        self.write_range()?;
        Ok(self.survivors)
    }

    /// Empties `records`, which are all those of one PMID.
    fn judge(&mut self, pmid: u32, records: &mut Vec<Record>) -> Result<()> {
        records.sort_unstable();
        let mut is_settled = false;
        let mut later = None::<Record>;
        while let Some(record) = records.pop() {
            let successor = later.replace(record).filter(|later| later.revision == record.revision);
            let losses = &mut self.survivors.losses;
            match successor {
                _ if !record.is_citation => continue,
                Some(Record { is_citation: false, .. }) => losses.deleted += 1,
                Some(_) => losses.revised += 1,
                None if std::mem::replace(&mut is_settled, true) => losses.revised += 1,
                None if record.is_excluded => losses.excluded += 1,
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
        let mut pmids = std::mem::take(&mut self.range);
        let mut bytes = Vec::new();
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
