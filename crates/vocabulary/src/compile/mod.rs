//! Compiling in two external sorts: facts by concept, then names by key.

mod concepts;
mod entries;
mod facts;
mod rrf;
mod table;

use std::path::Path;

use sensemill_core::{Error, Normaliser, Result};
use sensemill_disk::{BlockFile, Runs, Workspace};

use crate::Root;
use crate::pairs::PairWriter;

/// Which rows of the RRF files to keep.
#[derive(Clone, Debug, PartialEq)]
pub struct Filters {
    /// UMLS's codes, such as `ENG`. Preferred names come from the first that a concept has. None means all.
    pub languages: Vec<String>,
    /// The sources (SAB) to keep. None means all.
    pub sources: Vec<String>,
    /// Sources to leave out.
    pub excluded_sources: Vec<String>,
    /// Whether to keep the rows that UMLS marks as obsolete or suppressible.
    pub suppressed: bool,
}

impl Default for Filters {
    fn default() -> Self {
        Self { languages: vec!["ENG".into()], sources: vec![], excluded_sources: vec![], suppressed: false }
    }
}

/// The bytes of one row of an RRF file or a table.
const MAX_ROW: u64 = 1 << 20;

/// Buffers, and sorters that are not too small to be of use.
const MEMORY_A_THREAD: usize = 8 << 20;

pub(crate) fn compile(source: &Path, filters: &Filters, space: &Workspace, out: &BlockFile) -> Result<Root> {
    if space.memory_a_thread() < MEMORY_A_THREAD {
        let needed = (MEMORY_A_THREAD * rayon::current_num_threads()) >> 20;
        return Err(Error::refused(format!("compiling a vocabulary needs --memory of at least {needed}MiB")));
    }
    let facts = match source.is_dir() {
        true => rrf::read(source, filters, space)?,
        false if *filters == Filters::default() => table::read(source, space)?,
        false => {
            return Err(Error::input(
                source,
                "a table has no languages, sources or suppressed rows to filter",
            ));
        }
    };
    let (concepts, names, summary) = concepts::write(facts, space, out)?;
    if summary.concepts == 0 {
        return Err(Error::input(source, "it holds no name of a concept"));
    }
    let pairs = PairWriter::new(summary.names);
    let entries = entries::write(Runs(names), &pairs, space, out)?;
    Ok(Root { normaliser: Normaliser::VERSION, summary, concepts, entries, pairs: out.add(&pairs.finish())? })
}
