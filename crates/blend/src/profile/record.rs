//! One concept's profile, and its record in the model.
//!
//! ```text
//! citations │ words │ topics │ neighbours │ terms
//! ```

use sensemill_disk::bytes::{put_number, take_number};

use crate::profile::sparse::{parts, put_vector, take_vector};
use crate::profile::{Entry, WordId};

/// What the corpus says about a concept. Each vector has length [`UNIT`](crate::profile::UNIT).
#[derive(Clone, Copy, Debug, Default)]
pub struct Profile<'a> {
    /// How many citations it was learnt from. A common concept is learnt from a sample of its citations.
    pub citations: u64,
    /// The most telling words of those citations.
    pub words: &'a [Entry],
    /// Their topics.
    pub topics: &'a [Entry],
    /// The words next to its mentions.
    pub neighbours: &'a [Entry],
    /// Ambiguous words, each with the number of those citations in which it meant this concept.
    pub(crate) terms: &'a [Entry],
}

impl<'a> Profile<'a> {
    pub(crate) fn read(mut record: &'a [u8]) -> Option<Self> {
        let citations = take_number(&mut record)?;
        let mut vector = || take_vector(&mut record);
        Some(Self { citations, words: vector()?, topics: vector()?, neighbours: vector()?, terms: vector()? })
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        put_number(out, self.citations);
        for vector in [self.words, self.topics, self.neighbours, self.terms] {
            put_vector(out, vector);
        }
    }

    /// In how many citations a term that ends in this word was found to mean the concept.
    pub fn uses_of(&self, word: WordId) -> u32 {
        self.terms.iter().map(parts).find(|&(term, _)| term == word).map_or(0, |(_, uses)| uses)
    }
}
