//! Counting the citations of a sample that hold each word and each concept.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicU32, Ordering};

use hashbrown::HashMap;
use rayon::prelude::*;
use sensemill_core::Result;
use sensemill_corpus::StoredCitation;
use sensemill_disk::bytes::{put_number, take_number, text};
use sensemill_disk::{Run, Runs, Sorter, Workspace};

use super::entries::Entries;
use super::{Training, hash_limit};
use crate::profile::Lexicon;
use crate::profile::lexicon::WordCounts;

/// A profile gains nothing from more citations than this.
const CITATIONS_A_CONCEPT: u64 = 192;
/// Concepts that are too rare to be among this many are learnt from all of their citations.
const COMMON_CONCEPTS: usize = 50_000;
/// Anything longer is a sequence or an accident.
const LONGEST_WORD: usize = 48;

/// What the sample tells about the whole corpus.
#[derive(Default)]
pub struct Census {
    pub lexicon: Lexicon,
    /// For each common concept, by the hash of its CUI, the citation hash up to which it is learnt.
    limits: HashMap<u64, u64>,
}

impl Census {
    /// The highest hash of a citation that a concept learns from.
    pub fn limit(&self, concept: u64) -> u64 {
        self.limits.get(&concept).copied().unwrap_or(u64::MAX)
    }

    /// How many of a concept's citations each chosen one stands for.
    pub fn thinning(&self, concept: u64) -> f32 {
        u64::MAX as f32 / self.limit(concept) as f32
    }
}

pub fn take(training: Training<'_>, sample_limit: u64) -> Result<Census> {
    let (Training { corpus, space, .. }, none, sampled) = (training, Census::default(), AtomicU32::new(0));
    let start = || Ok((Entries::new(training, &none), Counter::new(space)?, Counter::new(space)?));
    let visit = |(entries, words, concepts): &mut (Entries<'_>, Counter<'_>, Counter<'_>),
                 citation: &mut StoredCitation<'_>| {
        entries.read(citation)?;
        let number = sampled.fetch_add(1, Ordering::Relaxed);
        for (at, token) in entries.passage.tokens().iter().enumerate() {
            words.note(token.key, || entries.lemma(at), number);
        }
        entries.certain().for_each(|(sense, _)| concepts.note(sense.key, || &[], number));
        words.spill_if_full().and(concepts.spill_if_full())
    };
    let counters = corpus.scan(|hash| hash <= sample_limit, start, visit)?.into_par_iter();
    let counted = counters.map(|(_, words, concepts)| Ok((words.finish()?, concepts.finish()?)));

    let (mut word_runs, mut concept_runs, all) = (Runs::default(), Runs::default(), corpus.survivors());
    for (words, concepts) in counted.collect::<Result<Vec<_>>>()? {
        word_runs.0.extend(words);
        concept_runs.0.extend(concepts);
    }
    let sampled = sampled.into_inner();
    // In a large corpus, a word of one citation is noise. In a small one it may be all there is.
    let least = training.min_documents.clamp(if sampled < 1000 { 1 } else { 2 }, u32::MAX.into()) as u32;
    let words = commonest(word_runs, Lexicon::LIMIT, least, space)?;
    let words = words.into_iter().map(|(Reverse(count), _, lemma)| (lemma, count)).collect();

    let least = (CITATIONS_A_CONCEPT * u64::from(sampled) / all.max(1)) as u32 + 1;
    let limits =
        commonest(concept_runs, COMMON_CONCEPTS, least.max(3), space)?.into_iter().map(|(count, key, _)| {
            let estimate = u64::from(count.0) * all / u64::from(sampled);
            (key, hash_limit(CITATIONS_A_CONCEPT, estimate))
        });
    Ok(Census { lexicon: Lexicon::new(WordCounts { citations: sampled, words }), limits: limits.collect() })
}

/// The count, key and name of the `limit` commonest keys that were counted at least `least` times.
fn commonest(
    runs: Runs,
    limit: usize,
    least: u32,
    space: &Workspace,
) -> Result<Vec<(Reverse<u32>, u64, String)>> {
    let (runs, mut best) = (runs.open(space)?, BinaryHeap::new());
    let (mut merge, mut open) = (runs.merge(0..=u64::MAX)?, (Reverse(0), 0, String::new()));
    let mut close = |counted: &mut (Reverse<u32>, u64, String)| {
        if counted.0.0 >= least && counted.2.len() <= LONGEST_WORD {
            best.push(counted.clone());
            if best.len() > limit {
                best.pop();
            }
        }
    };
    while let Some((key, mut value)) = merge.next_record()? {
        let Some(count) = take_number(&mut value) else { return Err(merge.malformed()) };
        if key != open.1 {
            close(&mut open);
            (open.0.0, open.1) = (0, key);
            open.2.replace_range(.., &text(value));
        }
        open.0.0 += count as u32;
    }
    close(&mut open);
    Ok(best.into_sorted_vec())
}

/// Counts citations by key, in a map that is emptied into sorted runs when it is full.
struct Counter<'a> {
    counts: HashMap<u64, Count>,
    names: Vec<u8>,
    capacity: usize,
    sorter: Sorter<'a>,
}

struct Count {
    citations: u32,
    last_citation: u32,
    name: std::ops::Range<u32>,
}

impl<'a> Counter<'a> {
    fn new(space: &'a Workspace) -> Result<Self> {
        let memory = space.memory_a_thread() / 8;
        let capacity = (memory / (4 * size_of::<(u64, Count)>())).min(200_000);
        Ok(Self { counts: HashMap::new(), names: Vec::new(), capacity, sorter: Sorter::new(space, memory)? })
    }

    #[inline]
    fn note<'n>(&mut self, key: u64, name: impl FnOnce() -> &'n [u8], citation: u32) {
        let count = self.counts.entry(key).or_insert_with(|| {
            let (start, name) = (self.names.len() as u32, name());
            self.names.extend_from_slice(&name[..name.len().min(LONGEST_WORD + 1)]);
            Count { citations: 1, last_citation: citation, name: start..self.names.len() as u32 }
        });
        count.citations += u32::from(std::mem::replace(&mut count.last_citation, citation) != citation);
    }

    fn spill_if_full(&mut self) -> Result<()> {
        if self.counts.len() > self.capacity { self.spill() } else { Ok(()) }
    }

    fn spill(&mut self) -> Result<()> {
        let mut value = Vec::new();
        for (key, Count { citations, name, .. }) in self.counts.drain() {
            value.clear();
            put_number(&mut value, citations.into());
            value.extend_from_slice(&self.names[name.start as usize..name.end as usize]);
            self.sorter.push(key, &value)?;
        }
        self.names.clear();
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<Run>> {
        self.spill()?;
        self.sorter.finish()
    }
}
