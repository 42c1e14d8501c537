//! From a mention in a text to the signals for each of its candidates.

use std::ops::Range;

use super::description::Description;
use super::names;
use super::peers::{Concordance, Surroundings, longer_phrases};
use super::scope::{Scope, piece_of};
use super::term::Term;
use super::text::Text;
use crate::knowledge::Knowledge;
use crate::profile::sparse::Sums;
use crate::signal::{Evidence, Observation, Signal};

/// A longer document is read in stretches of at most this many words, since its subject changes.
const STRETCH: usize = 1200;
/// A longer sentence is a list or a note with no full stops, and is read in pieces.
const SENTENCE: usize = 80;
/// The vectors of more would push each other out of the nearest cache.
pub const PREFETCHED_CANDIDATES: usize = 12;

/// Gathers evidence in one text after another.
#[derive(Debug)]
pub struct Gatherer<'a> {
    knowledge: Knowledge<'a>,
    pub stretch: Scope,
    pub sentence: Scope,
    concordance: Concordance,
    /// The mentions of the term in focus, and the runs of words around them.
    mentions: Vec<Range<usize>>,
    pub phrases: Vec<(u64, Range<usize>)>,
    pub around_all: Surroundings,
    pub around_one: Surroundings,
    counts: Sums,
}

impl<'a> Gatherer<'a> {
    pub fn new(knowledge: Knowledge<'a>) -> Self {
        let profiles = knowledge.profiles();
        Self {
            knowledge,
            stretch: Scope::new(profiles),
            sentence: Scope::new(profiles),
            concordance: Concordance::default(),
            mentions: Vec::new(),
            phrases: Vec::new(),
            around_all: Surroundings::new(profiles),
            around_one: Surroundings::new(profiles),
            counts: Sums::new(profiles.lexicon.size()),
        }
    }

    /// Forgets the text.
    pub fn clear(&mut self) {
        self.stretch.clear();
        self.sentence.clear();
    }

    /// Turns to the mention that has these words, and says whether it is in another stretch than the last.
    pub fn focus(&mut self, text: &Text, mention: Range<usize>) -> bool {
        let profiles = self.knowledge.profiles();
        let tokens = text.passage.tokens();
        let last = mention.end - 1;
        let has_moved = !self.stretch.range().contains(&last);
        if has_moved {
            self.stretch.read(piece_of(0..tokens.len(), last, STRETCH), tokens, &mut self.counts, profiles);
            self.concordance.read(self.stretch.range(), tokens);
        }
        if !self.sentence.range().contains(&last) {
            let sentence = piece_of(text.passage.sentence_of(last), last, SENTENCE);
            self.sentence.read(sentence, tokens, &mut self.counts, profiles);
        }
        self.stretch.focus(&tokens[mention.clone()], profiles);
        self.sentence.focus(&tokens[mention], profiles);
        has_moved
    }

    /// The evidence that holds for every mention of the term in focus, throughout its stretch.
    pub fn weigh_document(
        &mut self,
        text: &Text,
        mention: Range<usize>,
        term: &Term<'_>,
        long_form: Option<&str>,
    ) -> Vec<Evidence> {
        let profiles = self.knowledge.profiles();
        let tokens = text.passage.tokens();
        term.candidates.iter().take(PREFETCHED_CANDIDATES).for_each(|candidate| candidate.prefetch_vectors());
        self.mentions.clear();
        self.mentions.extend(self.concordance.mentions(mention, tokens));
        self.around_all.read(&self.mentions, &text.passage, &mut self.counts, profiles);
        self.phrases.clear();
        self.phrases.extend(self.mentions.iter().flat_map(|one| longer_phrases(one.clone(), &text.passage)));
        let others = text.without(term.key);

        let mut all = term.evidence.clone();
        for (candidate, evidence) in term.candidates.iter().zip(&mut all) {
            if let Some(long_form) = long_form {
                let normaliser = &self.knowledge.learnt.normaliser;
                evidence[Signal::LongForm] =
                    names::likeness(long_form, candidate.written_names(), normaliser);
                evidence[Signal::Defined] = 1.0;
            }
            let is_in_phrase = self.phrases.iter().any(|(key, _)| candidate.is_called(*key, false));
            evidence[Signal::Named] = libm::log1pf(others.naming(candidate).max(is_in_phrase.into()));
            evidence[Signal::Kin] = libm::log1pf(others.kin(candidate));
            if evidence[Signal::Unqualified] > 0.0 && self.is_qualified(candidate, term) {
                evidence[Signal::Unqualified] = 0.0;
            }
            if let Some(organism) = &candidate.organism {
                let mentions = self.stretch.mentions_of(organism, tokens);
                evidence[Signal::Species] = libm::logf(mentions as f32 + libm::expf(-organism.idf));
                evidence[Signal::SpeciesAgreed] = others.agreement(organism.key);
            }
            self.stretch.weigh(candidate, evidence);
            self.around_all.weigh(candidate, profiles, evidence);
        }
        all
    }

    /// Observes the mention in focus, given what [`weigh_document`](Self::weigh_document) gave for its term.
    pub fn observe(
        &mut self,
        text: &Text,
        mention: Range<usize>,
        term: &Term<'_>,
        document: &[Evidence],
        seen: &mut Observation,
    ) {
        let profiles = self.knowledge.profiles();
        self.around_one.read(&[mention], &text.passage, &mut self.counts, profiles);
        seen.regime = term.regime;
        seen.cohesion = self.sentence.cohesion_with(&self.stretch);
        document.clone_into(&mut seen.document);
        document.clone_into(&mut seen.sentence);
        for (candidate, evidence) in term.candidates.iter().zip(&mut seen.sentence) {
            self.sentence.weigh(candidate, evidence);
            self.around_one.weigh(candidate, profiles, evidence);
        }
    }

    /// Whether the text has a word of this candidate's names that is in no rival's.
    fn is_qualified(&self, candidate: &Description<'_>, term: &Term<'_>) -> bool {
        let rivals = || term.candidates.iter().filter(|rival| rival.key != candidate.key);
        let is_its_own = |word| rivals().all(|rival| rival.name_words.binary_search(word).is_err());
        candidate.name_words.iter().any(|word| self.stretch.has(*word) && is_its_own(word))
    }
}
