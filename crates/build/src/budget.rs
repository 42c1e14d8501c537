//! Dividing `--memory` and `--threads`.

use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;

use bytesize::ByteSize;
use rustix::process::{Resource, getrlimit};
use sensemill_core::{Error, Result};

const MIB: usize = 1 << 20;
const DEFAULT: usize = 2048 * MIB;
/// The program itself, its lists of shards and its one bit a citation, for a corpus of MEDLINE's size.
const BASE: usize = 16 * MIB;
/// Below this a thread spills so often that it slows the others down.
const A_THREAD: usize = 16 * MIB;
/// A thread's stack, inflater, compressor and chunks.
const BUFFERS: usize = 5 * MIB;
/// The zstd window that those buffers have room for, which is that of its default level.
const USUAL_WINDOW: usize = 2 * MIB;
/// What is held of each shard while shards are counted, and what while they are merged.
const A_SHARD_COUNTED: usize = 300;
const A_SHARD_MERGED: usize = 700;
/// Merging goes on with this much a thread, if slowly.
const LEAST_TO_MERGE: usize = 4 * MIB;
/// A worker holds its shard and two results open, each result twice.
const DESCRIPTORS_A_THREAD: u64 = 8;

/// The memory and threads of one process.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The bound on anonymous memory.
    pub memory: usize,
    /// As many threads as were asked for, or fewer if memory or descriptors are short.
    pub threads: usize,
    reserved: usize,
}

/// How the memory is divided while shards are read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shares {
    /// How many shards may be open at once.
    pub(crate) open_shards: usize,
    /// What each may use for storing its citations, and again for counting them.
    pub(crate) table: usize,
    /// The largest zstd window that each may have.
    pub(crate) max_window: u64,
}

impl Budget {
    /// Applies the defaults, after setting aside `held` bytes for what the process has loaded.
    pub fn new(memory: Option<ByteSize>, threads: Option<NonZeroUsize>, held: usize) -> Result<Self> {
        let reserved = BASE + held;
        let needed = (BASE + held + 2 * A_THREAD).next_multiple_of(MIB);
        let memory = match memory {
            Some(memory) => usize::try_from(memory.as_u64()).unwrap_or(usize::MAX),
            None => (allowed_memory() / 2).clamp(needed, DEFAULT.max(needed)),
        };
        if memory < needed {
            let given = ByteSize(memory as u64);
            let needed = needed / MIB;
            return Err(Error::refused(format!(
                "--memory {given} is too small: this needs at least {needed}MiB"
            )));
        }
        let threads =
            threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let descriptors = getrlimit(Resource::Nofile)
            .current
            .map_or(usize::MAX, |limit| (limit / DESCRIPTORS_A_THREAD) as usize);
        let budget = Self { memory, threads, reserved };
        Ok(Self { threads: threads.min(budget.shared() / A_THREAD).min(descriptors).max(1), ..budget })
    }

    /// A pool of that many threads.
    pub fn pool(&self) -> Result<rayon::ThreadPool> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).stack_size(MIB).build();
        pool.map_err(|cause| Error::refused(format!("cannot start {} threads: {cause}", self.threads)))
    }

    /// What parsing one very long record may take.
    pub fn for_a_record(&self) -> usize {
        (self.memory - self.reserved) / 6
    }

    /// What the threads divide among them.
    pub fn shared(&self) -> usize {
        self.memory - self.reserved - self.for_a_record()
    }

    /// The shares for reading this many shards, whose largest zstd window is `window`.
    pub(crate) fn for_reading(&self, shards: usize, window: u64) -> Result<Shares> {
        let window = usize::try_from(window).unwrap_or(usize::MAX).min(4096 * MIB);
        let beyond_buffers = if window > USUAL_WINDOW { window } else { 0 };
        let list = (shards * A_SHARD_COUNTED).saturating_sub(BASE / 4);
        let shared = self.shared().saturating_sub(list);
        if shared < beyond_buffers + A_THREAD {
            let cause = if beyond_buffers > list {
                format!("a zstd window of {}, as --long makes,", ByteSize(window as u64))
            } else {
                format!("a list of {shards} files")
            };
            return Err(
                self.too_small(&cause, self.reserved + (list + beyond_buffers + A_THREAD) * 6 / 5 * 4 / 3)
            );
        }
        let open_shards = self.threads.min(shared / (beyond_buffers + A_THREAD));
        let table = (shared / open_shards - beyond_buffers - BUFFERS) / 2;
        // A later frame may have a larger window than the first.
        let max_window = window.max(USUAL_WINDOW).max(1 << (table / 2).min(128 * MIB).ilog2());
        Ok(Shares { open_shards, table, max_window: max_window as u64 })
    }

    /// The window to allow for in a pipe, which cannot be looked into beforehand.
    pub(crate) fn window_of_pipe(&self) -> u64 {
        1 << (self.shared() / 3).clamp(USUAL_WINDOW, 128 * MIB).ilog2()
    }

    /// What merging and training may use. By then no record is parsed, so its share goes to the list of shards.
    pub(crate) fn for_merging(&self, shards: usize) -> Result<usize> {
        let held = self.reserved - BASE * 3 / 4 + shards * A_SHARD_MERGED;
        let needed = held + self.threads * LEAST_TO_MERGE;
        if self.memory < needed {
            return Err(self.too_small(&format!("a list of {shards} files"), needed * 4 / 3));
        }
        Ok(self.shared().min(self.memory - held))
    }

    /// `enough` leaves room for what a larger budget gives to more threads and their mappers.
    fn too_small(&self, cause: &str, enough: usize) -> Error {
        let given = ByteSize(self.memory as u64);
        Error::refused(format!(
            "--memory {given} is too small: {cause} needs about {}MiB",
            enough.div_ceil(MIB)
        ))
    }
}

/// The least of the machine's memory, the process's limit, and the limits of its control groups.
fn allowed_memory() -> usize {
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let groups = groups
        .lines()
        .filter_map(|line| line.splitn(3, ':').nth(2))
        .flat_map(|group| Path::new(group).ancestors());
    let files = groups.flat_map(|group| {
        let group = group.display();
        [
            format!("/sys/fs/cgroup{group}/memory.max"),
            format!("/sys/fs/cgroup/memory{group}/memory.limit_in_bytes"),
        ]
    });
    let limits = files.filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok());
    let limits = limits
        .chain(getrlimit(Resource::Data).current)
        .chain(crate::progress::proc_bytes("meminfo", "MemTotal:"));
    limits.min().map_or(usize::MAX, |limit| usize::try_from(limit).unwrap_or(usize::MAX))
}
