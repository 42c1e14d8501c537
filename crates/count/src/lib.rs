//! The count stage: one shard's result, in two files.
//!
//! Its [citations](StoredShard) are the parsed documents in a compact form, so that other settings never
//! need the shard again. Its [counts](ShardCounts) are exact and unpruned, in runs sorted by the hash of
//! each feature.

mod counter;
mod counts;
mod names;
mod record;
mod shard;
mod store;

pub use counter::{Counter, Sign};
pub use counts::{CountsWriter, ShardCounts};
pub use record::FeatureCounts;
pub use shard::{Counting, Extracted};
pub use store::{CitationsWriter, Key, Segment, SegmentReader, StoredCitation, StoredShard, WsdEvidence};
