//! One held-out citation, while questions are made of it.

use std::sync::Arc;

use fastrand::Rng;
use sensemill_core::{Document, Result, Span};

use super::case::{Case, Recipe};
use super::excerpt::Excerpt;
use super::maker::{Maker, Question};
use super::pool::Pool;
use crate::evidence::description::Description;
use crate::profile::passage::term_key;

/// A term with more candidates makes no question.
pub const MOST_CANDIDATES: usize = 16;
/// The share of questions that are put to one sentence alone, as a note's often are.
const ONE_SENTENCE: f32 = 0.15;
/// The share of questions that are put again without the answer, and again without one rival.
const ASKED_AGAIN: f32 = 0.3;
/// How often a vocabulary is taken to lack the sense of a short form or gene, and of a word, besides the gaps
/// that definitions show.
const SHORT_FORM_GAPS: f32 = 0.1;
const WORD_GAPS: f32 = 0.05;

pub struct Citation<'c, 'a> {
    pub maker: &'c mut Maker<'a>,
    pub pool: &'c Pool<'a>,
    pub document: &'c Document,
    /// The first span of each term, and those of them whose sense is known, in random order.
    pub spans: Vec<&'c Span>,
    pub certain: Vec<&'c Span>,
    pub random: Rng,
    pub cases: Vec<Case>,
}

impl<'c, 'a> Citation<'c, 'a> {
    pub fn read(
        maker: &'c mut Maker<'a>,
        pool: &'c Pool<'a>,
        document: &'c Document,
        hash: u64,
    ) -> Result<Self> {
        let mut random = Rng::with_seed(hash);
        let mut spans = maker.read(document)?;
        random.shuffle(&mut spans);
        let certain = spans.iter().copied().filter(|span| maker.is_certain(document, span)).collect();
        Ok(Self { maker, pool, document, spans, certain, random, cases: Vec::new() })
    }

    /// True with this probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.random.f32() < probability
    }

    /// A question about a span's own term.
    pub fn question(
        &self,
        recipe: Recipe,
        span: &Span,
        candidates: Vec<(Arc<Description<'a>>, bool)>,
    ) -> Question<'c, 'a> {
        let tokens = self.maker.tokens(self.document, span).to_vec();
        let answer = candidates.iter().find(|(_, is_right)| *is_right);
        Question {
            recipe,
            written: &self.document.text()[self.document.place(span)],
            meaning: answer.map_or(term_key(&tokens), |(sense, _)| sense.key),
            tokens,
            long_form: None,
            candidates,
            is_for_mixture: false,
            weight: 1.0,
        }
    }

    /// Asks about a random mention of the question's term, in the citation as it stands.
    pub fn ask_in_place(&mut self, question: &Question<'_, 'a>) -> Result<()> {
        self.ask(&Excerpt::new(&self.maker.source, &[&question.tokens], &question.tokens), question)
    }

    /// Asks about a random mention of an excerpt.
    pub fn ask(&mut self, excerpt: &Excerpt, question: &Question<'_, 'a>) -> Result<()> {
        let Some(mention) = self.random.choice(0..excerpt.mentions.len()) else { return Ok(()) };
        if self.chance(ONE_SENTENCE) {
            self.ask_about(&excerpt.sentence(mention), 0, question)
        } else {
            self.ask_about(excerpt, mention, question)
        }
    }

    pub fn ask_about(
        &mut self,
        excerpt: &Excerpt,
        mention: usize,
        question: &Question<'_, 'a>,
    ) -> Result<()> {
        self.maker.focus(excerpt, mention);
        let case = self.maker.case(question, |_, _| true)?;
        let is_asked_again = case.is_contest() && question.recipe.teaches_none() && self.chance(ASKED_AGAIN);
        if is_asked_again {
            let is_word = !case.seen.regime.is_short && question.recipe != Recipe::NamedSpecies;
            let gaps = if is_word { WORD_GAPS } else { SHORT_FORM_GAPS };
            let without_answer = self.maker.case(question, |_, is_right| !is_right)?;
            self.cases.push(Case { weight: case.weight * gaps / ASKED_AGAIN, ..without_answer });
            // Otherwise a short list of candidates would itself be a sign of a gap.
            let first_rival = case.is_right.iter().position(|is_right| !is_right);
            self.cases.push(self.maker.case(question, |at, _| Some(at) != first_rival)?);
        }
        self.cases.push(case);
        Ok(())
    }
}
