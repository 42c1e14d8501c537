//! A document as a sequence of terms, and the window of terms around each span.

use std::borrow::Cow;
use std::ops::Range;

use sensemill_core::{Document, Joint, Normaliser, Number, SemanticType, Sentence, Word, WordKind};

use crate::{Extraction, FeatureSet, Lemmas, Window};

/// What the name of a type feature starts with. No term does.
pub const TYPE_MARK: char = '@';

/// Something in a centre's window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// The term at this index of the document's [`Terms`].
    Term(usize),
    /// A type of an unambiguous neighbour.
    Type(SemanticType),
}

impl Feature {
    /// The name under which the feature for a neighbour's type is counted, such as `@dsyn`.
    pub fn type_name(semantic_type: SemanticType) -> String {
        format!("{TYPE_MARK}{}", semantic_type.abbreviation())
    }
}

/// Appends a word's lemma, and gives its kind.
trait PushLemma: FnMut(&Word, &mut String) -> WordKind {}

impl<F: FnMut(&Word, &mut String) -> WordKind> PushLemma for F {}

/// Marks a word that belongs to no chosen span.
const UNMAPPED: u32 = u32::MAX;

#[derive(Clone, Debug)]
struct Term {
    text: Range<u32>,
    types: Range<u32>,
    span: u32,
    is_one_word: bool,
    /// That of its word, if it has only one.
    number: Option<Number>,
}

/// Where a span stands among the terms.
#[derive(Clone, Debug)]
struct Centre {
    sentence: Range<u32>,
    own: Range<u32>,
}

/// The terms of one document: mapped spans and unmapped words, normalised, without stop words.
///
/// Where spans overlap, an unambiguous one is the term, or else the leftmost and longest. Reuse one
/// value for many documents to keep its buffers.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    text: String,
    terms: Vec<Term>,
    types: Vec<SemanticType>,
    centres: Vec<Centre>,
    /// For each word, the span that is its term.
    owners: Vec<u32>,
    /// For each word, the index of its term, or an empty range where that term would stand.
    places: Vec<Range<u32>>,
}

impl Terms {
    /// Replaces the terms with those of `document`.
    pub fn read(&mut self, document: &Document, normaliser: &Normaliser) {
        self.read_by(document, &mut |word, out| normaliser.push_lemma(document.spelling(word), out));
    }

    /// The same, and quicker for the many documents of one mapper.
    pub fn read_with(&mut self, document: &Document, normaliser: &Normaliser, lemmas: &mut Lemmas) {
        lemmas.prefetch(document);
        self.read_by(document, &mut |word, out| match document.number_of(word) {
            Some(number) => lemmas.push(number, document.spelling(word), normaliser, out),
            None => normaliser.push_lemma(document.spelling(word), out),
        });
    }

    fn read_by(&mut self, document: &Document, push_lemma: &mut impl PushLemma) {
        self.text.clear();
        self.terms.clear();
        self.types.clear();
        self.centres.clear();
        self.places.resize(document.words().len(), 0..0);
        self.choose_spans(document);
        for sentence in document.sentences() {
            let first = self.terms.len() as u32;
            self.read_sentence(document, sentence, push_lemma);
            for span in &document.spans()[sentence.spans.clone()] {
                let places = document.words_of(span).iter().map(|&word| self.places[word as usize].clone());
                let own = places.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end));
                self.centres.push(Centre {
                    sentence: first..self.terms.len() as u32,
                    own: own.unwrap_or(first..first),
                });
            }
        }
    }

    fn choose_spans(&mut self, document: &Document) {
        self.owners.clear();
        self.owners.resize(document.words().len(), UNMAPPED);
        for is_unambiguous in [true, false] {
            for (index, span) in document.spans().iter().enumerate() {
                let words = if span.is_unambiguous == is_unambiguous { document.words_of(span) } else { &[] };
                if words.iter().all(|&word| self.owners[word as usize] == UNMAPPED) {
                    words.iter().for_each(|&word| self.owners[word as usize] = index as u32);
                }
            }
        }
    }

    fn read_sentence(&mut self, document: &Document, sentence: &Sentence, push_lemma: &mut impl PushLemma) {
        let mut word = sentence.words.start;
        while word < sentence.words.end {
            let owner = self.owners[word];
            let first = word as u32;
            word += 1;
            if owner == UNMAPPED {
                // Unmapped pieces that a hyphen or a decimal point joins are one word.
                let is_joined = |next: usize| {
                    self.owners[next] == UNMAPPED && document.words()[next].joint != Joint::Blank
                };
                word += (word..sentence.words.end).take_while(|&next| is_joined(next)).count();
                self.push_term(document, first..word as u32, owner, push_lemma);
            } else if let words @ [start, ..] = document.words_of(&document.spans()[owner as usize])
                && *start == first
            {
                self.push_term(document, words.iter().copied(), owner, push_lemma);
            }
        }
    }

    #[inline]
    fn push_term(
        &mut self,
        document: &Document,
        words: impl ExactSizeIterator<Item = u32> + Clone,
        span: u32,
        push_lemma: &mut impl PushLemma,
    ) {
        let start = self.text.len();
        let index = self.terms.len() as u32;
        let is_one_word = words.len() == 1;
        let mut previous = None;
        let mut kind = WordKind::Content;
        let mut number = None;
        for at in words.clone() {
            let word = &document.words()[at as usize];
            if let Some(previous) = previous.replace(at) {
                self.text.push(if previous + 1 == at { word.joint.as_char() } else { ' ' });
            }
            kind = push_lemma(word, &mut self.text);
            number = document.number_of(word).filter(|_| is_one_word);
        }
        if is_one_word && kind == WordKind::Stop {
            self.text.truncate(start);
        } else {
            let first_type = self.types.len() as u32;
            self.types.extend(
                document.spans().get(span as usize).map_or(&[][..], |span| document.certain_types(span)),
            );
            let text = start as u32..self.text.len() as u32;
            let types = first_type..self.types.len() as u32;
            self.terms.push(Term { text, types, span, is_one_word, number });
        }
        words.for_each(|at| self.places[at as usize] = index..self.terms.len() as u32);
    }

    /// How many terms there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.terms.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// A term's normalised text.
    #[inline]
    pub fn text(&self, term: usize) -> &str {
        let text = &self.terms[term].text;
        &self.text[text.start as usize..text.end as usize]
    }

    /// What stands for a term's text, if it is one word that the mapper numbered.
    #[inline]
    pub fn number(&self, term: usize) -> Option<Number> {
        self.terms[term].number
    }

    /// The normalised words of a term that has several, and nothing for a term of one word.
    #[inline]
    pub fn inner_words(&self, term: usize) -> impl Iterator<Item = &str> {
        let text = if self.terms[term].is_one_word { "" } else { self.text(term) };
        text.split_terminator([' ', '-'])
    }

    /// The index of the span that a term is, unless it is unmapped.
    #[inline]
    pub fn span(&self, term: usize) -> Option<usize> {
        Some(self.terms[term].span).filter(|&span| span != UNMAPPED).map(|span| span as usize)
    }

    /// The terms that a span is or overlaps. For a stop word, an empty range where it stood.
    #[inline]
    pub fn own(&self, span: usize) -> Range<usize> {
        let own = &self.centres[span].own;
        own.start as usize..own.end as usize
    }

    /// The terms in a span's window: those to its left, and those to its right.
    #[inline]
    pub fn neighbours(&self, span: usize, window: Window) -> [Range<usize>; 2] {
        let sentence = &self.centres[span].sentence;
        let own = self.own(span);
        let reach = window.reach();
        let left = own.start.saturating_sub(reach).max(sentence.start as usize)..own.start;
        [left, own.end..(own.end + reach).min(sentence.end as usize)]
    }

    /// Calls `each` with every feature of the span with this index, in reading order.
    #[inline]
    pub fn features(&self, span: usize, extraction: Extraction, mut each: impl FnMut(Feature)) {
        for side in self.neighbours(span, extraction.window) {
            for term in side {
                each(Feature::Term(term));
                if extraction.features == FeatureSet::TermsAndTypes {
                    let types = &self.terms[term].types;
                    self.types[types.start as usize..types.end as usize]
                        .iter()
                        .for_each(|&of| each(Feature::Type(of)));
                }
            }
        }
    }

    /// The name under which a feature is counted.
    pub fn name(&self, feature: Feature) -> Cow<'_, str> {
        match feature {
            Feature::Term(term) => self.text(term).into(),
            Feature::Type(semantic_type) => Feature::type_name(semantic_type).into(),
        }
    }
}
