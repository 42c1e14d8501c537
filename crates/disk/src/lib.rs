//! Files, apart from what they mean.
//!
//! - [`input`] opens what users give: plain, gzip or zstd.
//! - [`AtomicFile`] appears whole or not at all, and [`check_output`] says what it may replace.
//! - [`FileWriter`] lays out checksummed blocks under an rkyv root, for [`MappedFile`] or [`BlockFile`] to read.
//! - [`Table`] looks up names in such a file.
//! - [`Sorter`] and [`Runs`] order more records than memory holds.

mod atomic;
mod block;
pub mod bytes;
mod container;
pub mod delimited;
mod folder;
pub mod input;
pub mod interrupt;
mod merge;
mod names;
mod output;
mod run;
mod sorter;
mod stamp;
mod table;

pub use atomic::{AtomicFile, folder_of, read_json, sha256_of, write_json};
pub use block::{Block, BlockFile};
pub use container::{FileKind, FileWriter, MappedFile, Root};
pub use folder::files_below;
pub use merge::{Merge, OpenRuns, Runs, Workspace};
pub use names::Names;
pub use output::check_output;
pub use run::{Run, RunIndex, RunWriter};
pub use sorter::Sorter;
pub use stamp::Stamp;
pub use table::{Table, TableIndex, TableWriter};
