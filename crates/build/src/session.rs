//! One run in the work folder: it holds the lock, and leaves a report however it ends.

use std::sync::Mutex;
use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use rustix::time::{ClockId, clock_gettime};
use sensemill_core::{Error, IoContext, Result};
use sensemill_disk::{AtomicFile, Workspace};

use sensemill_parse::Skipped;

use crate::progress::Meters;
use crate::report::{Restricted, Success};
use crate::sources::Shard;
use crate::survey::Finished;
use crate::work::{LAST_SUCCESS, REPORT};
use crate::{Build, Observer, Outcome, Report, Stage};

/// How many items a list in a report holds.
pub(crate) const MAX_LISTED: usize = 1000;

pub(crate) struct Session<'a> {
    pub(crate) build: &'a Build,
    pub(crate) observer: &'a dyn Observer,
    pub(crate) meters: &'a Meters,
    pub(crate) space: Workspace,
    pub(crate) report: Report,
    /// Whether the user will delete the shards that it counts.
    pub(crate) counts_a_batch: bool,
    is_private: Mutex<bool>,
}

impl Session<'_> {
    /// Runs `work` on the build's threads. Only a `task` shares the work folder.
    pub(crate) fn run(
        build: &Build,
        task: Option<usize>,
        observer: &dyn Observer,
        work: impl FnOnce(&mut Session<'_>) -> Result<Outcome> + Send,
    ) -> Result<Report> {
        let _lock = build.work.lock(task.is_some())?;
        let meters = Meters::default();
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
        let mut session = Session {
            build,
            observer,
            meters: &meters,
            space,
            report,
            counts_a_batch: false,
            is_private: Mutex::new(false),
        };
        let outcome = meters.watch(observer, || build.pool.install(|| work(&mut session)));

        let is_private = *session.is_private.get_mut().unwrap_or_else(PoisonError::into_inner);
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
        let name = task.map_or(REPORT.into(), |task| format!("report-task-{task}.json"));
        let written = Self::write_report(build, &name, &report, is_private);
        outcome.and(written).map(|()| report)
    }

    fn write_report(build: &Build, name: &str, report: &Report, is_private: bool) -> Result<()> {
        AtomicFile::with_json(&build.work.0.join(name), report)?.commit_unsynced()?;
        if matches!(report.outcome, Outcome::Built | Outcome::Unchanged) && build.overrides().is_empty() {
            let ended = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
            let success = Success { outcome: report.outcome, ended };
            AtomicFile::with_json(&build.work.0.join(LAST_SUCCESS), &success)?.commit_unsynced()?;
        }
        // These files name the shards, and may be new in a folder that could not be closed as a whole.
        if is_private { build.work.make_private() } else { Ok(()) }
    }

    /// Closes the work folder to others. No private text is written before this.
    pub(crate) fn keep_private(&self) -> Result<()> {
        let mut is_private = self.is_private.lock().unwrap_or_else(PoisonError::into_inner);
        if !*is_private {
            self.build.work.make_private()?;
            *is_private = true;
        }
        Ok(())
    }

    pub(crate) fn note_skipped(&mut self, mut skipped: Vec<Skipped>) {
        Skipped::messages(&skipped).for_each(|message| self.observer.message(&message));
        skipped.truncate(MAX_LISTED);
        self.report.skipped = skipped;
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

    /// Reports what is wrong with each of `shards`, whose results `finished` holds.
    pub(crate) fn note_faults(&mut self, shards: &[Shard], finished: &[Finished]) {
        self.report.damaged_citations = finished.iter().map(Finished::damaged_citations).sum();
        let damaged =
            shards.iter().zip(finished).filter_map(|(shard, done)| Some((shard, done.rejects.as_ref()?)));
        self.report.rejects =
            damaged.flat_map(|(shard, rejects)| rejects.messages(&shard.path)).take(MAX_LISTED).collect();

        let restrictions =
            shards.iter().zip(finished).map(|(shard, done)| (shard, done.restrictions.names()));
        let restricted = restrictions.filter(|(_, options)| !options.is_empty()).take(MAX_LISTED);
        self.report.restricted =
            restricted.map(|(shard, options)| Restricted { path: shard.path.clone(), options }).collect();
        if let [Restricted { path, options }, others @ ..] = &self.report.restricted[..] {
            let others = if others.is_empty() { "" } else { " and others" };
            self.observer.message(&format!(
                "MetaMap made {}{others} with {}, which hides rival senses, so ambiguous words train as unambiguous",
                path.display(),
                options.join(" and ")
            ));
        }
    }
}
