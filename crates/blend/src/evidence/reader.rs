//! Reading documents as [`Text`]s, and their spans as [`Term`]s.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;
use sensemill_core::{CandidatesId, Document, Result, Span, stable_hash};
use sensemill_vocabulary::spelling::singular_short_form;

use super::description::{Describer, sense_key};
use super::term::Term;
use super::text::{Text, TextTerm, Votes};
use crate::knowledge::Knowledge;
use crate::profile::passage::{term_key, term_words};

/// Reads one document after another, and remembers the words, terms and concepts that it met.
#[derive(Debug)]
pub struct Reader<'a> {
    knowledge: Knowledge<'a>,
    pub describer: Describer<'a>,
    votes: HashMap<u64, Arc<Votes>>,
    terms: HashMap<u64, Arc<Term<'a>>>,
    bytes: usize,
    memory: usize,
    /// For the document that was read last, a hash of each list of candidates, and each short form's number.
    lists: HashMap<CandidatesId, u64>,
    short_forms: HashMap<u64, usize>,
}

/// The words of a span that make its term.
#[inline]
pub fn words_of(document: &Document, span: &Span) -> Range<usize> {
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
            votes: HashMap::new(),
            terms: HashMap::new(),
            bytes: 0,
            memory,
            lists: HashMap::new(),
            short_forms: HashMap::new(),
        }
    }

    /// Gives the text one token for each of the document's words, and its terms.
    pub fn read(&mut self, document: &Document, text: &mut Text) -> Result<()> {
        self.lists.clear();
        self.short_forms.clear();
        for (at, defined) in document.short_forms().enumerate() {
            self.short_forms.entry(short_form_key(defined.short)).or_insert(at);
        }
        text.clear();
        for (sentence, number) in document.sentences().iter().zip(0..) {
            for word in &document.words()[sentence.words.clone()] {
                text.passage.push(self.describer.reader.token(document.spelling(word)), number);
            }
        }
        for span in document.spans() {
            let words = words_of(document, span);
            let key = term_key(&text.passage.tokens()[words.clone()]);
            if text.term(key).is_none() {
                text.push_term(TextTerm { key, words, votes: self.votes(key, document, span)? });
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
        self.make_room();
        let written = &document.text()[document.place(span)];
        let candidates = document.senses(span).map(|sense| self.describer.describe(sense, written));
        let tokens = &text.passage.tokens()[words_of(document, span)];
        let term = Term::new(written, tokens, candidates.collect::<Result<_>>()?, self.knowledge)?;
        self.bytes += term.bytes();
        Ok(self.terms.entry(identity).or_insert(Arc::new(term)).clone())
    }

    fn votes(&mut self, term: u64, document: &Document, span: &Span) -> Result<Arc<Votes>> {
        let key = term ^ self.list_key(document, span);
        if let Some(votes) = self.votes.get(&key) {
            return Ok(votes.clone());
        }
        self.make_room();
        let votes = Votes::new(term, document.senses(span), self.knowledge)?;
        self.bytes += votes.bytes();
        Ok(self.votes.entry(key).or_insert(Arc::new(votes)).clone())
    }

    #[inline]
    fn list_key(&mut self, document: &Document, span: &Span) -> u64 {
        let senses = document.senses(span);
        let is_short = senses.len() <= 2;
        let hash = || senses.fold(0u64, |key, sense| key.rotate_left(5).wrapping_mul(3) ^ sense_key(sense));
        if is_short { hash() } else { *self.lists.entry(span.candidates_id()).or_insert_with(hash) }
    }

    fn make_room(&mut self) {
        if self.bytes + self.describer.bytes > self.memory {
            self.describer.forget();
            self.votes.clear();
            self.terms.clear();
            self.bytes = 0;
        }
    }
}
