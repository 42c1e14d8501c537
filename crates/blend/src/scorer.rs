//! From a span to the probability of each of its candidates, and of none.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;
use sensemill_core::{Document, Result, Span, prefetch, prefetch_all};
use sensemill_vocabulary::Vocabulary;

use crate::blend::Blend;
use crate::evidence::gatherer::{Gatherer, PREFETCHED_CANDIDATES};
use crate::evidence::reader::{Reader, words_of};
use crate::evidence::term::Term;
use crate::evidence::text::Text;
use crate::formula::Scores;
use crate::knowledge::Knowledge;
use crate::lessons::features::Features;
use crate::lessons::layer::Question;
use crate::signal::{Evidence, Observation};

/// What a scorer remembers of terms and concepts, unless it is told otherwise.
const MEMORY: usize = 112 << 20;
/// The most candidates whose evidence in one stretch is remembered.
const MOST_REMEMBERED: usize = 20_000;

/// Scores the spans of one document after another. Give each thread its own, and keep it: it remembers the
/// concepts that it met.
#[derive(Debug)]
pub struct Scorer<'a> {
    pub(crate) blend: &'a Blend,
    pub(crate) reader: Reader<'a>,
    pub(crate) text: Text,
    pub(crate) gatherer: Gatherer<'a>,
    /// The mentions of a term share the document's evidence.
    terms: HashMap<u64, (Arc<Term<'a>>, Vec<Evidence>)>,
    remembered: usize,
    /// Of the span that was scored last.
    pub(crate) seen: Observation,
    pub(crate) scores: Scores,
    pub(crate) features: Features,
    pub(crate) outcomes: Vec<f32>,
}

/// A scorer that has read a document.
#[derive(Debug)]
pub struct Reading<'s, 'a> {
    pub(crate) scorer: &'s mut Scorer<'a>,
    pub(crate) document: &'s Document,
}

impl<'a> Scorer<'a> {
    /// A scorer that takes names, definitions and relatives from a vocabulary, if there is one. It need not
    /// be the one that the model was built with.
    pub fn new(blend: &'a Blend, vocabulary: Option<&'a Vocabulary>) -> Self {
        Self::within(blend, vocabulary, MEMORY)
    }

    pub(crate) fn within(blend: &'a Blend, vocabulary: Option<&'a Vocabulary>, memory: usize) -> Self {
        let knowledge = Knowledge { learnt: &blend.learnt, vocabulary };
        Self {
            blend,
            reader: Reader::new(knowledge, memory),
            text: Text::default(),
            gatherer: Gatherer::new(knowledge),
            terms: HashMap::new(),
            remembered: 0,
            seen: Observation::default(),
            scores: Scores::default(),
            features: Features::default(),
            outcomes: Vec::new(),
        }
    }

    /// Turns to a document.
    pub fn read<'s>(&'s mut self, document: &'s Document) -> Result<Reading<'s, 'a>> {
        self.gatherer.clear();
        self.reader.read(document, &mut self.text)?;
        Ok(Reading { scorer: self, document })
    }

    /// Leaves in `features` those of the mention that was scored last.
    pub(crate) fn find_features(&mut self, words: Range<usize>, written: &str) {
        self.features.read(self.text.passage.tokens(), words, written, &self.gatherer);
    }
}

impl<'a> Reading<'_, 'a> {
    /// Readies what is remembered of the terms of some spans that are about to be scored. Each pass follows one
    /// pointer for all of them.
    pub fn prefetch<'d>(&mut self, spans: impl Iterator<Item = &'d Span>) {
        let Scorer { reader, text, .. } = self.scorer;
        let identities: Vec<_> = spans.map(|span| reader.identity(self.document, text, span)).collect();
        let terms: Vec<_> = identities.iter().filter_map(|&identity| reader.known_term(identity)).collect();
        terms.iter().for_each(|term| prefetch::<Term<'_>>(term));
        for term in &terms {
            prefetch_all(&term.candidates);
            prefetch_all(&term.evidence);
        }
        for term in &terms {
            term.candidates.iter().take(PREFETCHED_CANDIDATES).for_each(|sense| sense.prefetch_fields());
        }
    }

    /// The log of the probability of each of a span's candidates, in their order, and last that of "none of
    /// these". Spans are scored quickest in reading order.
    pub fn score(&mut self, span: &Span) -> Result<&[f32]> {
        let term = self.score_untaught(span)?;
        self.apply_lessons(span, &term, |_, _| {})?;
        Ok(&self.scorer.outcomes)
    }

    /// Scores a span as if there were no indexing and no labels, and gives its term.
    pub(crate) fn score_untaught(&mut self, span: &Span) -> Result<Arc<Term<'a>>> {
        let Scorer { blend, reader, text, gatherer, terms, remembered, seen, scores, outcomes, .. } =
            self.scorer;
        let words = words_of(self.document, span);
        if gatherer.focus(text, words.clone()) || *remembered > MOST_REMEMBERED {
            terms.clear();
            *remembered = 0;
        }
        let identity = reader.identity(self.document, text, span);
        if !terms.contains_key(&identity) {
            let term = reader.term(self.document, text, span, identity)?;
            let long_form = reader.long_form(self.document, &self.document.text()[self.document.place(span)]);
            let evidence = gatherer.weigh_document(text, words.clone(), &term, long_form);
            *remembered += evidence.len();
            terms.insert(identity, (term, evidence));
        }
        let (term, evidence) = &terms[&identity];
        gatherer.observe(text, words, term, evidence, seen);
        scores.compute(seen, &blend.weights);
        scores.outcomes(outcomes);
        Ok(term.clone())
    }

    /// Lets each layer of lessons change the outcomes, and calls `after` with its number and the result.
    pub(crate) fn apply_lessons(
        &mut self,
        span: &Span,
        term: &Term<'_>,
        mut after: impl FnMut(usize, &[f32]),
    ) -> Result<()> {
        let scorer = &mut *self.scorer;
        let mut has_features = false;
        for (number, layer) in scorer.blend.layers.iter().enumerate() {
            let lesson = layer.lesson(term.key)?;
            if lesson.is_some() || layer.is_for_all_terms {
                if !std::mem::replace(&mut has_features, true) {
                    let written = &self.document.text()[self.document.place(span)];
                    scorer.find_features(words_of(self.document, span), written);
                }
                let question = Question { term, seen: &scorer.seen, features: &scorer.features };
                layer.apply(lesson, question, &mut scorer.outcomes)?;
            }
            after(number, &scorer.outcomes);
        }
        Ok(())
    }
}
