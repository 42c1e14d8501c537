//! The parse stage: from files of any supported format to [`Document`](sensemill_core::Document)s.
//!
//! A [`Source`] inflates one input and cuts it into [`Chunk`]s of whole records. Its [`Reader`] turns a
//! chunk into a [`Batch`] and keeps nothing from one chunk to the next, so any thread can parse any chunk.
//! [`run`] spreads that work over threads.

mod ahead;
mod batch;
mod crew;
mod format;
mod inputs;
mod lines;
mod metamap;
mod metamap_tree;
pub mod mmo;
mod source;
mod text;
mod xml;

pub use batch::Batch;
pub use crew::{Lane, Parsing, Stage, run};
pub use format::{Format, ReadOptions, Reader};
pub use inputs::{natural_order, shards_in};
pub use metamap_tree::wsd;
pub use sensemill_core::{Deletion, Reject, Rejects};
pub use source::{Chunk, Source};
pub use text::{Passages, Unit, jsonl, order_pubmed_files, pubtator};

/// Changes whenever any reader would give other documents for the same bytes, so that stored citations
/// are parsed again.
pub const READER_VERSION: u32 = 1;
