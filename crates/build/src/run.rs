//! The ways to run a build.

use sensemill_core::{Error, Result};

use crate::frozen::FrozenList;
use crate::session::Session;
use crate::survey::Survey;
use crate::{Build, Observer, Outcome, Publish, Report, ShardStatus};

/// One of several processes that count a build's shards.
#[derive(Clone, Debug, clap::Args)]
pub struct Task {
    /// This task's number; count from 0 or from 1
    #[arg(long, value_name = "I", default_value_t = 0, requires = "of")]
    pub task: usize,
    /// How many tasks share the shards
    #[arg(long, value_name = "N", default_value = "1", requires = "task")]
    pub of: std::num::NonZeroUsize,
    /// Pass over listed shards whose files are not here, to count a corpus in batches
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
        Session::run(self, None, observer, |session| {
            let shards = self.shards()?;
            session.healing(|session| {
                let finished = session.count(&shards)?;
                session.note_rejects(&shards, &finished);
                session.finish(&shards, &finished, publish)
            })
        })
    }

    /// Counts one task's share of the shards that are frozen for `run`.
    pub fn count(&self, task: &Task, run: &str, observer: &dyn Observer) -> Result<Report> {
        if task.task > task.of.get() {
            return Err(Error::refused(format!("there is no task {} of {}", task.task, task.of)));
        }
        Session::run(self, Some(task.task), observer, |session| {
            let share = FrozenList::of(self, run)?
                .shards
                .into_iter()
                .skip(task.task % task.of)
                .step_by(task.of.get());
            let shards: Vec<_> = share.filter(|shard| !task.available || shard.path.exists()).collect();
            let finished = session.healing(|session| session.count(&shards))?;
            session.note_rejects(&shards, &finished);
            Ok(Outcome::Counted)
        })
    }

    /// Makes the model from what the tasks of `run` have counted.
    pub fn merge(&self, run: &str, observer: &dyn Observer, publish: Option<&Publish<'_>>) -> Result<Report> {
        Session::run(self, None, observer, |session| {
            let list = FrozenList::of(self, run)?;
            let listed: std::collections::HashSet<_> = list.shards.iter().map(|shard| &shard.path).collect();
            for late in self.shards().iter().flatten().filter(|shard| !listed.contains(&shard.path)) {
                observer.message(&format!(
                    "{} came after this run began, and waits for the next",
                    late.path.display()
                ));
            }
            session.healing(|session| {
                let finished = list.results(self)?;
                (session.report.shards.total, session.report.shards.reused) =
                    (finished.len(), finished.len());
                session.note_rejects(&list.shards, &finished);
                session.finish(&list.shards, &finished, publish)
            })
        })
    }

    /// Each shard's standing. It takes no lock, so it can be asked during a build.
    pub fn status(&self) -> Result<Vec<ShardStatus>> {
        let (shards, survey) = (self.shards()?, Survey::new(self));
        let needs = self.pool.install(|| survey.needs(&shards));
        Ok(shards.iter().zip(&needs).map(|(shard, need)| survey.status(shard, need)).collect())
    }
}
