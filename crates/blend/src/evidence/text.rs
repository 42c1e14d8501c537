//! A whole document: its tokens, and the concepts that its terms speak of.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;
use sensemill_core::{Result, Sense, stable_hash};

use super::description::{Description, parent_keys};
use crate::knowledge::Knowledge;
use crate::profile::passage::Passage;

/// A term with more candidates says nothing of what a document is about.
const MOST_CANDIDATES: usize = 32;

/// What a term can speak for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Subject {
    Concept(u64),
    /// Some child of this concept.
    ChildOf(u64),
    Species(u64),
    AnySpecies,
}

/// What a term speaks for in any document, each with a weight of up to 1.
#[derive(Debug, Default)]
pub struct Votes(Vec<(Subject, f32)>);

impl Votes {
    /// Shares one vote among a term's candidates, less the doubt that the corpus casts on each.
    pub fn new<'s>(
        term: u64,
        senses: impl ExactSizeIterator<Item = Sense<'s>>,
        knowledge: Knowledge<'_>,
    ) -> Result<Self> {
        let mut votes = Self::default();
        if senses.len() > MOST_CANDIDATES {
            return Ok(votes);
        }
        let usage = knowledge.profiles().usage(term)?.unwrap_or_default();
        let share = 1.0 / senses.len() as f32;
        for sense in senses {
            let concept = knowledge.concept(sense.cui)?;
            let cui = concept.map_or(sense.cui, |concept| concept.cui);
            let trust = 1.0 - usage.sense(cui).map_or(0.0, |sense| sense.doubt);
            votes.add(Subject::Concept(stable_hash(cui.as_bytes())), trust);
            for parent in concept.into_iter().flat_map(parent_keys) {
                votes.add(Subject::ChildOf(parent), trust * share);
            }
            if let Some(species) = concept.and_then(|concept| concept.species()) {
                votes.add(Subject::Species(stable_hash(species.as_bytes())), trust * share);
                votes.add(Subject::AnySpecies, trust * share);
            }
        }
        Ok(votes)
    }

    pub fn bytes(&self) -> usize {
        4 * size_of::<Self>() + self.0.capacity() * size_of::<(Subject, f32)>()
    }

    /// How far the term is trusted to mean this concept.
    pub fn for_concept(&self, concept: u64) -> f32 {
        self.get(Subject::Concept(concept))
    }

    /// How far it is trusted to mean any of its candidates.
    pub fn trust(&self) -> f32 {
        let concepts = self.0.iter().filter(|(subject, _)| matches!(subject, Subject::Concept(_)));
        concepts.map(|(_, weight)| *weight).fold(0.0, f32::max)
    }

    fn get(&self, subject: Subject) -> f32 {
        self.0.iter().find(|(held, _)| *held == subject).map_or(0.0, |(_, weight)| *weight)
    }

    fn add(&mut self, subject: Subject, weight: f32) {
        match self.0.iter_mut().find(|(held, _)| *held == subject) {
            Some((_, sum)) => *sum += weight,
            None => self.0.push((subject, weight)),
        }
    }
}

/// A distinct term of a text.
#[derive(Clone, Debug)]
pub struct TextTerm {
    pub key: u64,
    /// The words of its first mention.
    pub words: Range<usize>,
    pub votes: Arc<Votes>,
}

/// The tokens and terms of one text. It can be filled again without allocating.
#[derive(Debug, Default)]
pub struct Text {
    pub passage: Passage,
    terms: Vec<TextTerm>,
    by_key: HashMap<u64, usize>,
    votes: HashMap<Subject, f32>,
}

impl Text {
    pub fn clear(&mut self) {
        self.passage.clear();
        self.terms.clear();
        self.by_key.clear();
        self.votes.clear();
    }

    /// Its distinct terms, in reading order.
    pub fn terms(&self) -> &[TextTerm] {
        &self.terms
    }

    /// The term with this key.
    #[inline]
    pub fn term(&self, key: u64) -> Option<&TextTerm> {
        self.by_key.get(&key).map(|&at| &self.terms[at])
    }

    /// Adds a term, unless it is there already. However often it is repeated, it votes once.
    pub fn push_term(&mut self, term: TextTerm) {
        if self.by_key.try_insert(term.key, self.terms.len()).is_ok() {
            for &(subject, weight) in &term.votes.0 {
                *self.votes.entry(subject).or_default() += weight;
            }
            self.terms.push(term);
        }
    }

    /// The terms other than `term` that are likely to mean this concept.
    pub fn other_names(&self, concept: u64, term: u64) -> impl Iterator<Item = &TextTerm> {
        self.terms.iter().filter(move |other| other.key != term && other.votes.for_concept(concept) > 0.5)
    }

    /// What all terms but this one speak for.
    pub fn without(&self, term: u64) -> OtherTerms<'_> {
        OtherTerms { all: &self.votes, own: self.term(term).map(|term| &*term.votes) }
    }
}

/// The votes of all of a text's terms but one.
pub struct OtherTerms<'t> {
    all: &'t HashMap<Subject, f32>,
    own: Option<&'t Votes>,
}

impl OtherTerms<'_> {
    /// How many of them can mean the candidate.
    pub fn naming(&self, candidate: &Description<'_>) -> f32 {
        self.get(Subject::Concept(candidate.key))
    }

    /// How many mean a parent, a sibling or a child of it.
    pub fn kin(&self, candidate: &Description<'_>) -> f32 {
        let through = |&parent| self.get(Subject::Concept(parent)) + self.get(Subject::ChildOf(parent));
        candidate.parents.iter().map(through).sum::<f32>() + self.get(Subject::ChildOf(candidate.key))
    }

    /// From 0 to 1, how far those that have a species agree on this one.
    pub fn agreement(&self, species: u64) -> f32 {
        self.get(Subject::Species(species)) / (self.get(Subject::AnySpecies) + 1.0)
    }

    fn get(&self, subject: Subject) -> f32 {
        let others = |all: &f32| (all - self.own.map_or(0.0, |own| own.get(subject))).max(0.0);
        self.all.get(&subject).map_or(0.0, others)
    }
}
