//! What the `blend` method learns from a corpus, with no labels.
//!
//! - The [`lexicon`] numbers the commonest words, and a [`passage`] is a document in those numbers.
//! - [`topics`] are clusters of citations. They tie together words that never meet in one text.
//! - [`type_cues`] say which semantic types a word points to.
//! - A concept's [`record`] holds the words, topics and neighbours of its unambiguous mentions.
//! - A term's [`usage`] says how often the corpus bears out each of its senses.
//!
//! Every count is an integer, and floating point is used only in a fixed order, so the [`stored`] bytes depend
//! on nothing but the citations.

pub mod lexicon;
pub mod passage;
pub mod record;
pub mod released;
pub mod sparse;
pub mod stored;
pub mod topics;
pub mod type_cues;
pub mod usage;
