//! The extract stage: from a document to the features around each of its spans.
//!
//! Training and disambiguation both call [`Terms::features`], so they cannot disagree.
//!
//! ```
//! use sensemill_core::{Document, Normaliser, SemanticType};
//! use sensemill_extract::{Extraction, Terms};
//!
//! let mut document = Document::default();
//! document.push_text("obstructive stroke caused by heparin therapy");
//! document.push_words(0..document.text().len());
//! for (words, cui, tui) in [(0..1, "C0549186", "T169"), (1..2, "C0038454", "T047"), (4..6, "C0522794", "T061")] {
//!     document.push_span(words, true);
//!     document.push_sense(cui, "", [SemanticType::new(tui)?]);
//! }
//! document.end_sentence();
//!
//! let mut terms = Terms::default();
//! terms.read(&document, &Normaliser::default());
//! let mut stroke = Vec::new();
//! terms.features(1, Extraction::default(), |feature| stroke.push(terms.name(feature).into_owned()));
//! assert_eq!(stroke, ["obstructive", "@ftcn", "cause", "heparin therapy", "@topp"]);
//! # Ok::<(), sensemill_core::TooManyTypes>(())
//! ```

mod lemmas;
mod settings;
mod terms;

pub use lemmas::Lemmas;
pub use settings::{Extraction, FeatureSet, Window};
pub use terms::{Feature, TYPE_MARK, Terms};

/// Changes whenever the same document would give other features, so that counts are made again.
pub const FEATURE_VERSION: u32 = 1;
