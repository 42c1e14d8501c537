//! Counting the citations of a sample that hold each word and each concept.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicU32, Ordering};

use hashbrown::HashMap;
use sensemill_core::{Result, stable_hash};
use sensemill_disk::bytes::{put_number, take_number, text};
use sensemill_disk::{Run, Runs, Sorter, Workspace};

use super::per_thread::PerThread;
use super::{Training, hash_limit};
use crate::Lexicon;
use crate::lexicon::WordCounts;
use crate::passage::read_word;

/// A profile gains nothing from more citations than this.
const CITATIONS_A_CONCEPT: u64 = 192;
/// Concepts that are too rare to be among this many are learnt from all of their citations.
const COMMON_CONCEPTS: usize = 50_000;
/// Anything longer is a sequence or an accident.
const LONGEST_WORD: usize = 48;

/// What the sample tells about the whole corpus.
pub struct Census {
    pub lexicon: Lexicon,
    /// For each common concept, by the hash of its CUI, the citation hash up to which it is learnt.
    limits: HashMap<u64, u64>,
}

impl Census {
    /// Whether a concept learns from the citation with this hash.
    pub fn is_chosen(&self, concept: u64, citation: u64) -> bool {
        // Rotated, so that the choice is independent of the sample and of what is held out.
        self.limits.get(&concept).is_none_or(|&limit| citation.rotate_left(32) <= limit)
    }

    /// How many of a concept's citations each chosen one stands for.
    pub fn thinning(&self, concept: u64) -> f32 {
        self.limits.get(&concept).map_or(1.0, |&limit| u64::MAX as f32 / limit as f32)
    }
}

pub fn take(training: Training<'_>, sample_limit: u64) -> Result<Census> {
    let Training { citations, normaliser, space, .. } = training;
    let counters = PerThread::new(|_| Ok((Counter::new(space)?, Counter::new(space)?, String::new())))?;
    let sampled = AtomicU32::new(0);
    citations.scan(sample_limit, &|_, document| {
        let (words, concepts, lemma) = &mut *counters.get();
        let citation = sampled.fetch_add(1, Ordering::Relaxed);
        for word in document.words() {
            read_word(document.spelling(word), normaliser, lemma);
            if lemma.len() <= LONGEST_WORD {
                words.note(stable_hash(lemma.as_bytes()), lemma, citation);
            }
        }
        for span in document.spans().iter().filter(|span| span.is_unambiguous) {
            document
                .senses(span)
                .for_each(|sense| concepts.note(stable_hash(sense.cui.as_bytes()), "", citation));
        }
        words.spill_if_full().and(concepts.spill_if_full())
    })?;

    let (mut word_runs, mut concept_runs) = (Runs::default(), Runs::default());
    for (words, concepts, _) in counters.into_values() {
        word_runs.0.extend(words.finish()?);
        concept_runs.0.extend(concepts.finish()?);
    }
    let sampled = sampled.into_inner();
    // In a large corpus, a word of one citation is noise. In a small one it may be all there is.
    let least = training.min_documents.clamp(if sampled < 1000 { 1 } else { 2 }, u32::MAX.into()) as u32;
    let words = commonest(word_runs, Lexicon::LIMIT, least, space)?;
    let words = words.into_iter().map(|(Reverse(count), _, lemma)| (lemma, count)).collect();

    let least = (CITATIONS_A_CONCEPT * u64::from(sampled) / citations.count().max(1)) as u32 + 1;
    let limits =
        commonest(concept_runs, COMMON_CONCEPTS, least.max(8), space)?.into_iter().map(|(count, key, _)| {
            let estimate = u64::from(count.0) * citations.count() / u64::from(sampled);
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
        if counted.0.0 >= least {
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
    names: String,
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
        Ok(Self {
            counts: HashMap::new(),
            names: String::new(),
            capacity,
            sorter: Sorter::new(space, memory)?,
        })
    }

    #[inline]
    fn note(&mut self, key: u64, name: &str, citation: u32) {
        let count = self.counts.entry(key).or_insert_with(|| {
            let start = self.names.len() as u32;
            self.names.push_str(name);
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
            value.extend_from_slice(&self.names.as_bytes()[name.start as usize..name.end as usize]);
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
