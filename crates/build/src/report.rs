//! What a run leaves for the operator.

use std::collections::BTreeMap;
use std::path::PathBuf;

use sensemill_blend::Adapted;
use sensemill_corpus::Losses;
use sensemill_model::Summary;
use sensemill_parse::Skipped;
use serde::{Deserialize, Serialize};

use crate::Stage;

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It wrote the model.
    Built,
    /// The model was up to date, and was not touched.
    Unchanged,
    /// It finished its share of the shards.
    Counted,
    /// It did not finish.
    #[default]
    Failed,
}

/// The record of one run, which it writes to the work folder however it ends.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// How it ended.
    pub outcome: Outcome,
    /// Why it failed.
    pub error: Option<String>,
    /// When it started, in RFC 3339 form.
    pub started: String,
    /// The model's path.
    pub out: PathBuf,
    /// What the model holds.
    pub model: Option<Summary>,
    /// What came of its labels, if it wrote the model.
    pub labels: Option<Adapted>,
    /// What came of the manifest's `[publish]`.
    pub published: Option<serde_json::Value>,
    /// What became of the shards.
    pub shards: ShardOutcomes,
    /// The stored citations that did not survive the merge.
    pub losses: Losses,
    /// How many damaged citations were left out.
    pub damaged_citations: u64,
    /// Those citations, as `file:line: cause`. A long list is cut short.
    pub rejects: Vec<String>,
    /// The files among the sources that were not read.
    pub skipped: Vec<Skipped>,
    /// The last build's shards that are no longer there.
    pub gone: Vec<PathBuf>,
    /// The shards that hold under half of the citations that they did.
    pub shrunk: Vec<Shrunk>,
    /// The shards in which MetaMap hid rival senses.
    pub restricted: Vec<Restricted>,
    /// The wall time of each stage.
    pub seconds: BTreeMap<Stage, f64>,
    /// The process's CPU time.
    pub cpu_seconds: f64,
    /// The threads that it used.
    pub threads: usize,
    /// Its budget.
    pub memory_bytes: usize,
    /// The most anonymous memory that it was seen to hold. The budget bounds this.
    pub peak_memory_bytes: u64,
    /// The most that it was seen to hold of read-only maps, the program's own included.
    pub peak_mapped_bytes: u64,
    /// The bytes of shards that it read, as stored.
    pub bytes_read: u64,
    /// The bytes that it wrote to disk only because memory or descriptors ran short.
    pub bytes_spilt: u64,
}

/// How many shards a run treated in each way.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct ShardOutcomes {
    /// All of them.
    pub total: usize,
    /// Read and counted.
    pub parsed: usize,
    /// Counted again from their stored citations.
    pub recounted: usize,
    /// Finished by an earlier run.
    pub reused: usize,
    /// Not finished.
    pub failed: usize,
}

/// A shard that has lost most of its citations since the last build.
#[derive(Clone, Debug, Serialize)]
pub struct Shrunk {
    /// The shard.
    pub path: PathBuf,
    /// How many it had.
    pub before: u64,
    /// How many it has.
    pub now: u64,
}

/// A shard that MetaMap made with only some semantic types or sources.
#[derive(Clone, Debug, Serialize)]
pub struct Restricted {
    /// The shard.
    pub path: PathBuf,
    /// The options that it was given.
    pub options: Vec<String>,
}

/// A build that ended well, publishing included.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Success {
    /// Whether it wrote the model.
    pub outcome: Outcome,
    /// When it ended, in RFC 3339 form.
    pub ended: String,
}
