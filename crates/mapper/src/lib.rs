//! Sentences, words and longest dictionary match, for text that MetaMap has not seen.
//!
//! ```no_run
//! use sensemill_core::Document;
//! use sensemill_mapper::Mapper;
//! use sensemill_vocabulary::Vocabulary;
//!
//! let vocabulary = Vocabulary::open("umls.vocabulary".as_ref())?;
//! let mut document = Document::default();
//! document.push_text("She caught a cold.");
//! Mapper::new(Some(&vocabulary)).map(&mut document, &[], &[])?;
//! assert_eq!(&document.text()[document.place(&document.spans()[0])], "cold");
//! # Ok::<(), sensemill_core::Error>(())
//! ```

mod dictionary;
mod known;
mod mapper;
mod mention;
mod readings;
mod senses;
mod sentences;
mod short_forms;
mod token;

pub use mapper::Mapper;
pub use mention::{Candidate, Mention, byte_positions};
