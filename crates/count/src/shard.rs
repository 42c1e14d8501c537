//! The part of a shard's work that any thread can do: parsing a chunk and finding its terms.

use sensemill_core::{Document, Normaliser, Result};
use sensemill_extract::{Lemmas, Terms};
use sensemill_parse::{Batch, Chunk, Stage};

/// Part of what a thread has for its buffers.
const MEMORY_FOR_LEMMAS: usize = 768 << 10;

/// The stage that readies chunks for counting.
#[derive(Debug)]
pub struct Counting<'a>(pub &'a Normaliser);

/// A chunk's documents, with their terms.
#[derive(Debug, Default)]
pub struct Extracted {
    /// The documents, deletions and rejects.
    pub batch: Batch,
    terms: Vec<Terms>,
}

impl Extracted {
    /// Each document with its terms.
    pub fn documents(&self) -> impl Iterator<Item = (&Document, &Terms)> {
        self.batch.documents().iter().zip(&self.terms)
    }
}

impl Stage for Counting<'_> {
    type Scratch = Lemmas;
    type Product = Extracted;

    fn scratch(&self) -> Lemmas {
        Lemmas::within(MEMORY_FOR_LEMMAS)
    }

    fn process(
        &self,
        chunk: &Chunk,
        lemmas: &mut Lemmas,
        Extracted { batch, terms }: &mut Extracted,
    ) -> Result<()> {
        chunk.parse(batch)?;
        terms.resize_with(terms.len().max(batch.documents().len()), Terms::default);
        for (document, terms) in batch.documents().iter().zip(terms) {
            terms.read_with(document, self.0, lemmas);
        }
        Ok(())
    }
}
