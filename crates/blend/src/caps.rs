//! How much of a large corpus each part of training reads.

use sensemill_core::{Error, Result};

use crate::profile::lexicon::Lexicon;

/// The caps that keep training's memory flat and its time linear. A model's bytes depend on them.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize,
)]
pub struct Caps {
    /// About how many citations give the lexicon and the table of terms.
    pub sample: u64,
    /// The most words in the lexicon.
    pub words: u64,
    /// About how many citations a common concept is learnt from.
    pub citations_a_concept: u64,
    /// About how many citations are held out to fit the weights, if not the usual share.
    pub held_out: Option<u64>,
}

impl Default for Caps {
    fn default() -> Self {
        Self { sample: 1_000_000, words: 1 << 18, citations_a_concept: 256, held_out: None }
    }
}

impl Caps {
    /// Refuses caps that no model can be made with.
    pub fn check(&self) -> Result<()> {
        let ranges = [
            ("sample", self.sample, u64::from(u32::MAX / 2)),
            ("max-words", self.words, Lexicon::LIMIT as u64),
            ("citations-a-concept", self.citations_a_concept, 100_000),
        ];
        match ranges.into_iter().find(|&(_, value, most)| !(1..=most).contains(&value)) {
            Some((name, value, most)) => {
                Err(Error::refused(format!("{name} is {value}, and must be from 1 to {most}")))
            }
            None => Ok(()),
        }
    }
}
