//! Runs a build: from [`Options`] to a model, through a work folder that makes every step resumable.
//!
//! ```no_run
//! use sensemill_build::{Build, Options, Silent};
//!
//! let options = Options { sources: vec!["shards/".into()], out: Some("model.smm".into()), ..Options::default() };
//! let report = Build::new(options)?.run(&Silent)?;
//! println!("{} shards parsed", report.shards.parsed);
//! # Ok::<(), sensemill_core::Error>(())
//! ```

mod budget;
mod build;
mod checksum;
mod counting;
mod departures;
mod digest;
mod estimate;
mod exclusions;
mod finishing;
mod frozen;
mod labels;
mod last_build;
mod lexicon;
mod manifest;
mod mapping;
mod options;
mod progress;
mod report;
mod run;
mod session;
mod sources;
mod status;
mod survey;
mod work;

pub use budget::Budget;
pub use build::Build;
pub use estimate::Estimate;
pub use finishing::Publish;
pub use labels::Labels;
pub use manifest::Manifest;
pub use options::Options;
pub use progress::{Observer, Progress, Silent, Stage};
pub use report::{Outcome, Report, Restricted, ShardOutcomes, Shrunk, Success};
pub use run::Task;
pub use sources::SourceSpec;
pub use status::Status;
pub use survey::{ShardStatus, State};
