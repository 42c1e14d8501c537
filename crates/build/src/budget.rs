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

impl Budget {
    /// Applies the defaults, after setting aside `held` bytes for what the process has loaded.
    pub fn new(memory: Option<ByteSize>, threads: Option<NonZeroUsize>, held: usize) -> Result<Self> {
        let (reserved, needed) = (BASE + held, (BASE + held + 2 * A_THREAD).next_multiple_of(MIB));
        let memory = match memory {
            Some(memory) => usize::try_from(memory.as_u64()).unwrap_or(usize::MAX),
            None => (allowed_memory() / 2).clamp(needed, DEFAULT.max(needed)),
        };
        if memory < needed {
            let (given, needed) = (ByteSize(memory as u64), needed / MIB);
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

    /// What a thread may use for storing a shard's citations, and what for counting them.
    pub(crate) fn for_a_shard(&self) -> (usize, usize) {
        let tables = self.shared() / self.threads - BUFFERS;
        (tables / 2, tables / 2)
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
