//! The count stage: one shard's [counts](ShardCounts), exact and unpruned, in runs sorted by the hash of
//! each feature.

mod counter;
mod counts;
mod record;
mod shard;

pub use counter::{Counter, Sign};
pub use counts::{CountsWriter, ShardCounts};
pub use record::FeatureCounts;
pub use shard::{Counting, Extracted};
