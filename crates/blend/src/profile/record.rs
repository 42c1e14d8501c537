//! One concept's profile, and its record in the model.
//!
//! ```text
//! citations │ words │ topics │ neighbours
//! ```

use std::borrow::Cow;

use sensemill_disk::bytes::{put_number, take_number};

use super::sparse::{Entry, put_vector, take_vector};

/// What the corpus says about a concept. Each vector has length [`UNIT`](super::sparse::UNIT).
#[derive(Clone, Debug, Default)]
pub struct Profile<'a> {
    /// About how many citations name it unambiguously. A common concept is learnt from a sample of them.
    pub citations: u64,
    /// The most telling words of those citations.
    pub words: Cow<'a, [Entry]>,
    /// Their topics.
    pub topics: Cow<'a, [Entry]>,
    /// The words next to its mentions.
    pub neighbours: Cow<'a, [Entry]>,
}

impl<'a> Profile<'a> {
    pub fn read(mut record: &'a [u8]) -> Option<Self> {
        let citations = take_number(&mut record)?;
        let mut vector = || take_vector(&mut record).map(Cow::Borrowed);
        Some(Self { citations, words: vector()?, topics: vector()?, neighbours: vector()? })
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        put_number(out, self.citations);
        for vector in [&self.words, &self.topics, &self.neighbours] {
            put_vector(out, vector);
        }
    }
}
