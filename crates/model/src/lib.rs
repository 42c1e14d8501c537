//! The model file, and the card beside it.
//!
//! A model's bytes depend only on the surviving citations and the [`Settings`]. It opens by memory map, and
//! every block is checked before its first use, so damage gives an error and never another answer.

mod card;
mod counts;
mod difference;
mod licensed;
mod model;
mod output;
mod root;
mod settings;
mod writer;

pub use card::{Card, CardInput, IndexingUsed, LabelsUsed};
pub use counts::{Counts, exported_name};
pub use difference::{Change, Difference, Shift};
pub use licensed::LicensedContent;
pub use model::Model;
pub use root::{Summary, VocabularyUsed};
pub use settings::{Method, Settings};
pub use writer::{ModelWriter, TypeModel};
