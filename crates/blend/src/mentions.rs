//! What a whole document says outright: the concepts that it names, and the short forms that it defines.

use crate::profile::Passage;
use hashbrown::HashMap;
use sensemill_core::{Document, stable_hash};
use sensemill_vocabulary::spelling::singular_short_form;

/// Under one concept, no more terms than this are kept.
const TERMS_A_CONCEPT: usize = 6;

/// A distinct term of the document.
#[derive(Clone, Debug)]
pub struct Term {
    key: u64,
    /// Its first span.
    pub span: usize,
    /// How many spans it has.
    pub count: u32,
    concepts: std::ops::Range<usize>,
}

/// An index of one document's spans and short forms.
#[derive(Debug, Default)]
pub struct Mentions {
    terms: Vec<Term>,
    concepts: Vec<u64>,
    by_key: HashMap<u64, usize>,
    by_concept: HashMap<u64, (usize, [u32; TERMS_A_CONCEPT])>,
    short_forms: HashMap<u64, usize>,
}

fn short_form_key(spelling: &str) -> u64 {
    stable_hash(singular_short_form(spelling).to_lowercase().as_bytes())
}

impl Mentions {
    /// Indexes the spans that the passage does not hide.
    pub fn read(&mut self, document: &Document, passage: &Passage) {
        self.terms.clear();
        self.concepts.clear();
        self.by_key.clear();
        self.by_concept.clear();
        for (at, span) in document.spans().iter().enumerate() {
            let key = passage.key_of(document.words_of(span));
            let number = *self.by_key.entry(key).or_insert(self.terms.len());
            if let Some(term) = self.terms.get_mut(number) {
                term.count += 1;
                continue;
            }
            let start = self.concepts.len();
            self.concepts.extend(document.senses(span).map(|sense| stable_hash(sense.cui.as_bytes())));
            self.terms.push(Term { key, span: at, count: 1, concepts: start..self.concepts.len() });
            for &concept in self.concepts[start..].iter().filter(|_| key != Passage::HIDDEN) {
                let (count, terms) = self.by_concept.entry(concept).or_default();
                if let Some(free) = terms.get_mut(*count) {
                    (*free, *count) = (number as u32, *count + 1);
                }
            }
        }
        self.short_forms.clear();
        for (at, defined) in document.short_forms().enumerate() {
            self.short_forms.entry(short_form_key(defined.short)).or_insert(at);
        }
    }

    /// Forgets the short forms, as if the document had defined none.
    pub fn hide_short_forms(&mut self) {
        self.short_forms.clear();
    }

    /// The long form that the document gives for a term as written.
    pub fn long_form<'d>(&self, document: &'d Document, spelling: &str) -> Option<&'d str> {
        let at =
            if self.short_forms.is_empty() { None } else { self.short_forms.get(&short_form_key(spelling)) };
        Some(document.short_forms().nth(*at?)?.long)
    }

    /// The terms, other than `term`, that can mean `concept` and none of its `rivals`.
    pub fn other_names(&self, concept: u64, term: u64, rivals: &[u64]) -> impl Iterator<Item = &Term> {
        let terms = self.by_concept.get(&concept).map_or(&[][..], |(count, terms)| &terms[..*count]);
        terms.iter().map(|&number| &self.terms[number as usize]).filter(move |other| {
            let mut concepts = self.concepts[other.concepts.clone()].iter();
            other.key != term && concepts.all(|other| *other == concept || !rivals.contains(other))
        })
    }
}
