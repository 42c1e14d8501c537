//! The parse stage: from files of any supported format to [`Document`](sensemill_core::Document)s.
//!
//! A [`Source`] inflates one input and cuts it into [`Chunk`]s of whole records. Its [`Reader`] turns a
//! chunk into a [`Batch`] and keeps nothing from one chunk to the next, so any thread can parse any chunk.
//! [`run`] spreads that work over threads.

mod ahead;
mod batch;
mod chunk;
mod format;
mod inputs;
mod lines;
mod metamap;
mod numbering;
mod options;
mod pipe;
mod pipeline;
mod rewrite;
mod source;
mod text;
mod xml;

pub use batch::Batch;
pub use chunk::{Chunk, Reader};
pub use format::{Format, READER_VERSION};
pub use inputs::{Listing, Skipped, natural_order, refuse_url};
pub use metamap::wsd;
pub use numbering::order_pubmed_files;
pub use options::ReadOptions;
pub use pipeline::{Lane, Parsing, Stage, run};
pub use rewrite::Mappings;
pub use sensemill_core::{Deletion, Reject, Rejects};
pub use source::Source;
pub use text::mapping::Passages;
pub use text::metamap_lite::text_beside;
pub use text::plain::Unit;
pub use text::table::Columns;
pub use text::{jsonl, pubtator};
