//! From the census's names to the table of terms, and to the choice of what each concept learns from.

use std::cmp::Reverse;
use std::sync::{Mutex, MutexGuard, PoisonError};

use sensemill_core::{Error, Result, stable_hash};
use sensemill_disk::bytes::{put_bytes, take_str};
use sensemill_disk::{BlockFile, Merge, OpenRuns, Run, Runs, Sorter, TableIndex, TableWriter};

use super::census::Census;
use super::doubt::{Doubter, Meetings, Suspect};
use super::name::NameText;
use super::selection::{Selection, name_of};
use super::tally::{Least, Sum, for_each_group};
use super::training::{Training, hash_limit};
use crate::profile::usage::{SenseUsage, Usage};

/// How many names the doubt is fitted to.
const FITTED_NAMES: usize = 30_000;
/// Concepts that are too rare to be among this many are learnt from all of their citations.
const COMMON_CONCEPTS: usize = 200_000;
/// How many names are kept from training. Rarer ones do little harm.
const FALSE_NAMES: usize = 100_000;
/// A concept in fewer sampled citations has no estimate worth thinning by.
const LEAST_TO_THIN: u64 = 3;

/// Appends the table of terms to `out`.
pub fn write_terms(
    training: Training<'_>,
    census: &mut Census,
    out: &BlockFile,
) -> Result<(TableIndex, Selection)> {
    let names = std::mem::take(&mut census.names).open(training.space)?;
    let judge = Judge {
        training,
        census,
        doubter: fit_doubt(training, census, &names)?,
        common: Mutex::new(Least::new(COMMON_CONCEPTS)),
        false_names: Mutex::new(Least::new(FALSE_NAMES)),
    };
    let senses = Runs(names.map_ranges(0, |merge| judge.sort_by_term(merge))?.concat());
    let parts = training.space.temporary()?;
    let write = |merge: Merge<'_>| write_range(merge, census, &parts);
    let ranges = senses.open(training.space)?.map_ranges(TableIndex::RANGE_ALIGNMENT, write)?;
    Ok((TableIndex::join(ranges, &parts, out)?, judge.into_selection()))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unlocked<T: Ord>(mutex: Mutex<Least<T>>) -> Vec<T> {
    mutex.into_inner().unwrap_or_else(PoisonError::into_inner).into_sorted()
}

fn read_name(text: &[u8]) -> Result<NameText<'_>> {
    NameText::read(text).ok_or_else(|| Error::refused("a temporary file is damaged"))
}

/// Each of one concept's names, with how often it meets the others.
fn meetings<'s>(names: &'s [Sum], census: &Census) -> impl Iterator<Item = (&'s Sum, Meetings)> {
    let all: u64 = names.iter().map(|name| u64::from(name.counts.citations)).sum();
    let sample = census.citations;
    names.iter().map(move |name| {
        let others = (all - u64::from(name.counts.citations)).min(sample.into()) as u32;
        (name, Meetings { name: name.counts.citations, others, both: name.counts.corroborated, sample })
    })
}

fn fit_doubt(training: Training<'_>, census: &Census, names: &OpenRuns) -> Result<Doubter> {
    let sample = Mutex::new(Least::new(FITTED_NAMES));
    if training.vocabulary.is_some() {
        names.map_ranges(0, |merge| {
            for_each_group(merge, 0, |concept, names| {
                let mut sample = lock(&sample);
                for (name, meetings) in meetings(names, census) {
                    // Common names are few, and matter most.
                    let draw =
                        stable_hash(&name_of(name.part, concept).to_le_bytes()) / u64::from(meetings.name);
                    sample.offer((draw, meetings, name.text.clone()));
                }
                Ok(())
            })
        })?;
    }
    let mut suspects = Vec::new();
    for (_, meetings, text) in unlocked(sample) {
        suspects.extend(Suspect::new(&read_name(&text)?, meetings, training.vocabulary)?);
    }
    Doubter::fit(&suspects, training.type_codes.types().len())
}

struct Judge<'a> {
    training: Training<'a>,
    census: &'a Census,
    doubter: Doubter,
    /// The hashes of concepts and of names, each after its number of citations.
    common: Mutex<Least<(Reverse<u64>, u64)>>,
    false_names: Mutex<Least<(Reverse<u32>, u64)>>,
}

impl Judge<'_> {
    fn sort_by_term(&self, merge: Merge<'_>) -> Result<Vec<Run>> {
        let space = self.training.space;
        let mut sorter = Sorter::new(space, space.memory_a_thread() / 4)?;
        for_each_group(merge, self.training.min_documents, |concept, names| {
            self.judge(concept, names, &mut sorter)
        })?;
        sorter.finish()
    }

    fn judge(&self, concept: u64, names: &[Sum], sorter: &mut Sorter<'_>) -> Result<()> {
        let mut teaching = 0;
        let mut record = Vec::new();
        for (sum, meetings) in meetings(names, self.census) {
            let name = read_name(&sum.text)?;
            let suspect = Suspect::new(&name, meetings, self.training.vocabulary)?;
            let doubt = suspect.map_or(0.0, |suspect| self.doubter.doubt(&suspect));
            let otherwise = self.census.defined_otherwise.get(&sum.part).copied().unwrap_or(0);
            let share = (meetings.both + 1) as f32 / (meetings.both + 1 + otherwise) as f32;
            let is_false = (1.0 - doubt) * share < 0.5;
            if is_false {
                lock(&self.false_names).offer((Reverse(meetings.name), name_of(sum.part, concept)));
            }
            // A citation with two of the names must count once.
            let alone = if is_false { 0 } else { sum.counts.certain.saturating_sub(meetings.both) };
            teaching += u64::from(alone + meetings.both / 2);
            if meetings.name >= self.census.least && sum.owners.count() >= self.training.min_documents {
                record.clear();
                record.extend(sum.part.to_le_bytes());
                put_bytes(&mut record, name.spelling.as_bytes());
                let excess = (meetings.both as f32 - meetings.by_chance()).max(0.0).round() as u64;
                let sense = SenseUsage {
                    cui: name.cui,
                    citations: meetings.name.into(),
                    corroborated: meetings.both.into(),
                    beyond_chance: (meetings.others > 0).then_some(excess),
                    doubt,
                };
                sense.write(&mut record);
                sorter.push(stable_hash(&sum.part.to_le_bytes()), &record)?;
            }
        }
        let estimate = teaching * self.training.corpus.survivors() / u64::from(self.census.citations);
        if teaching >= LEAST_TO_THIN && estimate > self.training.caps.citations_a_concept {
            lock(&self.common).offer((Reverse(estimate), concept));
        }
        Ok(())
    }

    fn into_selection(self) -> Selection {
        let wanted = self.training.caps.citations_a_concept;
        let limit = |(estimate, concept): (Reverse<u64>, u64)| (concept, hash_limit(wanted, estimate.0));
        Selection {
            limits: unlocked(self.common).into_iter().map(limit).collect(),
            false_names: unlocked(self.false_names).into_iter().map(|(_, name)| name).collect(),
        }
    }
}

fn write_range(mut merge: Merge<'_>, census: &Census, parts: &BlockFile) -> Result<TableIndex> {
    let mut table = TableWriter::new(parts);
    let mut records: Vec<Vec<u8>> = Vec::new();
    let mut current = 0;
    while let Some((key, record)) = merge.next_record()? {
        if key != std::mem::replace(&mut current, key) {
            write_term(&mut records, census, &mut table)?;
        }
        records.push(record.into());
    }
    write_term(&mut records, census, &mut table)?;
    table.finish()
}

/// Empties `records`, which are the senses of one term.
fn write_term(records: &mut Vec<Vec<u8>>, census: &Census, table: &mut TableWriter<'_>) -> Result<()> {
    let mut usage = Usage::default();
    let mut key = None;
    for record in records.iter() {
        let mut read = || {
            let (term, mut rest) = record.split_first_chunk()?;
            key = Some(*term);
            usage.spelling = take_str(&mut rest)?.max(usage.spelling);
            SenseUsage::take(&mut rest)
        };
        let sense = read().ok_or_else(|| Error::refused("a temporary file is damaged"))?;
        usage.senses.push(sense);
    }
    let Some(key) = key else { return Ok(()) };
    usage.senses.sort_unstable_by_key(|sense| sense.cui);
    usage.defined_otherwise =
        census.defined_otherwise.get(&u64::from_le_bytes(key)).map_or(0, |&count| count.into());
    let mut record = Vec::new();
    usage.write(&mut record);
    records.clear();
    table.push(&key, &record)
}
