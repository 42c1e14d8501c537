//! Choosing among the senses of a term. This crate is all that a program needs to use a model.
//!
//! Open a [`Disambiguator`] once and share it. Each thread takes a [`Session`] from it, or leases one from a
//! [`SessionPool`], and gets an [`Answer`] for each span.
//!
//! # Text
//!
//! With a vocabulary, a session finds the terms itself.
//!
//! ```no_run
//! use sensemill_disambiguate::Disambiguator;
//!
//! let disambiguator = Disambiguator::open("model.smm", Some("umls.smv".as_ref()))?;
//! for answer in disambiguator.session().text("Purulent discharge drained from the wound.")? {
//!     println!("{} means {:?}", answer.text, answer.choice);
//! }
//! # Ok::<(), sensemill_disambiguate::Error>(())
//! ```
//!
//! # Another linker's mentions
//!
//! A [`Mention`] is a range of bytes with its candidates. [`Options`] sets everything else.
//!
//! ```no_run
//! use sensemill_disambiguate::{Disambiguator, GivenCandidate, Mention, Model, Options, SemanticType};
//!
//! let model = Some(Model::open("model.smm".as_ref())?.into());
//! let disambiguator = Disambiguator::new(Options { model, min_confidence: 0.6, ..Options::default() })?;
//! let candidates = vec![
//!     GivenCandidate { types: vec![SemanticType::new("bdsu")?], ..GivenCandidate::new("C0012621") },
//!     GivenCandidate { types: vec![SemanticType::new("T058")?], ..GivenCandidate::new("C0030685") },
//! ];
//! let mut session = disambiguator.session();
//! let answers = session.mentions("Purulent discharge drained.", &[Mention { place: 9..18, candidates }])?;
//! println!("{:?}", answers[0].choice);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Your own words and spans
//!
//! Fill a [`Document`] and give it to [`Session::answer`].

mod answer;
mod blend;
mod coverage;
mod decision;
mod disambiguator;
mod options;
mod other_ids;
mod pool;
mod pulled;
mod session;
mod types;

pub use answer::{Answer, Candidate, Reason};
pub use coverage::{Cover, CoverSink, Coverage, CoverageOptions, CoveredWord, Coverer, SimilarityKind};
pub use decision::{Classifier, Decision, Evidence, Scorer, Sink};
pub use disambiguator::Disambiguator;
pub use options::{Asking, Options};
pub use pool::{Lease, SessionPool};
pub use pulled::pulled_vocabulary;
pub use sensemill_core::{Document, Error, Result, SemanticType};
pub use sensemill_mapper::{Candidate as GivenCandidate, Mention, byte_positions};
pub use sensemill_model::{Method, Model};
pub use sensemill_vocabulary::{Concept, Vocabulary};
pub use session::Session;
