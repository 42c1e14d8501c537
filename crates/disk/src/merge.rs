//! Merging any number of runs within limits on memory and open files, in parallel by key range.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use sensemill_core::Result;

use crate::run::{BLOCK_BYTES, Cursor, OpenRun};
use crate::{BlockFile, Run, RunIndex, RunWriter};

/// What out-of-core work may use: a folder, and memory to share among the current rayon pool's threads.
#[derive(Debug)]
pub struct Workspace {
    folder: PathBuf,
    memory: usize,
    spilt: AtomicU64,
}

impl Workspace {
    /// A workspace whose nameless temporary files go in `folder`.
    pub fn new(folder: &Path, memory: usize) -> Self {
        Self { folder: folder.into(), memory, spilt: AtomicU64::new(0) }
    }

    /// All of the memory.
    pub fn memory(&self) -> usize {
        self.memory
    }

    /// One thread's share of the memory.
    pub fn memory_a_thread(&self) -> usize {
        self.memory / rayon::current_num_threads()
    }

    /// A new temporary file.
    pub fn temporary(&self) -> Result<Arc<BlockFile>> {
        BlockFile::temporary(&self.folder).map(Arc::new)
    }

    /// Records bytes that went to disk only because memory or descriptors ran short.
    pub fn note_spill(&self, bytes: u64) {
        self.spilt.fetch_add(bytes, Ordering::Relaxed);
    }

    /// The sum of those bytes.
    pub fn spilt(&self) -> u64 {
        self.spilt.load(Ordering::Relaxed)
    }

    /// How many runs one merge may read at once, using half of the memory.
    fn fan_in(&self) -> usize {
        let descriptors = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
        let by_descriptors = descriptors.map_or(usize::MAX, |limit| limit as usize / 2);
        (self.memory_a_thread() / (3 * BLOCK_BYTES)).min(by_descriptors).max(2)
    }
}

/// Runs waiting to be merged. Records with equal keys come out in no particular order.
#[derive(Debug, Default)]
pub struct Runs(pub Vec<Run>);

impl Runs {
    /// Opens the runs, after merging groups of them into longer ones if they are too many.
    pub fn open(self, space: &Workspace) -> Result<OpenRuns> {
        self.open_combining(space, |mut merge, out| {
            while let Some((key, value)) = merge.next_record()? {
                out.push(key, value)?;
            }
            Ok(())
        })
    }

    /// Like [`open`](Self::open), where `transfer` may combine records on their way into a longer run.
    pub fn open_combining(
        self,
        space: &Workspace,
        transfer: impl Fn(Merge<'_>, &mut RunWriter<'_>) -> Result<()> + Sync,
    ) -> Result<OpenRuns> {
        let mut runs = self.0;
        let fan_in = space.fan_in();
        while runs.len() > fan_in {
            let file = space.temporary()?;
            let mut longer = Vec::new();
            // Merge no more than it takes to get within the fan-in.
            while runs.len() > 1 && runs.len() + longer.len() > fan_in {
                let excess = runs.len() + longer.len() - fan_in;
                let group = runs.split_off(runs.len() - (excess + 1).min(fan_in).min(runs.len()));
                let ranges = OpenRuns::new(&group)?.map_ranges(0, |merge| {
                    let mut out = RunWriter::new(&file);
                    transfer(merge, &mut out)?;
                    out.finish()
                })?;
                let index = RunIndex::join(ranges);
                longer.push(Run::in_file(&file, index.store(&file)?));
            }
            space.note_spill(file.size());
            runs.append(&mut longer);
        }
        OpenRuns::new(&runs)
    }
}

/// Runs that are few enough for every thread to merge at once.
#[derive(Debug)]
pub struct OpenRuns(Vec<OpenRun>);

impl OpenRuns {
    fn new(runs: &[Run]) -> Result<Self> {
        runs.iter().map(Run::open).collect::<Result<_>>().map(Self)
    }

    /// The records with these keys, in key order.
    pub fn merge(&self, keys: RangeInclusive<u64>) -> Result<Merge<'_>> {
        let mut cursors: Vec<_> = self.0.iter().map(|run| Cursor::new(run, &keys)).collect();
        let mut heap = BinaryHeap::new();
        for (number, cursor) in cursors.iter_mut().enumerate() {
            while let Some(key) = cursor.advance()? {
                if key >= *keys.start() {
                    heap.push(Reverse((key, number)));
                    break;
                }
            }
        }
        Ok(Merge { cursors, heap, last_key: *keys.end(), is_started: false })
    }

    /// Merges ranges of about equal size in parallel, and gives their results in key order.
    ///
    /// Each range starts at a multiple of two to the power `alignment`. Where they start depends on the
    /// threads and the runs, so a reproducible result must not depend on it.
    pub fn map_ranges<T: Send>(
        &self,
        alignment: u32,
        work: impl Fn(Merge<'_>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut keys: Vec<u64> =
            self.0.iter().flat_map(|run| &run.index.0).map(|(first, _)| *first).collect();
        keys.sort_unstable();
        let ranges = match rayon::current_num_threads() {
            1 => 1,
            threads => (2 * threads).min(keys.len()),
        };
        let mut starts = vec![0];
        starts.extend((1..ranges).map(|range| keys[range * keys.len() / ranges] >> alignment << alignment));
        starts.dedup();
        let ends = starts[1..].iter().map(|next| next - 1).chain([u64::MAX]);
        let ranges: Vec<_> = starts.iter().zip(ends).map(|(&start, end)| start..=end).collect();
        ranges.into_par_iter().with_max_len(1).map(|keys| work(self.merge(keys)?)).collect()
    }
}

/// The records of several runs, in key order.
#[derive(Debug)]
pub struct Merge<'a> {
    cursors: Vec<Cursor<'a>>,
    heap: BinaryHeap<Reverse<(u64, usize)>>,
    last_key: u64,
    is_started: bool,
}

impl Merge<'_> {
    /// The next key and value.
    #[inline]
    pub fn next_record(&mut self) -> Result<Option<(u64, &[u8])>> {
        if std::mem::replace(&mut self.is_started, true)
            && let Some(mut least) = self.heap.peek_mut()
        {
            match self.cursors[least.0.1].advance()? {
                Some(key) => least.0.0 = key,
                None => drop(PeekMut::pop(least)),
            }
        }
        let least = self.heap.peek().filter(|least| least.0.0 <= self.last_key);
        Ok(least.map(|&Reverse((key, run))| (key, self.cursors[run].value())))
    }

    /// The error for a record just returned that does not hold what it should.
    pub fn malformed(&self) -> sensemill_core::Error {
        self.cursors[self.heap.peek().map_or(0, |least| least.0.1)].malformed()
    }
}
