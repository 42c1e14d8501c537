//! The file that holds one shard's parsed citations.
//!
//! A word nearly always has the same candidates, so a word together with the spans that start on it is one
//! *entry* of a dictionary, and a citation is little more than a list of entry numbers. The file is cut into
//! segments, each with its own dictionary, which bounds the memory to write or read it.
//!
//! ```text
//! entry     word │ spans │ (words << 1 | unambiguous, distance of each later word, senses, (cui, name, types)…)…
//! citation  length │ id │ phrases │ short forms │ (words, (entry << 2 | joint)…) for each sentence
//! tag       id as a number << 2 | kind of owner │ the owner's hash, unless it is its own
//! indexing  length │ ids, each ending in a tab
//! ```

mod entries;
mod indexing;
mod lists;
mod read;
mod shard;
mod write;

pub use read::{SegmentReader, StoredCitation};
pub use shard::{Key, Segment, StoredShard, WsdEvidence};
pub use write::CitationsWriter;
