//! The ways to run a build.

use std::collections::HashSet;

use sensemill_core::{Error, Result};

use crate::digest::key_of;
use crate::frozen::FrozenList;
use crate::session::Session;
use crate::sources::Shard;
use crate::{Build, Observer, Outcome, Publish, Report};

/// One of several processes that count a build's shards.
#[derive(Clone, Debug, clap::Args)]
pub struct Task {
    /// This task's number; count from 0 or from 1
    #[arg(long, value_name = "I", default_value_t = 0, requires = "of")]
    pub task: usize,
    /// How many tasks share the shards
    #[arg(long, value_name = "N", default_value = "1", requires = "task")]
    pub of: std::num::NonZeroUsize,
    /// Count the shards that are here now, and pass over the others: for a corpus that comes in batches
    #[arg(long)]
    pub available: bool,
}

impl Build {
    /// Counts whatever is not counted yet, and brings the model up to date.
    pub fn run(&self, observer: &dyn Observer) -> Result<Report> {
        self.run_and_publish(observer, None)
    }

    /// Like [`run`](Self::run), with a last step that the work folder's lock and the report cover.
    pub fn run_and_publish(&self, observer: &dyn Observer, publish: Option<&Publish<'_>>) -> Result<Report> {
        self.check_output()?;
        Session::run(self, None, observer, |session| {
            let (shards, skipped) = self.shards()?;
            session.note_skipped(skipped);
            self.budget.for_merging(shards.len())?;
            session.healing(|session| {
                let finished = session.count(&shards)?;
                session.note_faults(&shards, &finished);
                session.finish(&shards, &finished, publish)
            })
        })
    }

    /// Counts one task's share of the shards that are frozen for `run`, or of those that are available.
    pub fn count(&self, task: &Task, run: &str, observer: &dyn Observer) -> Result<Report> {
        if task.task > task.of.get() {
            return Err(Error::refused(format!("there is no task {} of {}", task.task, task.of)));
        }
        Session::run(self, Some(task.task), observer, |session| {
            if task.available {
                FrozenList::discard(self, run)?;
                return self.count_available(task, session);
            }
            let list = FrozenList::of(self, run)?.shards;
            if task.task % task.of == 0 {
                self.note_late(&list, session);
            }
            let shards: Vec<_> = list.into_iter().skip(task.task % task.of).step_by(task.of.get()).collect();
            let finished = session.healing(|session| session.count(&shards))?;
            session.note_faults(&shards, &finished);
            Ok(Outcome::Counted)
        })
    }

    /// The user deletes the files next, so this ends only when it has counted all that are there.
    fn count_available(&self, task: &Task, session: &mut Session<'_>) -> Result<Outcome> {
        // A share by name stays the same while files come and go.
        let is_own = |shard: &Shard| {
            u128::from_le_bytes(key_of(&shard.path).0) % task.of.get() as u128
                == (task.task % task.of) as u128
        };
        session.counts_a_batch = true;
        let mut counted = None;
        loop {
            let (mut shards, skipped) = self.unordered_shards()?;
            shards.retain(|shard| is_own(shard) && shard.path.exists());
            if counted.as_ref() == Some(&shards) {
                session.note_skipped(skipped);
                if let Some(shard) = shards.iter().find(|shard| shard.checksum.is_none()) {
                    let path = shard.path.display();
                    session
                        .observer
                        .message(&format!("{path} has no checksum, so a build needs the file itself"));
                }
                return Ok(Outcome::Counted);
            }
            let finished = session.healing(|session| session.count(&shards))?;
            session.note_faults(&shards, &finished);
            counted = Some(shards);
        }
    }

    /// Makes the model from what the tasks of `run` have counted.
    pub fn merge(&self, run: &str, observer: &dyn Observer, publish: Option<&Publish<'_>>) -> Result<Report> {
        self.check_output()?;
        Session::run(self, None, observer, |session| {
            let list = FrozenList::of(self, run)?;
            self.note_late(&list.shards, session);
            let outcome = session.healing(|session| {
                let finished = list.results(self)?;
                session.report.shards.total = finished.len();
                session.report.shards.reused = finished.len();
                session.note_faults(&list.shards, &finished);
                session.finish(&list.shards, &finished, publish)
            })?;
            FrozenList::discard(self, run).map(|()| outcome)
        })
    }

    /// Reports the files among the sources that a frozen list lacks. The sources need not be there.
    fn note_late(&self, frozen: &[Shard], session: &mut Session<'_>) {
        let Ok((shards, skipped)) = self.shards() else { return };
        session.note_skipped(skipped);
        let listed: HashSet<_> = frozen.iter().map(|shard| &shard.path).collect();
        for late in shards.iter().filter(|shard| !listed.contains(&shard.path)) {
            let path = late.path.display();
            session.observer.message(&format!("{path} came after this run began, and waits for the next"));
        }
    }
}
