//! Counting the citations of a sample that hold each word, and each name of each concept.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU32, Ordering};

use compact_str::CompactString;
use hashbrown::HashMap;
use rayon::prelude::*;
use sensemill_core::{Result, ShortForm, stable_hash};
use sensemill_corpus::StoredCitation;
use sensemill_disk::Runs;
use sensemill_disk::bytes::text;

use super::entries::Entries;
use super::name::NameText;
use super::tally::{Holder, Item, Least, Tally, for_each_group};
use super::training::Training;
use crate::profile::lexicon::Lexicon;
use crate::profile::passage::{NUMBER, Token, term_key};

/// Anything longer is a sequence or an accident.
const LONGEST_WORD: usize = 48;
/// How many of the short forms that are defined as something unknown are remembered.
const UNKNOWN_SHORT_FORMS: usize = 100_000;

/// What the sample tells about the whole corpus.
pub struct Census {
    /// How many citations the sample has.
    pub citations: u32,
    pub lexicon: Lexicon,
    /// For each short form's term key, how many citations define it as something that is no concept.
    pub defined_otherwise: HashMap<u64, u32>,
    /// The counts of each name, grouped by the hash of its concept's CUI.
    pub names: Runs,
    /// A word or name in fewer citations than this is noise.
    pub least: u32,
}

pub fn take(training: Training<'_>) -> Result<Census> {
    let sampled = AtomicU32::new(0);
    let no_lexicon = Lexicon::new(std::iter::empty(), 0);
    let counters = training.corpus.scan(
        training.sample(training.caps.sample),
        || Counter::new(training, &no_lexicon),
        |counter, citation| counter.add(citation, sampled.fetch_add(1, Ordering::Relaxed)),
    )?;
    let finish = |counter: Counter<'_>| {
        Ok([counter.words.finish()?, counter.short_forms.finish()?, counter.names.finish()?])
    };
    let mut all: [Runs; 3] = Default::default();
    for runs in counters.into_par_iter().map(finish).collect::<Result<Vec<_>>>()? {
        all.iter_mut().zip(runs).for_each(|(all, runs)| all.0.extend(runs));
    }
    let [words, short_forms, names] = all;
    let citations = sampled.into_inner();
    // In a small corpus, a word of one citation may be all there is.
    let least = if citations < 1000 { 1 } else { 2 };
    let words = commonest(words, training.caps.words as usize, least, training)?;
    let lexicon = Lexicon::new(words.iter().map(|word| (word.text.as_str(), word.citations.0)), citations);
    drop(words);
    let short_forms = commonest(short_forms, UNKNOWN_SHORT_FORMS, 1, training)?;
    let defined_otherwise = short_forms.iter().map(|form| (form.key, form.citations.0)).collect();
    Ok(Census { citations, lexicon, defined_otherwise, names, least })
}

/// These sort from the commonest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Counted {
    citations: Reverse<u32>,
    key: u64,
    text: CompactString,
}

/// The `limit` commonest keys that are in at least `least` citations.
fn commonest(runs: Runs, limit: usize, least: u32, training: Training<'_>) -> Result<Vec<Counted>> {
    let runs = runs.open(training.space)?;
    let mut best = Least::new(limit);
    for_each_group(runs.merge(0..=u64::MAX)?, training.min_documents, |key, sums| {
        for sum in sums {
            let is_common = sum.counts.citations >= least && sum.owners.count() >= training.min_documents;
            if is_common && sum.text.len() <= LONGEST_WORD {
                best.offer(Counted {
                    citations: Reverse(sum.counts.citations),
                    key,
                    text: text(&sum.text).into(),
                });
            }
        }
        Ok(())
    })?;
    Ok(best.into_sorted())
}

struct Counter<'a> {
    training: Training<'a>,
    entries: Entries<'a>,
    words: Tally<'a>,
    short_forms: Tally<'a>,
    names: Tally<'a>,
}

impl<'a> Counter<'a> {
    fn new(training: Training<'a>, lexicon: &'a Lexicon) -> Result<Self> {
        let space = training.space;
        let memory = space.memory_a_thread();
        Ok(Self {
            training,
            entries: Entries::new(training, lexicon, None),
            words: Tally::new(space, memory / 6)?,
            short_forms: Tally::new(space, memory / 32)?,
            names: Tally::new(space, memory / 6)?,
        })
    }

    fn add(&mut self, citation: &mut StoredCitation<'_>, number: u32) -> Result<()> {
        self.entries.read(citation)?;
        let holder = Holder { number, owner: self.training.owner_of(citation) };
        self.count_words(holder);
        self.count_names(holder);
        for form in citation.short_forms() {
            self.count_definition(form, holder);
        }
        self.words.spill_if_full()?;
        self.short_forms.spill_if_full()?;
        self.names.spill_if_full()
    }

    fn count_words(&mut self, holder: Holder) {
        let number = stable_hash(NUMBER.as_bytes());
        let item_of =
            |token: &Token| Item { key: if token.is_number { number } else { token.key }, ..Item::default() };
        let tokens = self.entries.passage.tokens();
        tokens.iter().for_each(|token| self.words.prefetch(item_of(token), holder));
        for (at, token) in tokens.iter().enumerate() {
            self.words.note(item_of(token), holder, |out| {
                let lemma = if token.is_number { NUMBER.as_bytes() } else { self.entries.lemma(at) };
                out.extend(lemma.iter().take(LONGEST_WORD + 1));
            });
        }
    }

    fn count_names(&mut self, holder: Holder) {
        self.entries.find_names();
        let entries = &self.entries;
        let parts = entries.names.iter().map(|name| {
            let span = &entries.spans[name.span as usize];
            let sense = entries.sense(name.sense);
            let variant = sense.first_type.into();
            let item = Item {
                key: sense.key,
                part: span.term,
                variant,
                is_certain: span.is_unambiguous,
                ..Item::default()
            };
            (span, sense, item)
        });
        parts.clone().for_each(|(.., item)| self.names.prefetch(item, holder));
        for (span, sense, item) in parts {
            let item = Item { is_corroborated: entries.names_for(sense.key) > 1, ..item };
            self.names.note(item, holder, |out| {
                let words = span.words().map(|at| (entries.passage.tokens()[at], entries.lemma(at)));
                NameText::write(out, entries.cui(sense), sense.first_type, words);
            });
        }
    }

    /// A defined short form has no span if its long form is no concept, or if MetaMap put the long form in its
    /// place. The second is a name of the long form's concept all the same.
    fn count_definition(&mut self, form: ShortForm<'_>, holder: Holder) {
        let key_of =
            |words: &[(Token, CompactString)]| term_key(&words.iter().map(|word| word.0).collect::<Vec<_>>());
        let short = self.entries.read_form(form.short);
        let term = key_of(&short);
        if short.is_empty() || self.entries.span_of(term).is_some() {
            return;
        }
        let long = key_of(&self.entries.read_form(form.long));
        let Some(span) = self.entries.span_of(long) else {
            return self.short_forms.note(Item { key: term, ..Item::default() }, holder, |_| {});
        };
        for sense in span.senses.clone().map(|number| self.entries.sense(number)) {
            let variant = sense.first_type.into();
            let item = Item { key: sense.key, part: term, variant, is_corroborated: true, is_certain: false };
            self.names.note(item, holder, |out| {
                let words = short.iter().map(|(token, lemma)| (*token, lemma.as_bytes()));
                NameText::write(out, self.entries.cui(sense), sense.first_type, words);
            });
        }
    }
}
