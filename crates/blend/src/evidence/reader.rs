//! Reading documents as [`Text`]s, and their spans as [`Term`]s.

use std::range::Range;
use std::sync::Arc;

use hashbrown::hash_map::{Entry, HashMap};
use sensemill_core::{CandidatesId, Document, Memo, Result, Span, prefetch, stable_hash};
use sensemill_vocabulary::spelling::singular_short_form;

use super::description::{Describer, sense_key};
use super::term::Term;
use super::text::Text;
use super::votes::{Vote, push_votes};
use crate::knowledge::Knowledge;
use crate::profile::passage::{Token, term_key, term_words};

/// What an entry takes in a hash table that has just doubled.
const BYTES_A_SLOT: usize = 40;

/// Reads one document after another, and remembers the words, terms and concepts that it met.
#[derive(Debug)]
pub struct Reader<'a> {
    knowledge: Knowledge<'a>,
    pub describer: Describer<'a>,
    tokens: Memo<Token>,
    /// The votes of every term end to end, and where each term's are, by its hash and by its number.
    votes: Vec<Vote>,
    votes_by_key: HashMap<u64, Range<u32>>,
    known_spans: Memo<KnownSpan>,
    terms: HashMap<u64, Arc<Term<'a>>>,
    term_bytes: usize,
    memory: usize,
    /// For the document that was read last, a hash of each list of candidates, and each short form's number.
    lists: HashMap<CandidatesId, u64>,
    short_forms: HashMap<u64, usize>,
}

/// What holds for every span with the same words and candidates.
#[derive(Clone, Copy, Debug, Default)]
struct KnownSpan {
    list_key: u64,
    votes: Range<u32>,
}

/// The words of a span that make its term.
#[inline]
pub fn words_of(document: &Document, span: &Span) -> std::ops::Range<usize> {
    let words = document.words_of(span);
    term_words(words[0] as usize, words[words.len() - 1] as usize)
}

fn short_form_key(spelling: &str) -> u64 {
    stable_hash(singular_short_form(spelling).to_lowercase().as_bytes())
}

impl<'a> Reader<'a> {
    /// A reader that remembers terms and concepts in this much memory. The amount changes only its speed.
    pub fn new(knowledge: Knowledge<'a>, memory: usize) -> Self {
        Self {
            knowledge,
            describer: Describer::new(knowledge),
            tokens: Memo::within(memory / 16),
            votes: Vec::new(),
            votes_by_key: HashMap::new(),
            known_spans: Memo::within(memory / 16),
            terms: HashMap::new(),
            term_bytes: 0,
            memory,
            lists: HashMap::new(),
            short_forms: HashMap::new(),
        }
    }

    /// Gives the text one token for each of the document's words, and its terms.
    pub fn read(&mut self, document: &Document, text: &mut Text) -> Result<()> {
        self.tokens.prefetch(document.word_numbers());
        self.trim_votes();
        self.lists.clear();
        self.short_forms.clear();
        for (at, defined) in document.short_forms().enumerate() {
            self.short_forms.entry(short_form_key(defined.short)).or_insert(at);
        }
        self.known_spans.prefetch(document.span_numbers());
        text.clear();
        for (sentence, number) in document.sentences().iter().zip(0..) {
            for word in &document.words()[sentence.words.clone()] {
                let read = || self.describer.reader.token(document.spelling(word));
                text.passage.push(self.tokens.get_or(document.number_of(word), read), number);
            }
        }
        let known = document.span_numbers().filter_map(|number| self.known_spans.get(number));
        known.filter_map(|span| self.votes.get(span.votes.start as usize)).for_each(prefetch);
        for span in document.spans() {
            let words = words_of(document, span);
            let key = term_key(&text.passage.tokens()[words.clone()]);
            if text.term(key).is_none() {
                let votes = self.votes_of(key, document, span)?;
                text.push_term(key, words, &self.votes[votes.start as usize..votes.end as usize]);
            }
        }
        Ok(())
    }

    /// The long form that the document gives for a term as written.
    pub fn long_form<'d>(&self, document: &'d Document, written: &str) -> Option<&'d str> {
        if self.short_forms.is_empty() {
            return None;
        }
        Some(document.short_forms().nth(*self.short_forms.get(&short_form_key(written))?)?.long)
    }

    /// Tells apart spans of the document that differ in their spelling or their candidates.
    pub fn identity(&mut self, document: &Document, text: &Text, span: &Span) -> u64 {
        let written = stable_hash(document.text()[document.place(span)].as_bytes());
        let words = term_key(&text.passage.tokens()[words_of(document, span)]);
        self.list_key(document, span) ^ written.rotate_left(1) ^ words
    }

    /// The term with this [`identity`](Self::identity), if it is remembered.
    #[inline]
    pub fn known_term(&self, identity: u64) -> Option<&Arc<Term<'a>>> {
        self.terms.get(&identity)
    }

    /// A span's term and candidates, given its [`identity`](Self::identity).
    pub fn term(
        &mut self,
        document: &Document,
        text: &Text,
        span: &Span,
        identity: u64,
    ) -> Result<Arc<Term<'a>>> {
        if let Some(term) = self.terms.get(&identity) {
            return Ok(term.clone());
        }
        self.trim_terms();
        let written = &document.text()[document.place(span)];
        let candidates = document.senses(span).map(|sense| self.describer.describe(sense, written));
        let tokens = &text.passage.tokens()[words_of(document, span)];
        let term = Term::new(written, tokens, candidates.collect::<Result<_>>()?, self.knowledge)?;
        self.term_bytes += term.bytes();
        Ok(self.terms.entry(identity).or_insert(Arc::new(term)).clone())
    }

    #[inline]
    fn votes_of(&mut self, term: u64, document: &Document, span: &Span) -> Result<Range<u32>> {
        let number = document.number_of_span(span);
        if let Some(known) = number.and_then(|number| self.known_spans.get(number)) {
            return Ok(known.votes);
        }
        let list_key = self.list_key(document, span);
        let votes = match self.votes_by_key.entry(term ^ list_key) {
            Entry::Occupied(held) => *held.get(),
            Entry::Vacant(free) => {
                let start = self.votes.len() as u32;
                push_votes(term, document.senses(span), self.knowledge, &mut self.votes)?;
                *free.insert((start..self.votes.len() as u32).into())
            }
        };
        if let Some(number) = number {
            self.known_spans.insert(number, KnownSpan { list_key, votes });
        }
        Ok(votes)
    }

    #[inline]
    fn list_key(&mut self, document: &Document, span: &Span) -> u64 {
        if let Some(known) = document.number_of_span(span).and_then(|number| self.known_spans.get(number)) {
            return known.list_key;
        }
        let senses = document.senses(span);
        let is_short = senses.len() <= 2;
        let hash = || senses.fold(0u64, |key, sense| key.rotate_left(5).wrapping_mul(3) ^ sense_key(sense));
        if is_short { hash() } else { *self.lists.entry(span.candidates_id()).or_insert_with(hash) }
    }

    fn trim_votes(&mut self) {
        if size_of_val(&self.votes[..]) + self.votes_by_key.len() * BYTES_A_SLOT > self.memory / 4 {
            self.votes.clear();
            self.votes_by_key.clear();
            self.known_spans.clear();
        }
    }

    fn trim_terms(&mut self) {
        if self.term_bytes + self.describer.bytes > self.memory / 4 * 3 {
            self.describer.forget();
            self.terms.clear();
            self.term_bytes = 0;
        }
    }
}
