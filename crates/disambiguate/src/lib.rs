//! Choosing among the senses of a span. This crate is all that a program needs to use a model.
//!
//! ```no_run
//! use sensemill_disambiguate::{Disambiguator, Document, Model, Options, SemanticType};
//!
//! let model = Model::open("model.smm".as_ref())?;
//! let disambiguator = Disambiguator::new(Options { model: Some(model.into()), ..Options::default() })?;
//!
//! let mut document = Document::default();
//! document.push_text("Purulent discharge from the wound.");
//! document.push_words(0..document.text().len());
//! document.push_span([1], false);
//! document.push_sense("C0012621", "Body Fluid Discharge", [SemanticType::new("bdsu")?]);
//! document.push_sense("C0030685", "Patient Discharge", [SemanticType::new("hlca")?]);
//! document.end_sentence();
//!
//! for answer in disambiguator.session().answer(&document)? {
//!     println!("{} means {:?}", answer.text, answer.choice);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod blend;
mod coverage;
mod decision;
mod disambiguator;
mod types;

pub use answer::{Answer, Candidate, Reason};
pub use coverage::{Cover, Coverage, CoverageOptions, CoveredWord, Coverer, SimilarityKind};
pub use decision::{Classifier, Decision, Evidence, Scorer};
pub use disambiguator::{Disambiguator, Options, Session};
pub use sensemill_core::{Document, Error, Result, SemanticType};
pub use sensemill_model::{Method, Model};
