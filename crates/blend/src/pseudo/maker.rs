//! Reading a held-out citation, and putting questions to rewritten parts of it.

use std::ops::Range;
use std::sync::Arc;

use sensemill_core::{Document, Result, Span};

use super::case::{Case, Recipe};
use super::excerpt::Excerpt;
use crate::evidence::description::Description;
use crate::evidence::gatherer::Gatherer;
use crate::evidence::reader::{Reader, words_of};
use crate::evidence::term::Term;
use crate::evidence::text::Text;
use crate::knowledge::Knowledge;
use crate::profile::lexicon::Lexicon;
use crate::profile::passage::{Token, term_key};
use crate::signal::Observation;

/// Only so many of a document's terms are looked at, which is enough for any abstract.
const MOST_TERMS: usize = 200;
/// A name that the corpus doubts more than this is no answer.
const MOST_DOUBT: f32 = 0.2;

/// A word that no text has, in place of a hidden name.
pub const PSEUDO_WORD: Token = Token {
    key: 1,
    id: Lexicon::UNKNOWN,
    sentence: 0,
    is_content: true,
    is_short: false,
    has_digit: false,
    is_number: false,
};

/// A term, some candidates, and which of those it means.
#[derive(Clone)]
pub struct Question<'q, 'a> {
    pub recipe: Recipe,
    /// Empty for a pseudo-word.
    pub written: &'q str,
    pub tokens: Vec<Token>,
    pub long_form: Option<&'q str>,
    pub candidates: Vec<(Arc<Description<'a>>, bool)>,
    /// As in [`Case`].
    pub meaning: u64,
    pub is_for_mixture: bool,
    pub weight: f32,
}

/// One thread's tools.
pub struct Maker<'a> {
    pub knowledge: Knowledge<'a>,
    pub reader: Reader<'a>,
    /// The citation that was read last.
    pub source: Text,
    text: Text,
    gatherer: Gatherer<'a>,
    mention: Range<usize>,
}

impl<'a> Maker<'a> {
    pub fn new(knowledge: Knowledge<'a>, memory: usize) -> Self {
        Self {
            knowledge,
            reader: Reader::new(knowledge, memory),
            source: Text::default(),
            text: Text::default(),
            gatherer: Gatherer::new(knowledge),
            mention: 0..0,
        }
    }

    /// Turns to a citation, and gives the first span of each of its terms.
    pub fn read<'d>(&mut self, document: &'d Document) -> Result<Vec<&'d Span>> {
        self.reader.read(document, &mut self.source)?;
        let is_first = |span: &&Span| {
            let words = words_of(document, span);
            self.source.term(term_key(self.tokens(document, span))).is_some_and(|term| term.words == words)
        };
        Ok(document.spans().iter().filter(is_first).take(MOST_TERMS).collect())
    }

    pub fn tokens(&self, document: &Document, span: &Span) -> &[Token] {
        &self.source.passage.tokens()[words_of(document, span)]
    }

    /// From 0 to 1, how far the corpus trusts a span's term to mean any of its candidates.
    pub fn trust(&self, document: &Document, span: &Span) -> f32 {
        self.source.votes(term_key(self.tokens(document, span))).trust()
    }

    /// Whether a span can be taken to mean its one candidate.
    pub fn is_certain(&self, document: &Document, span: &Span) -> bool {
        span.is_unambiguous && self.trust(document, span) >= 1.0 - MOST_DOUBT
    }

    pub fn describe(&mut self, document: &Document, span: &Span) -> Result<Vec<Arc<Description<'a>>>> {
        let written = &document.text()[document.place(span)];
        document.senses(span).map(|sense| self.reader.describer.describe(sense, written)).collect()
    }

    /// Turns to one mention of an excerpt.
    pub fn focus(&mut self, excerpt: &Excerpt, mention: usize) {
        excerpt.fill(&mut self.text);
        self.mention = excerpt.mentions[mention].clone();
        self.gatherer.clear();
        self.gatherer.focus(&self.text, self.mention.clone());
    }

    /// The case of the mention in focus, with those of the question's candidates that are `kept`.
    pub fn case(&mut self, question: &Question<'_, 'a>, kept: impl Fn(usize, bool) -> bool) -> Result<Case> {
        let kept = question.candidates.iter().enumerate().filter(|(at, (_, is_right))| kept(*at, *is_right));
        let (candidates, is_right) = kept.map(|(_, candidate)| candidate.clone()).unzip();
        let term = Term::new(question.written, &question.tokens, candidates, self.knowledge)?;
        let document =
            self.gatherer.weigh_document(&self.text, self.mention.clone(), &term, question.long_form);
        let mut seen = Observation::default();
        self.gatherer.observe(&self.text, self.mention.clone(), &term, &document, &mut seen);
        let Question { recipe, meaning, is_for_mixture, weight, .. } = *question;
        Ok(Case { recipe, seen, is_right, is_for_mixture, meaning, weight })
    }
}
