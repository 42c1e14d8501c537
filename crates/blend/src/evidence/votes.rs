//! The concepts and species that a term speaks for in any document.

use sensemill_core::{Result, Sense, stable_hash};

use super::description::parent_keys;
use crate::knowledge::Knowledge;

/// A term with more candidates says nothing of what a document is about.
const MOST_CANDIDATES: usize = 32;

/// What a term can speak for: the hash of an id, with its kind in place of the lowest two bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subject(u64);

impl Subject {
    const KIND: u64 = 3;
    pub const ANY_SPECIES: Self = Self(3);

    pub fn concept(key: u64) -> Self {
        Self(key & !Self::KIND)
    }

    /// Some child of this concept.
    pub fn child_of(key: u64) -> Self {
        Self(key & !Self::KIND | 1)
    }

    pub fn species(key: u64) -> Self {
        Self(key & !Self::KIND | 2)
    }

    fn is_concept(self) -> bool {
        self.0 & Self::KIND == 0
    }
}

/// A subject, and how far a term speaks for it.
#[derive(Clone, Copy, Debug)]
pub struct Vote {
    pub subject: Subject,
    pub weight: f32,
}

/// The votes of one term, each for another subject.
#[derive(Clone, Copy, Debug, Default)]
pub struct Votes<'v>(pub &'v [Vote]);

impl Votes<'_> {
    #[inline]
    pub fn get(self, subject: Subject) -> f32 {
        self.0.iter().find(|vote| vote.subject == subject).map_or(0.0, |vote| vote.weight)
    }

    /// How far the term is trusted to mean this concept.
    pub fn for_concept(self, concept: u64) -> f32 {
        self.get(Subject::concept(concept))
    }

    /// How far it is trusted to mean any of its candidates.
    pub fn trust(self) -> f32 {
        self.0.iter().filter(|vote| vote.subject.is_concept()).map(|vote| vote.weight).fold(0.0, f32::max)
    }
}

/// Appends a term's votes: one shared among its candidates, less the doubt that the corpus casts on each.
pub fn push_votes<'s>(
    term: u64,
    senses: impl ExactSizeIterator<Item = Sense<'s>>,
    knowledge: Knowledge<'_>,
    out: &mut Vec<Vote>,
) -> Result<()> {
    if senses.len() > MOST_CANDIDATES {
        return Ok(());
    }
    let start = out.len();
    let mut add = |subject, weight| match out[start..].iter_mut().find(|vote| vote.subject == subject) {
        Some(vote) => vote.weight += weight,
        None => out.push(Vote { subject, weight }),
    };
    let usage = knowledge.profiles().usage(term)?.unwrap_or_default();
    let share = 1.0 / senses.len() as f32;
    for sense in senses {
        let concept = knowledge.concept(sense.cui)?;
        let cui = concept.map_or(sense.cui, |concept| concept.cui);
        let trust = 1.0 - usage.sense(cui).map_or(0.0, |sense| sense.doubt);
        add(Subject::concept(stable_hash(cui.as_bytes())), trust);
        for parent in concept.into_iter().flat_map(parent_keys) {
            add(Subject::child_of(parent), trust * share);
        }
        if let Some(species) = concept.and_then(|concept| concept.species()) {
            add(Subject::species(stable_hash(species.as_bytes())), trust * share);
            add(Subject::ANY_SPECIES, trust * share);
        }
    }
    Ok(())
}
