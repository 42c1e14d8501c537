//! Learning from indexing: choose examples by hash, sort them by term, and fit one term at a time.
//!
//! ```text
//! example   term (8) │ draw (8) │ answer │ outcomes │ (CUI │ citations │ log-probability (4))… │ features (8 each)
//! ```

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;
use rayon::prelude::*;
use sensemill_core::{Error, Result, stable_hash};
use sensemill_corpus::StoredCitation;
use sensemill_disk::bytes::{put_bytes, put_number, take_number, take_size, take_str};
use sensemill_disk::{BlockFile, Merge, Runs, Sorter, TableIndex, TableWriter};

use super::entries::{Entries, Name};
use super::headings::Headings;
use super::selection::name_of;
use super::tally::{Least, for_each_group};
use super::training::{Training, hash_limit};
use crate::blend::Blend;
use crate::evidence::reader::words_of;
use crate::lessons::features::Feature;
use crate::lessons::layer::{LayerIndex, Source};
use crate::lessons::learner::{Example, fit_lesson};
use crate::scorer::Scorer;

/// The most terms that get a lesson, senses of one term, and examples of one sense.
const TERMS: usize = 50_000;
const SENSES: usize = 6;
const EXAMPLES: usize = 200;
/// A sense with fewer examples is left alone, as one that can never be a heading is.
const LEAST_EXAMPLES: u32 = 2;

/// How much a build learnt from indexing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Trained {
    /// How many mentions it learnt from.
    pub indexed_examples: u64,
    /// How many terms those are of.
    pub indexed_terms: u64,
}

/// Gives the layer, if there is anything to learn. `settled` counts each term's citations by indexed concept.
pub fn learn(
    training: Training<'_>,
    blend: &Blend,
    settled: Runs,
    out: &BlockFile,
) -> Result<Option<(LayerIndex, Trained)>> {
    let counts = choose_senses(training, settled)?;
    if counts.is_empty() {
        return Ok(None);
    }
    let space = training.space;
    let start = || {
        Ok(Collector {
            counts: &counts,
            entries: Entries::new(training, &blend.learnt.profiles.lexicon, None),
            headings: Headings::new(training.vocabulary),
            scorer: Scorer::within(blend, training.vocabulary, space.memory_a_thread() / 8),
            sorter: Sorter::new(space, space.memory_a_thread() / 8)?,
        })
    };
    let collectors = training.corpus.scan(|hash| hash >= training.held_out_limit, start, Collector::add)?;
    let sorters: Vec<_> = collectors.into_iter().map(|collector| collector.sorter).collect();
    let examples = Runs(sorters.into_par_iter().map(Sorter::finish).collect::<Result<Vec<_>>>()?.concat());
    let parts = space.temporary()?;
    let ranges =
        examples.open(space)?.map_ranges(TableIndex::RANGE_ALIGNMENT, |merge| fit_range(merge, &parts))?;
    let trained = Trained {
        indexed_examples: ranges.iter().map(|(_, trained)| trained.indexed_examples).sum(),
        indexed_terms: ranges.iter().map(|(_, trained)| trained.indexed_terms).sum(),
    };
    let terms = TableIndex::join(ranges.into_iter().map(|(range, _)| range), &parts, out)?;
    Ok(Some((
        LayerIndex {
            source: Source::Indexing,
            terms,
            shared: TableIndex::default(),
            is_for_all_terms: false,
        },
        trained,
    )))
}

/// How many citations settle each [name](name_of) of the terms that have examples of two senses or more.
fn choose_senses(training: Training<'_>, settled: Runs) -> Result<HashMap<u64, u32>> {
    let settled = settled.open(training.space)?;
    let mut terms = Least::new(TERMS);
    for_each_group(settled.merge(0..=u64::MAX)?, training.min_documents, |term, senses| {
        senses.retain(|sense| {
            sense.counts.citations >= LEAST_EXAMPLES && sense.owners.count() >= training.min_documents
        });
        senses.sort_by_key(|sense| Reverse(sense.counts.citations));
        if let Some(second) = senses.get(1) {
            let names =
                senses.iter().take(SENSES).map(|sense| (name_of(term, sense.part), sense.counts.citations));
            terms.offer((Reverse(second.counts.citations), names.collect::<Box<[_]>>()));
        }
        Ok(())
    })?;
    Ok(terms.into_sorted().into_iter().flat_map(|(_, names)| names).collect())
}

struct Collector<'a> {
    counts: &'a HashMap<u64, u32>,
    entries: Entries<'a>,
    headings: Headings<'a>,
    scorer: Scorer<'a>,
    sorter: Sorter<'a>,
}

impl Collector<'_> {
    fn add(&mut self, citation: &mut StoredCitation<'_>) -> Result<()> {
        if citation.indexing().next().is_none() {
            self.entries.skip(citation);
            return Ok(());
        }
        self.entries.read(citation)?;
        self.headings.find(&self.entries, citation)?;
        let Self { counts, entries, .. } = self;
        let draw = citation.hash.rotate_left(32);
        let count_of = |span: u32, sense: u32| {
            counts.get(&name_of(entries.spans[span as usize].term, entries.sense(sense).key))
        };
        // A few more than the cap are taken, so that chance seldom leaves too few.
        let wanted = (EXAMPLES + EXAMPLES / 8) as u64;
        let is_chosen = |name: &Name| {
            count_of(name.span, name.sense).is_some_and(|&count| draw <= hash_limit(wanted, count.into()))
        };
        self.headings.settled.retain(is_chosen);
        if self.headings.settled.is_empty() {
            return Ok(());
        }
        let document = citation.document()?;
        let mut reading = self.scorer.read(document)?;
        let mut record = Vec::new();
        for name in &self.headings.settled {
            let Some(span) = document.spans().get(name.span as usize) else { continue };
            let term = reading.score_untaught(span)?;
            let scorer = &mut *reading.scorer;
            scorer.find_features(words_of(document, span), &document.text()[document.place(span)]);
            let senses =
                entries.spans[name.span as usize].senses.clone().zip(&term.candidates).zip(&scorer.outcomes);
            let rivals: Vec<_> = senses
                .filter_map(|((sense, candidate), before)| {
                    Some((sense, candidate, count_of(name.span, sense)?, before))
                })
                .collect();
            let Some(answer) = rivals.iter().position(|(sense, ..)| *sense == name.sense) else { continue };
            record.clear();
            record.extend([term.key.to_le_bytes(), draw.to_be_bytes()].as_flattened());
            put_number(&mut record, answer as u64);
            put_number(&mut record, rivals.len() as u64);
            for (_, candidate, &count, before) in rivals {
                put_bytes(&mut record, candidate.cui.as_bytes());
                put_number(&mut record, count.into());
                record.extend(before.to_le_bytes());
            }
            for (feature, value) in &scorer.features.all {
                record.extend([feature.to_le_bytes(), value.to_le_bytes()].as_flattened());
            }
            self.sorter.push(stable_hash(&term.key.to_le_bytes()), &record)?;
        }
        Ok(())
    }
}

fn fit_range(mut merge: Merge<'_>, parts: &BlockFile) -> Result<(TableIndex, Trained)> {
    let mut table = TableWriter::new(parts);
    let mut trained = Trained::default();
    let mut records: Vec<Vec<u8>> = Vec::new();
    let mut current = 0;
    while let Some((key, record)) = merge.next_record()? {
        if key != std::mem::replace(&mut current, key) {
            fit_term(&mut records, &mut table, &mut trained)?;
        }
        records.push(record.into());
    }
    fit_term(&mut records, &mut table, &mut trained)?;
    Ok((table.finish()?, trained))
}

struct StoredExample<'r> {
    outcomes: Vec<(&'r str, f32)>,
    answer: &'r str,
    /// How many citations settle the term for the answer.
    citations: u64,
    features: Vec<Feature>,
}

fn read_example(record: &[u8]) -> Option<StoredExample<'_>> {
    let mut rest = record.get(16..)?;
    let answer = take_size(&mut rest)?;
    let mut outcomes = Vec::new();
    let mut counts = Vec::new();
    for _ in 0..take_number(&mut rest)? {
        let cui = take_str(&mut rest)?;
        counts.push(take_number(&mut rest)?);
        outcomes.push((cui, f32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?)));
    }
    let feature = |&[number, value]: &[[u8; 4]; 2]| (u32::from_le_bytes(number), f32::from_le_bytes(value));
    let features = rest.as_chunks().0.as_chunks().0.iter().map(feature).collect();
    Some(StoredExample {
        answer: outcomes.get(answer)?.0,
        citations: *counts.get(answer)?,
        outcomes,
        features,
    })
}

/// Empties `records`, which are the examples of one term.
fn fit_term(records: &mut Vec<Vec<u8>>, table: &mut TableWriter<'_>, trained: &mut Trained) -> Result<()> {
    // By their draws, which come after the term that they all share.
    records.sort_unstable();
    let mut counts = BTreeMap::new();
    let mut taken = HashMap::<&str, usize>::new();
    let mut stored = Vec::new();
    for record in records.iter() {
        let example = read_example(record).ok_or_else(|| Error::refused("a temporary file is damaged"))?;
        counts.insert(example.answer, example.citations);
        let taken = taken.entry(example.answer).or_default();
        *taken += 1;
        if *taken <= EXAMPLES {
            stored.push(example);
        }
    }
    if counts.len() > 1 {
        let examples = stored.iter().map(|example| Example {
            outcomes: example.outcomes.iter().copied().filter(|(cui, _)| counts.contains_key(cui)).collect(),
            answer: example.answer,
            features: &example.features,
        });
        let lesson = fit_lesson(&examples.collect::<Vec<_>>(), &counts, Source::Indexing)?;
        table.push(&records[0][..8], &lesson.to_bytes())?;
        trained.indexed_examples += stored.len() as u64;
        trained.indexed_terms += 1;
    }
    drop((stored, taken, counts));
    records.clear();
    Ok(())
}
