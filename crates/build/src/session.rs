//! One run in the work folder: it holds the lock, and leaves a report however it ends.

use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use rustix::time::{ClockId, clock_gettime};
use sensemill_core::{Error, IoContext, Result};
use sensemill_disk::{AtomicFile, Workspace};

use crate::progress::Meters;
use crate::sources::Shard;
use crate::survey::Finished;
use crate::{Build, Observer, Outcome, Report, Stage};

/// How many lines about damaged citations a report holds.
const MAX_REJECTS: usize = 1000;

pub(crate) struct Session<'a> {
    pub(crate) build: &'a Build,
    pub(crate) observer: &'a dyn Observer,
    pub(crate) meters: &'a Meters,
    pub(crate) space: Workspace,
    pub(crate) report: Report,
}

impl Session<'_> {
    /// Runs `work` on the build's threads. Only a `task` shares the work folder.
    pub(crate) fn run(
        build: &Build,
        task: Option<usize>,
        observer: &dyn Observer,
        work: impl FnOnce(&mut Session<'_>) -> Result<Outcome> + Send,
    ) -> Result<Report> {
        let (_lock, meters) = (build.work.lock(task.is_some())?, Meters::default());
        meters.enter(Stage::Survey);
        if task.is_none() {
            build.work.remove_drafts()?;
        }
        let report = Report {
            started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            out: build.out.clone(),
            threads: build.budget.threads,
            memory_bytes: build.budget.memory,
            ..Report::default()
        };
        let space = Workspace::new(&build.work.0, build.budget.shared());
        let mut session = Session { build, observer, meters: &meters, space, report };
        let outcome = meters.watch(observer, || build.pool.install(|| work(&mut session)));

        let cpu = clock_gettime(ClockId::ProcessCPUTime);
        let report = Report {
            outcome: outcome.as_ref().copied().unwrap_or_default(),
            error: outcome.as_ref().err().map(Error::to_string),
            seconds: meters.seconds(),
            cpu_seconds: cpu.tv_sec as f64 + cpu.tv_nsec as f64 / 1e9,
            peak_memory_bytes: meters.peak_anonymous.load(Relaxed),
            peak_mapped_bytes: meters.peak_mapped.load(Relaxed),
            bytes_read: meters.bytes.load(Relaxed),
            bytes_spilt: session.space.spilt(),
            ..session.report
        };
        report.rejects.iter().for_each(|reject| observer.message(reject));
        let name = task.map_or("report.json".into(), |task| format!("report-task-{task}.json"));
        let written =
            AtomicFile::with_json(&build.work.0.join(name), &report).and_then(AtomicFile::commit_unsynced);
        outcome.and(written).map(|()| report)
    }

    /// Runs `work` until it meets no damaged result, removing each that it does meet so that it is made again.
    pub(crate) fn healing<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        let mut removed = Vec::new();
        loop {
            match work(self) {
                Err(Error::Damaged { path, cause })
                    if self.build.work.holds_result(&path) && !removed.contains(&path) =>
                {
                    self.observer
                        .message(&format!("{} is damaged ({cause}), so it is discarded", path.display()));
                    std::fs::remove_file(&path).cannot("remove", &path)?;
                    removed.push(path);
                    self.meters.enter(Stage::Survey);
                }
                outcome => return outcome,
            }
        }
    }

    /// Puts the damaged citations of `finished`, which holds the result of each of `shards`, in the report.
    pub(crate) fn note_rejects(&mut self, shards: &[Shard], finished: &[Finished]) {
        self.report.damaged_citations = finished.iter().map(|shard| shard.rejects.count).sum();
        let messages =
            shards.iter().zip(finished).flat_map(|(shard, done)| done.rejects.messages(&shard.path));
        self.report.rejects = messages.take(MAX_REJECTS).collect();
    }
}
