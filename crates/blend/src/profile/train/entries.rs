//! Stored citations as tokens and spans. A citation is a list of dictionary entries, each a word with the
//! spans that start on it, so a word is normalised and a CUI hashed once a shard and not once a use.

use std::ops::Range;

use sensemill_core::{Result, stable_hash};
use sensemill_corpus::StoredCitation;

use super::Training;
use super::census::Census;
use super::mention::Mentions;
use crate::profile::{Passage, Token};

/// A span of the citation that was read last.
#[derive(Clone, Debug)]
pub struct Span {
    pub first: u32,
    pub last: u32,
    pub is_unambiguous: bool,
    senses: Range<u32>,
}

#[derive(Debug)]
pub struct Sense {
    /// The hash of its CUI.
    pub key: u64,
    /// What [`Census::limit`] gave.
    pub limit: u64,
    head: Range<u32>,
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
    census: &'a Census,
    known: Known,
    numbers: Vec<(u32, u32)>,
    lemma: String,
    pub passage: Passage,
    pub spans: Vec<Span>,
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

    #[inline]
    fn get(&self, number: u32) -> Option<&Entry> {
        self.entries.get(self.places.get(number as usize)?.wrapping_sub(1) as usize)
    }
}

impl<'a> Entries<'a> {
    pub fn new(training: Training<'a>, census: &'a Census) -> Self {
        let (known, numbers, lemma, passage, spans) = Default::default();
        Self { training, census, known, numbers, lemma, passage, spans }
    }

    /// Must be given every citation of a scan.
    pub fn read(&mut self, citation: &mut StoredCitation<'_>) -> Result<()> {
        if citation.has_new_entries || self.known.size() > self.training.space.memory_a_thread() / 8 {
            self.known.clear();
        }
        citation.entries(&mut self.numbers)?;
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
                self.spans.push(Span {
                    first,
                    last: first.saturating_add(span.last).min(words - 1),
                    ..span.clone()
                });
            }
        }
        Ok(())
    }

    fn learn(&mut self, citation: &mut StoredCitation<'_>, number: u32) -> Result<()> {
        let (Self { training, census, known, lemma, .. }, (word, document)) = (self, citation.entry(number)?);
        let (token, first_span) =
            (Token::new(word, &census.lexicon, training.normaliser, lemma), known.spans.len());
        for span in document.spans() {
            let first_sense = known.senses.len() as u32;
            for sense in document.senses(span) {
                let types = sense.types.iter().filter_map(|&one| training.type_codes.encode(one));
                let head = known.add_bytes(|bytes| Mentions::write_head(bytes, sense.cui, types));
                let key = stable_hash(sense.cui.as_bytes());
                known.senses.push(Sense { key, limit: census.limit(key), head });
            }
            let (last, senses) = (document.words_of(span).last(), first_sense..known.senses.len() as u32);
            known.spans.push(Span {
                first: 0,
                last: *last.unwrap_or(&0),
                is_unambiguous: span.is_unambiguous,
                senses,
            });
        }
        let lemma = known.add_bytes(|bytes| bytes.extend_from_slice(lemma.as_bytes()));
        known.entries.push(Entry { token, lemma, spans: first_span as u32..known.spans.len() as u32 });
        known.places.resize(known.places.len().max(number as usize + 1), 0);
        known.places[number as usize] = known.entries.len() as u32;
        Ok(())
    }

    /// The lemma of the word at this place in the passage.
    pub fn lemma(&self, word: usize) -> &[u8] {
        self.known.get(self.numbers[word].1).map_or(&[], |entry| &self.known.bytes[wide(&entry.lemma)])
    }

    #[inline]
    pub fn senses(&self, span: &Span) -> &[Sense] {
        &self.known.senses[wide(&span.senses)]
    }

    /// The one sense of each unambiguous span, and the span's place.
    pub fn certain(&self) -> impl Iterator<Item = (&Sense, u32)> {
        let spans = self.spans.iter().zip(0..).filter(|(span, _)| span.is_unambiguous);
        spans.filter_map(|(span, at)| Some((self.senses(span).first()?, at)))
    }

    /// What [`Mentions::write_head`] wrote for a sense.
    pub fn head(&self, sense: &Sense) -> &[u8] {
        &self.known.bytes[wide(&sense.head)]
    }
}
