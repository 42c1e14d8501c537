//! Similarity on WordNet.

mod content;
mod database;
mod morphology;
mod part_of_speech;
mod taxonomy;

pub use content::InformationContent;
pub use database::{Synset, WordNet};
pub use part_of_speech::PartOfSpeech;
pub use taxonomy::{Measure, Taxonomy};
