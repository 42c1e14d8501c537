//! Stored citations as tokens and spans. A citation is a list of dictionary entries, each a word with the
//! spans that start on it, so a word is normalised and a CUI hashed once a shard and not once a use.

use std::ops::Range;

use compact_str::CompactString;
use hashbrown::HashMap;
use sensemill_core::{Result, prefetch, prefetch_all, stable_hash};
use sensemill_corpus::StoredCitation;

use super::mention::Mentions;
use super::selection::Selection;
use super::training::Training;
use crate::profile::lexicon::Lexicon;
use crate::profile::passage::{Passage, Token, term_key, term_words};

/// A span of the citation that was read last.
#[derive(Clone, Debug)]
pub struct Span {
    first: u32,
    last: u32,
    /// Its [`term_key`].
    pub term: u64,
    pub is_unambiguous: bool,
    /// The numbers of its [senses](Entries::sense).
    pub senses: Range<u32>,
}

impl Span {
    #[inline]
    pub fn words(&self) -> Range<usize> {
        term_words(self.first as usize, self.last as usize)
    }
}

#[derive(Debug)]
pub struct Sense {
    /// The hash of its CUI.
    pub key: u64,
    /// What [`Selection::limit`] gave.
    pub limit: u64,
    /// The code of its first type, or else the number of types.
    pub first_type: u16,
    head: Range<u32>,
}

/// A term of the citation, by its first span, with one of its senses.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub span: u32,
    pub sense: u32,
}

struct Entry {
    token: Token,
    lemma: Range<u32>,
    spans: Range<u32>,
}

/// What is known of the entries of the segment that is being read.
#[derive(Default)]
struct Known {
    /// For each entry's number, its place in `entries` counted from 1.
    places: Vec<u32>,
    entries: Vec<Entry>,
    spans: Vec<Span>,
    senses: Vec<Sense>,
    bytes: Vec<u8>,
}

/// Reads one citation after another.
pub struct Entries<'a> {
    training: Training<'a>,
    lexicon: &'a Lexicon,
    selection: Option<&'a Selection>,
    known: Known,
    numbers: Vec<(u32, u32)>,
    lemma: String,
    pub passage: Passage,
    pub spans: Vec<Span>,
    /// What [`find_names`](Self::find_names) found.
    pub names: Vec<Name>,
    terms: HashMap<u64, u32>,
    names_by_concept: HashMap<u64, u32>,
}

fn wide(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Known {
    fn size(&self) -> usize {
        let Self { entries, spans, senses, bytes, .. } = self;
        size_of_val(&entries[..]) + size_of_val(&spans[..]) + size_of_val(&senses[..]) + bytes.len()
    }

    fn clear(&mut self) {
        self.places.clear();
        self.entries.clear();
        self.spans.clear();
        self.senses.clear();
        self.bytes.clear();
    }

    fn add_bytes(&mut self, add: impl FnOnce(&mut Vec<u8>)) -> Range<u32> {
        let start = self.bytes.len() as u32;
        add(&mut self.bytes);
        start..self.bytes.len() as u32
    }

    /// Readies these entries and their spans, one pointer at a time.
    fn prefetch(&self, numbers: impl Iterator<Item = u32> + Clone) {
        let entries = numbers.filter_map(|number| self.get(number));
        entries.clone().for_each(prefetch);
        entries.filter_map(|entry| self.spans.get(entry.spans.start as usize)).for_each(prefetch);
    }

    #[inline]
    fn get(&self, number: u32) -> Option<&Entry> {
        self.entries.get(self.places.get(number as usize)?.wrapping_sub(1) as usize)
    }
}

impl<'a> Entries<'a> {
    pub fn new(training: Training<'a>, lexicon: &'a Lexicon, selection: Option<&'a Selection>) -> Self {
        Self {
            training,
            lexicon,
            selection,
            known: Known::default(),
            numbers: Vec::new(),
            lemma: String::new(),
            passage: Passage::default(),
            spans: Vec::new(),
            names: Vec::new(),
            terms: HashMap::new(),
            names_by_concept: HashMap::new(),
        }
    }

    /// Passes over a citation. Every citation of a scan must be given to this or to [`read`](Self::read).
    pub fn skip(&mut self, citation: &StoredCitation<'_>) {
        if citation.has_new_entries || self.known.size() > self.training.space.memory_a_thread() / 8 {
            self.known.clear();
        }
    }

    pub fn read(&mut self, citation: &mut StoredCitation<'_>) -> Result<()> {
        self.skip(citation);
        citation.entries(&mut self.numbers)?;
        self.known.prefetch(self.numbers.iter().map(|&(_, number)| number));
        self.passage.clear();
        self.spans.clear();
        let words = self.numbers.len() as u32;
        for first in 0..words {
            let (sentence, number) = self.numbers[first as usize];
            let entry = match self.known.get(number) {
                Some(entry) => entry,
                None => {
                    self.learn(citation, number)?;
                    &self.known.entries[self.known.entries.len() - 1]
                }
            };
            self.passage.push(entry.token, sentence);
            for span in &self.known.spans[wide(&entry.spans)] {
                let last = first.saturating_add(span.last).min(words - 1);
                self.spans.push(Span { first, last, ..span.clone() });
            }
        }
        for span in &mut self.spans {
            span.term = term_key(&self.passage.tokens()[span.words()]);
            prefetch_all(&self.known.senses[wide(&span.senses)]);
        }
        Ok(())
    }

    fn learn(&mut self, citation: &mut StoredCitation<'_>, number: u32) -> Result<()> {
        let (word, document) = citation.entry(number)?;
        let token = self.token(word);
        let Self { training, selection, known, lemma, .. } = self;
        let first_span = known.spans.len() as u32;
        for span in document.spans() {
            let first_sense = known.senses.len() as u32;
            for sense in document.senses(span) {
                let types = sense.types.iter().filter_map(|&one| training.type_codes.encode(one));
                let first_type = types.clone().next().unwrap_or(training.type_codes.types().len()) as u16;
                let head = known.add_bytes(|bytes| Mentions::write_head(bytes, sense.cui, types));
                let key = stable_hash(sense.cui.as_bytes());
                let limit = selection.map_or(u64::MAX, |selection| selection.limit(key));
                known.senses.push(Sense { key, limit, first_type, head });
            }
            known.spans.push(Span {
                first: 0,
                last: document.words_of(span).last().copied().unwrap_or(0),
                term: 0,
                is_unambiguous: span.is_unambiguous,
                senses: first_sense..known.senses.len() as u32,
            });
        }
        let lemma = known.add_bytes(|bytes| bytes.extend_from_slice(lemma.as_bytes()));
        known.entries.push(Entry { token, lemma, spans: first_span..known.spans.len() as u32 });
        known.places.resize(known.places.len().max(number as usize + 1), 0);
        known.places[number as usize] = known.entries.len() as u32;
        Ok(())
    }

    /// The token and lemma of each word of a short or long form.
    pub fn read_form(&mut self, form: &str) -> Vec<(Token, CompactString)> {
        sensemill_core::words(form)
            .map(|word| (self.token(&form[word]), self.lemma.as_str().into()))
            .collect()
    }

    fn token(&mut self, spelling: &str) -> Token {
        Token::new(spelling, self.lexicon, self.training.normaliser, &mut self.lemma)
    }

    /// Lists each distinct term with each of its senses, and counts the terms that can mean each concept.
    pub fn find_names(&mut self) {
        self.names.clear();
        self.terms.clear();
        self.names_by_concept.clear();
        for (span, number) in self.spans.iter().zip(0..) {
            if self.terms.try_insert(span.term, number).is_ok() {
                for sense in span.senses.clone() {
                    self.names.push(Name { span: number, sense });
                    *self.names_by_concept.entry(self.known.senses[sense as usize].key).or_default() += 1;
                }
            }
        }
    }

    /// How many of the terms that [`find_names`](Self::find_names) found can mean a concept.
    #[inline]
    pub fn names_for(&self, concept: u64) -> u32 {
        self.names_by_concept.get(&concept).copied().unwrap_or(0)
    }

    /// The first span of a term that [`find_names`](Self::find_names) found.
    pub fn span_of(&self, term: u64) -> Option<&Span> {
        self.terms.get(&term).map(|&number| &self.spans[number as usize])
    }

    /// The lemma of the word at this place in the passage.
    pub fn lemma(&self, word: usize) -> &[u8] {
        self.known.get(self.numbers[word].1).map_or(&[], |entry| &self.known.bytes[wide(&entry.lemma)])
    }

    #[inline]
    pub fn sense(&self, number: u32) -> &Sense {
        &self.known.senses[number as usize]
    }

    /// What [`Mentions::write_head`] wrote for a sense.
    pub fn head(&self, sense: &Sense) -> &[u8] {
        &self.known.bytes[wide(&sense.head)]
    }

    pub fn cui(&self, sense: &Sense) -> &[u8] {
        Mentions::cui_of(self.head(sense))
    }
}
