//! How alike two words are, from 0 to 1: by the cosine of their [`Vectors`], or on [`WordNet`].
//!
//! Coverage asks for the nearest word of a text to each word of a definition, so a [`Similarity`] indexes
//! the text once and answers that question, instead of comparing one pair at a time.

mod similarity;
mod vectors;
mod wordnet;

pub use similarity::{Nearest, Similarity};
pub use vectors::{Cosine, Vectors};
pub use wordnet::{InformationContent, Measure, PartOfSpeech, Synset, Taxonomy, WordNet};
