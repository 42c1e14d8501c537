//! The file that holds one shard's counts.

use std::path::Path;
use std::sync::Arc;

use sensemill_core::{Document, Result, Totals};
use sensemill_disk::{AtomicFile, Block, BlockFile, FileKind, FileWriter, Run};
use sensemill_extract::{Extraction, Terms};

use crate::{Counter, Sign};

const KIND: FileKind = FileKind { magic: *b"SMILLCNT", version: 1, noun: "counts file" };

/// The root of a counts file.
#[derive(Debug, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct ShardCounts {
    /// The totals of every citation in the shard, surviving or not.
    pub totals: Totals,
    runs: Vec<Block>,
}

impl ShardCounts {
    /// Checks the file's frame and reads its root.
    pub fn open(path: &Path) -> Result<Self> {
        BlockFile::open(path)?.root(KIND)
    }

    /// Its runs, given the path that it was opened from.
    pub fn runs(&self, path: &Path) -> impl Iterator<Item = Run> {
        let path = Arc::<Path>::from(path);
        self.runs.iter().map(move |&index| Run::at_path(path.clone(), index))
    }
}

/// Counts documents into a counts file.
#[derive(Debug)]
pub struct CountsWriter {
    file: FileWriter,
    counter: Counter,
}

impl CountsWriter {
    /// Starts a file that will replace `path`, counting in at most `memory` bytes.
    pub fn create(path: &Path, extraction: Extraction, memory: usize) -> Result<Self> {
        let file = FileWriter::create(path, KIND)?;
        Ok(Self { counter: Counter::new(file.blocks().clone(), extraction, Sign::Plus, memory), file })
    }

    /// Counts a document, given its terms.
    pub fn add(&mut self, document: &Document, terms: &Terms) -> Result<()> {
        self.counter.add(document, terms)
    }

    /// Gives the file to commit, and the bytes written early for lack of memory.
    pub fn finish(self) -> Result<(AtomicFile, u64)> {
        let (runs, totals, spilt) = self.counter.finish()?;
        Ok((self.file.finish(&ShardCounts { totals, runs })?, spilt))
    }
}
