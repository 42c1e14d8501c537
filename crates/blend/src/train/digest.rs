//! The one scan of the whole corpus: each citation leaves a bag, and a record for each concept in it.

use std::sync::atomic::{AtomicUsize, Ordering};

use hashbrown::HashSet;
use rayon::prelude::*;
use sensemill_core::Result;
use sensemill_corpus::StoredCitation;
use sensemill_disk::{Runs, Sorter};

use super::bags::{BagWriter, Bags};
use super::entries::{Entries, Span};
use super::headings::Headings;
use super::mention::{Mention, Mentions};
use super::selection::Selection;
use super::tally::{Holder, Item, Tally};
use super::training::Training;
use crate::profile::lexicon::Lexicon;
use crate::profile::passage::{Passage, count_content};
use crate::profile::sparse::{Entry, Sums};

/// About this many citations give the topics.
const TOPIC_SAMPLE: u64 = 128_000;
const WORDS_A_BAG: usize = 256;
/// One citation that keeps repeating a concept must not speak for all.
const MENTIONS_A_CITATION: usize = 8;
/// A term with more candidates is not resolved by one of them being named.
const MOST_CANDIDATES: usize = 64;

pub struct Digest {
    pub bags: Bags,
    /// The [`Mentions`], keyed by the hash of their CUI.
    pub mentions: Runs,
    /// A [`Tally`] of the terms that indexing settles, by term and concept.
    pub settled: Runs,
}

pub fn digest(training: Training<'_>, lexicon: &Lexicon, selection: &Selection) -> Result<Digest> {
    let space = training.space;
    let files = AtomicUsize::new(0);
    let start = || {
        Ok(Digester {
            lexicon,
            selection,
            entries: Entries::new(training, lexicon, Some(selection)),
            bags: BagWriter::new(files.fetch_add(1, Ordering::Relaxed), space)?,
            sorter: Sorter::new(space, (space.memory_a_thread() / 4).min(32 << 20))?,
            headings: Headings::new(training.vocabulary),
            settled: Tally::new(space, space.memory_a_thread() / 16)?,
            number: 0,
            counts: Sums::new(lexicon.size()),
            bag: Vec::new(),
            named: HashSet::new(),
            found: Vec::new(),
            record: Vec::new(),
        })
    };
    let is_sampled = training.sample(TOPIC_SAMPLE.min(training.caps.sample));
    let visit = |digester: &mut Digester<'_>, citation: &mut StoredCitation<'_>| {
        digester.entries.read(citation)?;
        if training.uses_indexing {
            digester.count_settled(citation, training.owner_of(citation))?;
        }
        digester.add(citation.hash, is_sampled(citation.hash), training.owner_of(citation))
    };
    let digesters = training.corpus.scan(|hash| hash >= training.held_out_limit, start, visit)?;
    let finish =
        |digester: Digester<'_>| Ok((digester.bags, (digester.sorter.finish()?, digester.settled.finish()?)));
    let finished = digesters.into_par_iter().map(finish).collect::<Result<Vec<_>>>()?;
    let (writers, (mentions, settled)): (Vec<_>, (Vec<_>, Vec<_>)) = finished.into_iter().unzip();
    Ok(Digest {
        bags: Bags::new(writers)?,
        mentions: Runs(mentions.concat()),
        settled: Runs(settled.concat()),
    })
}

/// A span that is known to mean a concept. These sort by concept, and then in reading order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Found {
    concept: u64,
    span: u32,
    sense: u32,
}

struct Digester<'a> {
    lexicon: &'a Lexicon,
    selection: &'a Selection,
    entries: Entries<'a>,
    bags: BagWriter,
    sorter: Sorter<'a>,
    headings: Headings<'a>,
    settled: Tally<'a>,
    /// Of the citation, among those that this thread has read.
    number: u32,
    counts: Sums,
    bag: Vec<Entry>,
    named: HashSet<u64>,
    found: Vec<Found>,
    record: Vec<u8>,
}

impl Digester<'_> {
    fn count_settled(&mut self, citation: &StoredCitation<'_>, owner: Option<u64>) -> Result<()> {
        self.headings.find(&self.entries, citation)?;
        self.number = self.number.wrapping_add(1);
        for name in &self.headings.settled {
            let key = self.entries.spans[name.span as usize].term;
            let item = Item { key, part: self.entries.sense(name.sense).key, ..Item::default() };
            self.settled.note(item, Holder { number: self.number, owner }, |_| {});
        }
        self.settled.spill_if_full()
    }

    fn add(&mut self, hash: u64, is_sampled: bool, owner: Option<u64>) -> Result<()> {
        // Rotated, so that the choice is independent of the samples and of what is held out.
        self.find_concepts(hash.rotate_left(32));
        if self.found.is_empty() && !is_sampled {
            return Ok(());
        }
        let entries = &self.entries;
        count_content(entries.passage.tokens(), &mut self.counts);
        self.lexicon.take_bag(&mut self.counts, WORDS_A_BAG, &mut self.bag);
        let place = self.bags.push(&self.bag, is_sampled.then_some(hash))?;

        self.found.sort_unstable();
        for uses in self.found.chunk_by(|a, b| a.concept == b.concept) {
            Mentions::start(&mut self.record, entries.head(entries.sense(uses[0].sense)), place, owner);
            for found in uses.iter().take(MENTIONS_A_CITATION) {
                mention(&entries.passage, &entries.spans[found.span as usize]).write(&mut self.record);
            }
            self.sorter.push(uses[0].concept, &self.record)?;
        }
        Ok(())
    }

    /// Finds the unambiguous spans of the concepts that learn from this citation, and the ambiguous spans
    /// that they resolve: "HD" beside "Huntington disease" teaches how that sense of "HD" is used.
    fn find_concepts(&mut self, draw: u64) {
        self.found.clear();
        self.named.clear();
        let mut has_names = false;
        for number in 0..self.entries.spans.len() {
            let span = &self.entries.spans[number];
            let Some(sense) = span.senses.clone().next().filter(|_| span.is_unambiguous) else { continue };
            let concept = self.entries.sense(sense).key;
            // A name that seldom means its concept teaches only where the citation bears it out.
            if self.selection.is_false(span.term, concept) {
                if !std::mem::replace(&mut has_names, true) {
                    self.entries.find_names();
                }
                if self.entries.names_for(concept) < 2 {
                    continue;
                }
            }
            self.named.insert(concept);
            if draw <= self.entries.sense(sense).limit {
                self.found.push(Found { concept, span: number as u32, sense });
            }
        }
        let entries = &self.entries;
        for (span, number) in entries.spans.iter().zip(0..) {
            let is_chosen = |sense: u32| draw <= entries.sense(sense).limit;
            if span.is_unambiguous
                || span.senses.len() > MOST_CANDIDATES
                || !span.senses.clone().any(is_chosen)
            {
                continue;
            }
            let mut named =
                span.senses.clone().filter(|&sense| self.named.contains(&entries.sense(sense).key));
            if let (Some(sense), None) = (named.next(), named.next())
                && is_chosen(sense)
            {
                self.found.push(Found { concept: entries.sense(sense).key, span: number, sense });
            }
        }
    }
}

fn mention(passage: &Passage, span: &Span) -> Mention {
    let words = span.words();
    Mention {
        is_resolved: !span.is_unambiguous,
        last_word: passage.tokens()[words.end - 1].id,
        context: passage.context(words),
    }
}
