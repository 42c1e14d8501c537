//! The corpus that both trainers read.
//!
//! Each shard's parsed documents are [stored](StoredShard) in a compact form, so that other settings never
//! need the shard again. A [`Corpus`] is the stored shards of one build, and [`find_survivors`] marks the
//! citations that a later shard revises or deletes, or that the user excludes.

mod corpus;
mod join;
mod store;
mod survivors;

pub use corpus::Corpus;
pub use store::{CitationsWriter, Key, Segment, SegmentReader, StoredCitation, StoredShard, WsdEvidence};
pub use survivors::{Losses, PmidBlock, Survivors, find_survivors};
