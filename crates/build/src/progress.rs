//! Watching a build from outside: its progress, and its use of memory.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use serde::Serialize;

/// A part of a build.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Finding what has changed.
    #[default]
    Survey,
    /// Parsing and counting shards.
    Count,
    /// Summing their counts.
    Merge,
    /// Training that needs the sums.
    Train,
    /// Writing the model and its card.
    Write,
    /// Passing the gate, and storing a version.
    Publish,
}

/// How far a build has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// What it is doing.
    pub stage: Stage,
    /// The bytes of shards that it has read, as stored.
    pub bytes: u64,
    /// The bytes that it has to read in all, not counting standard input.
    pub total_bytes: u64,
    /// The citations that it has counted.
    pub citations: u64,
}

/// Is told how a build is going, from any thread.
pub trait Observer: Sync {
    /// Called about twenty times a second.
    fn progress(&self, _progress: Progress) {}

    /// Something that the user should read, though the build goes on.
    fn message(&self, _message: &str) {}
}

/// An observer that shows nothing.
#[derive(Debug)]
pub struct Silent;

impl Observer for Silent {}

/// The figures that a build's threads update.
#[derive(Debug, Default)]
pub(crate) struct Meters {
    pub(crate) bytes: AtomicU64,
    pub(crate) total_bytes: AtomicU64,
    pub(crate) citations: AtomicU64,
    pub(crate) peak_anonymous: AtomicU64,
    pub(crate) peak_mapped: AtomicU64,
    stages: Mutex<Vec<(Stage, Instant)>>,
}

impl Meters {
    pub(crate) fn enter(&self, stage: Stage) {
        self.sample_memory();
        self.stages.lock().into_iter().for_each(|mut stages| stages.push((stage, Instant::now())));
    }

    /// The seconds spent in each stage so far.
    pub(crate) fn seconds(&self) -> std::collections::BTreeMap<Stage, f64> {
        let mut seconds = std::collections::BTreeMap::new();
        let mut end = Instant::now();
        for &(stage, start) in self.stages.lock().iter().flat_map(|stages| stages.iter().rev()) {
            *seconds.entry(stage).or_default() += (std::mem::replace(&mut end, start) - start).as_secs_f64();
        }
        seconds
    }

    /// Runs `work`, while another thread, asleep nearly always, samples memory and tells the observer.
    pub(crate) fn watch<T>(&self, observer: &dyn Observer, work: impl FnOnce() -> T) -> T {
        let (working, done) = channel::<()>();
        let watcher = move || {
            while done.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
                self.sample_memory();
                let stage =
                    self.stages.lock().ok().and_then(|stages| Some(stages.last()?.0)).unwrap_or_default();
                let [bytes, total_bytes, citations] =
                    [&self.bytes, &self.total_bytes, &self.citations].map(|n| n.load(Relaxed));
                observer.progress(Progress { stage, bytes, total_bytes, citations });
            }
        };
        std::thread::scope(|scope| {
            // A build does not fail for want of a progress bar.
            let _ = std::thread::Builder::new().stack_size(256 << 10).spawn_scoped(scope, watcher);
            let _stops_the_watcher_when_dropped = working;
            work()
        })
    }

    fn sample_memory(&self) {
        for (peak, key) in [(&self.peak_anonymous, "RssAnon:"), (&self.peak_mapped, "RssFile:")] {
            peak.fetch_max(proc_bytes("self/status", key).unwrap_or_default(), Relaxed);
        }
    }
}

/// A size that Linux reports in kilobytes in a file under `/proc`.
pub(crate) fn proc_bytes(file: &str, key: &str) -> Option<u64> {
    let text = std::fs::read_to_string(format!("/proc/{file}")).ok()?;
    Some(text.split_once(key)?.1.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}
