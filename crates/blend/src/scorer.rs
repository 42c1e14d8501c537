//! From a span to the evidence for each of its candidates, and on to their log-odds.

use std::ops::Range;
use std::sync::Arc;

use crate::profile::{Context, Cue, Passage, WordId, is_short_form};
use hashbrown::HashMap;
use sensemill_core::{Document, Result, Sense, Span, stable_hash};
use sensemill_vocabulary::Vocabulary;

use crate::description::{Describer, Description, names_of};
use crate::mentions::Mentions;
use crate::surroundings::Surroundings;
use crate::{Blend, Evidence, Signal, Weights, names};

/// A span's candidates.
pub(crate) trait Senses<'s>: Iterator<Item = Sense<'s>> + Clone {}
impl<'s, T: Iterator<Item = Sense<'s>> + Clone> Senses<'s> for T {}

/// Scores the spans of one document after another. Give each thread its own, and keep it: it remembers the
/// concepts that it met.
#[derive(Debug)]
pub struct Scorer<'a> {
    pub(crate) blend: &'a Blend,
    describer: Describer<'a>,
    pub(crate) passage: Passage,
    pub(crate) mentions: Mentions,
    pub(crate) surroundings: Surroundings,
    /// The candidates of the term in focus, and their keys.
    pub(crate) candidates: Vec<Arc<Description<'a>>>,
    pub(crate) keys: Vec<u64>,
    /// The mentions of a term share most of their evidence. This says where it is in `shared`.
    terms: HashMap<(u64, u64), Range<usize>>,
    shared: Vec<Evidence>,
    evidence: Vec<Evidence>,
}

impl<'a> Scorer<'a> {
    /// A scorer that takes names, definitions and relatives from a vocabulary, if there is one. It need not
    /// be the one that the model was built with.
    pub fn new(blend: &'a Blend, vocabulary: Option<&'a Vocabulary>) -> Self {
        let (passage, mentions, surroundings, candidates, keys, terms, shared, evidence) = Default::default();
        let describer = Describer::new(blend, vocabulary);
        Self { blend, describer, passage, mentions, surroundings, candidates, keys, terms, shared, evidence }
    }

    /// Turns to a document, which the other methods must then be given.
    pub fn read(&mut self, document: &Document) {
        self.describer.reader.read(document, &mut self.passage);
        self.mentions.read(document, &self.passage);
        self.surroundings.clear();
    }

    /// Like [`read`](Self::read), as if the document held no definition, and no span with this one's term.
    pub(crate) fn read_without(&mut self, document: &Document, hidden: &Span) {
        self.read(document);
        let term = self.passage.key_of(document.words_of(hidden));
        for words in document.spans().iter().map(|span| document.words_of(span)) {
            if self.passage.key_of(words) == term {
                self.passage.hide(words);
            }
        }
        self.mentions.read(document, &self.passage);
        self.mentions.hide_short_forms();
    }

    /// The log-odds of each of a span's candidates, in their order.
    pub fn scores(&mut self, document: &Document, span: &Span) -> Result<Vec<f64>> {
        let weights = self.weights(document, span);
        Ok(self.evidence(document, span)?.iter().map(|evidence| evidence.score(weights).into()).collect())
    }

    /// The weights for a span.
    pub fn weights(&self, document: &Document, span: &Span) -> &'a Weights {
        if is_written_short(document, span) {
            &self.blend.short_form_weights
        } else {
            &self.blend.word_weights
        }
    }

    /// The evidence for each of a span's candidates, in their order.
    pub fn evidence(&mut self, document: &Document, span: &Span) -> Result<&[Evidence]> {
        self.evidence_for(document, span, document.senses(span))
    }

    pub(crate) fn evidence_for<'s>(
        &mut self,
        document: &Document,
        span: &Span,
        senses: impl Senses<'s>,
    ) -> Result<&[Evidence]> {
        let (first, last) = ends(document, span);
        if self.surroundings.move_to(last, &self.passage, &self.blend.profiles) {
            self.terms.clear();
            self.shared.clear();
        }
        let choice = senses.clone().fold(0u64, |key, sense| key.rotate_left(5) ^ sense_key(sense));
        let term = (
            stable_hash(document.text()[document.place(span)].as_bytes()),
            choice ^ self.passage.key_of(document.words_of(span)),
        );
        let shared = match self.terms.get(&term) {
            Some(shared) => shared.clone(),
            None => {
                let shared = self.weigh_term(document, span, senses.clone())?;
                self.terms.entry(term).or_insert(shared).clone()
            }
        };
        self.shared[shared].clone_into(&mut self.evidence);

        let (blend, [before, after]) = (self.blend, self.passage.adjacent(first, last));
        for (evidence, sense) in self.evidence.iter_mut().zip(senses) {
            let adjacent = |code| blend.cue(Cue::Before, before, code) + blend.cue(Cue::After, after, code);
            evidence[Signal::Adjacent] = blend.best_type(sense, adjacent);
        }
        Ok(&self.evidence)
    }

    /// Turns to a span's term and candidates.
    pub(crate) fn focus<'s>(
        &mut self,
        document: &Document,
        span: &Span,
        senses: impl Senses<'s>,
    ) -> Result<()> {
        self.surroundings.focus(document.words_of(span), &self.passage, &self.blend.profiles);
        self.candidates.clear();
        let written = &document.text()[document.place(span)];
        for sense in senses {
            self.candidates.push(self.describer.describe(sense, written)?);
        }
        self.keys.clear();
        self.keys.extend(self.candidates.iter().map(|candidate| candidate.key));
        Ok(())
    }

    /// Adds to `shared` the evidence that holds for every mention of a span's term.
    fn weigh_term<'s>(
        &mut self,
        document: &Document,
        span: &Span,
        senses: impl Senses<'s>,
    ) -> Result<Range<usize>> {
        self.focus(document, span, senses.clone())?;
        let (blend, around, start) = (self.blend, &self.surroundings, self.shared.len());
        let term = self.passage.key_of(document.words_of(span));
        let last_word = self.passage.tokens()[ends(document, span).1].id;
        let long_form = self.mentions.long_form(document, &document.text()[document.place(span)]);
        let long_form = long_form.map(|long| names::stems(long, &blend.normaliser));
        let is_short = is_written_short(document, span);
        let described = self.candidates.iter().map(|candidate| candidate.described).fold(1.0, f32::min);

        for (candidate, sense) in self.candidates.iter().zip(senses) {
            let mut evidence = Evidence::default();
            evidence.described = described;
            if let Some(long_form) = &long_form {
                let names =
                    names_of(sense, candidate.concept).map(|name| names::stems(name, &blend.normaliser));
                evidence[Signal::LongForm] =
                    names.map(|name| names::likeness(&name, long_form)).fold(0.0, f32::max);
            }
            let named: u32 =
                self.mentions.other_names(candidate.key, term, &self.keys).map(|other| other.count).sum();
            let phrases = around.phrases.iter().filter(|(key, _)| candidate.is_called(*key, false));
            evidence[Signal::Named] = log_count(named.max(phrases.count() as u32));
            if !candidate.is_called(term, is_short) {
                evidence[Signal::WrongCase] = candidate.is_called(term, !is_short).into();
                evidence[Signal::Unqualified] = (!is_short && !self.is_qualified(candidate)).into();
            }
            evidence[Signal::Unlisted] = candidate.is_unlisted.into();
            weigh_texts(&mut evidence, candidate, around);
            blend.weigh_types(&mut evidence, sense, last_word, around);
            evidence[Signal::Uses] = log_count(candidate.profile.uses_of(last_word));
            self.shared.push(evidence);
        }
        Ok(start..self.shared.len())
    }

    /// Whether the text has a word of this candidate's names that is in no rival's.
    fn is_qualified(&self, candidate: &Description<'_>) -> bool {
        let rivals = || self.candidates.iter().filter(|rival| rival.key != candidate.key);
        let is_its_own = |word| rivals().all(|rival| rival.name_words.binary_search(word).is_err());
        candidate.name_words.iter().any(|word| self.surroundings.has(*word) && is_its_own(word))
    }
}

/// Roots are taken of the topics' cosines, since the step from none to some likeness says the most.
fn weigh_texts(evidence: &mut Evidence, candidate: &Description<'_>, around: &Surroundings) {
    let Description { profile, trust, words, .. } = candidate;
    let [usual, whole, without_term] = around.topic_cosines(candidate);
    evidence[Signal::ProfileWords] = around.words.cosine(profile.words);
    evidence[Signal::ProfileTopics] = trust * around.topics.cosine(profile.topics).sqrt();
    evidence[Signal::Neighbours] = around.neighbours.cosine(profile.neighbours);
    evidence[Signal::DefinitionWords] = around.words.cosine(words);
    evidence[Signal::WholeTopics] = whole.sqrt();
    evidence[Signal::DefinitionTopics] = without_term.sqrt();
    evidence[Signal::UnseenTopics] = (1.0 - trust) * evidence[Signal::DefinitionTopics];
    evidence[Signal::DefinitionNearby] = around.neighbours.cosine(words);
    evidence[Signal::Unseen] = 1.0 - trust;
    evidence[Signal::UsualTopics] = usual;
}

impl Blend {
    fn weigh_types(
        &self,
        evidence: &mut Evidence,
        sense: Sense<'_>,
        last_word: WordId,
        around: &Surroundings,
    ) {
        let contexts = &around.contexts;
        evidence[Signal::DocumentTypes] = self.best_type(sense, |code| around.type_evidence(code));
        let windows = |code| contexts.iter().map(|context| self.window(context, code)).sum::<f32>();
        evidence[Signal::Windows] = self.best_type(sense, windows) / contexts.len().max(1) as f32;
        evidence[Signal::Stem] = self.best_type(sense, |code| self.cue(Cue::Stem, last_word, code));
        evidence[Signal::Familiarity] =
            self.best_type(sense, |code| self.profiles.type_cues.familiarity(code));
    }

    /// A sense scores as its best type. One with no type that the model knows is neither helped nor hurt.
    #[inline]
    pub(crate) fn best_type(&self, sense: Sense<'_>, score: impl Fn(usize) -> f32) -> f32 {
        sense
            .types
            .iter()
            .filter_map(|&one| self.type_codes.encode(one))
            .map(score)
            .reduce(f32::max)
            .unwrap_or(0.0)
    }

    #[inline]
    pub(crate) fn cue(&self, cue: Cue, word: WordId, type_code: usize) -> f32 {
        self.profiles.type_cues.get(cue, word, type_code)
    }

    #[inline]
    fn window(&self, context: &Context, type_code: usize) -> f32 {
        context.window.iter().map(|&word| self.cue(Cue::Window, word, type_code)).sum()
    }
}

fn log_count(count: u32) -> f32 {
    if count == 0 { 0.0 } else { libm::log1pf(count as f32) }
}

/// Tells apart senses that differ in anything.
pub(crate) fn sense_key(sense: Sense<'_>) -> u64 {
    let text = stable_hash(sense.cui.as_bytes()) ^ stable_hash(sense.name.as_bytes()).rotate_left(1);
    sense.types.iter().fold(text, |key, one| key.rotate_left(10) ^ one.index() as u64)
}

/// A span's first and last word.
pub(crate) fn ends(document: &Document, span: &Span) -> (usize, usize) {
    let words = document.words_of(span);
    (words[0] as usize, words[words.len() - 1] as usize)
}

pub(crate) fn is_written_short(document: &Document, span: &Span) -> bool {
    matches!(document.words_of(span), &[word] if is_short_form(document.spelling(&document.words()[word as usize])))
}
