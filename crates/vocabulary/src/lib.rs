//! Concepts and their names, from UMLS, MeSH, ontologies, gene lists or a user's table, in one
//! memory-mapped file.
//!
//! One table of the file gives each [`Concept`] by its id. Another gives an [`Entry`] for each name, by a key
//! that [`spelling`] makes blind to case and inflection.

mod compile;
mod concept;
mod entry;
mod facts;
mod file;
mod filters;
pub mod ids;
mod output;
mod prefixes;
mod sources;
mod species;
pub mod spelling;
mod vocabulary;

pub use compile::index;
pub use concept::{Concept, NameKind, Relation, is_chemical_type};
pub use entry::{Entry, Reading};
pub use file::Summary;
pub use filters::Filters;
pub use prefixes::{KeyHash, Prospect};
pub use species::Species;
pub use vocabulary::Vocabulary;
