//! Turning records in any order into runs, within a budget.

use std::sync::Arc;

use rayon::prelude::*;
use sensemill_core::Result;

use crate::{BlockFile, Run, RunWriter, Runs, Workspace};

/// More than this sorts no faster, and memory should stay flat under a generous budget.
const USEFUL_MEMORY: usize = 128 << 20;

/// Collects records and writes them as sorted runs. Give each thread its own, and merge them together.
#[derive(Debug)]
pub struct Sorter<'a> {
    space: &'a Workspace,
    file: Arc<BlockFile>,
    memory: usize,
    records: Vec<(u64, u32, u32)>,
    values: Vec<u8>,
    runs: Vec<Run>,
}

impl<'a> Sorter<'a> {
    /// A sorter that holds at most `memory` bytes.
    pub fn new(space: &'a Workspace, memory: usize) -> Result<Self> {
        let file = space.temporary()?;
        let memory = memory.min(USEFUL_MEMORY);
        Ok(Self { space, file, memory, records: Vec::new(), values: Vec::new(), runs: Vec::new() })
    }

    /// Adds a record.
    #[inline]
    pub fn push(&mut self, key: u64, value: &[u8]) -> Result<()> {
        // A vector may hold twice the room that it uses.
        if 2 * (size_of_val(&self.records[..]) + self.values.len() + value.len()) > self.memory {
            let before = self.file.size();
            self.write_run()?;
            self.space.note_spill(self.file.size() - before);
        }
        self.records.push((key, self.values.len() as u32, value.len() as u32));
        self.values.extend_from_slice(value);
        Ok(())
    }

    /// Writes what is left, and gives every run.
    pub fn finish(mut self) -> Result<Vec<Run>> {
        self.write_run()?;
        Ok(self.runs)
    }

    fn write_run(&mut self) -> Result<()> {
        if self.records.is_empty() {
            return Ok(());
        }
        self.records.sort_unstable_by_key(|record| record.0);
        let mut run = RunWriter::new(&self.file);
        for (key, start, length) in self.records.drain(..) {
            run.push(key, &self.values[start as usize..][..length as usize])?;
        }
        self.values.clear();
        self.runs.push(Run::in_file(&self.file, run.finish()?.store(&self.file)?));
        Ok(())
    }
}

impl Runs {
    /// Finishes each sorter, on the current rayon pool, and takes all of their runs.
    pub fn of_sorters(sorters: Vec<Sorter<'_>>) -> Result<Self> {
        Ok(Self(sorters.into_par_iter().map(Sorter::finish).collect::<Result<Vec<_>>>()?.concat()))
    }
}
