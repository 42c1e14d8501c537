//! How a build stands, for an operator or a monitor.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use sensemill_core::{Error, Result};
use sensemill_disk::read_json;
use sensemill_parse::Skipped;
use serde::{Deserialize, Serialize};

use crate::report::Success;
use crate::survey::Survey;
use crate::work::{LAST_SUCCESS, REPORT};
use crate::{Build, ShardStatus, State};

/// The answer to `sensemill status`.
#[derive(Clone, Debug, Serialize)]
pub struct Status {
    /// The last build that ended well.
    pub last_success: Option<Success>,
    /// Why the last run failed, if it did.
    pub last_error: Option<String>,
    /// The model's path.
    pub model: PathBuf,
    /// How long ago the model was written, if it is there.
    pub model_age_seconds: Option<u64>,
    /// Each shard's standing.
    pub shards: Vec<ShardStatus>,
    /// The files among the sources that are not read.
    pub skipped: Vec<Skipped>,
}

impl Build {
    /// It takes no lock, so it can be asked during a build.
    pub fn status(&self) -> Result<Status> {
        #[derive(Deserialize)]
        struct LastRun {
            error: Option<String>,
        }

        let (shards, skipped) = self.shards()?;
        let survey = Survey::new(self);
        let needs = self.pool.install(|| survey.needs(&shards));
        let written = self.out.metadata().and_then(|model| model.modified()).ok();
        Ok(Status {
            last_success: read_json(&self.work.0.join(LAST_SUCCESS)).ok(),
            last_error: read_json(&self.work.0.join(REPORT)).ok().and_then(|run: LastRun| run.error),
            model: self.out.clone(),
            model_age_seconds: written
                .map(|time| SystemTime::now().duration_since(time).unwrap_or_default().as_secs()),
            shards: shards.iter().zip(&needs).map(|(shard, need)| survey.status(shard, need)).collect(),
            skipped,
        })
    }
}

impl Status {
    /// How many shards are in this state.
    pub fn count(&self, state: State) -> usize {
        self.shards.iter().filter(|shard| shard.state == state).count()
    }

    /// Fails if a shard has failed, or if the model is absent or older than `max_age`.
    pub fn check(&self, max_age: Option<Duration>) -> Result<()> {
        if let Some(first) = self.shards.iter().find(|shard| shard.state == State::Failed) {
            let reason = first.reason.as_deref().unwrap_or_default();
            let failed = self.count(State::Failed);
            return Err(Error::refused(format_args!(
                "{failed} of {} shards have failed: {reason}",
                self.shards.len()
            )));
        }
        let Some(max_age) = max_age else { return Ok(()) };
        match self.model_age_seconds.map(Duration::from_secs) {
            None => Err(Error::input(&self.model, "there is no model")),
            Some(age) if age > max_age => {
                let [age, max_age] = [age, max_age].map(humantime::format_duration);
                Err(Error::input(
                    &self.model,
                    format_args!("the model is {age} old, and --max-age allows {max_age}"),
                ))
            }
            Some(_) => Ok(()),
        }
    }
}
