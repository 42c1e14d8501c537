//! The shard list that the tasks of one run share, so that a file that arrives meanwhile shifts no shares.

use std::io::Write;
use std::path::PathBuf;

use sensemill_core::{Error, IoContext, Result};
use sensemill_disk::{AtomicFile, Stamp, read_json};
use serde::{Deserialize, Serialize};

use crate::Build;
use crate::digest::key_of;
use crate::sources::Shard;
use crate::survey::{Finished, Need, Survey};
use crate::work::RUNS;

/// How many missing shards a refusal names.
const NAMED: usize = 100;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FrozenList {
    pub(crate) shards: Vec<Shard>,
    stamps: Vec<Option<Stamp>>,
}

impl FrozenList {
    fn path(build: &Build, run: &str) -> Result<PathBuf> {
        Ok(build.work.file(RUNS, key_of(&(run, build.sources_key()?))))
    }

    /// Lets whoever asks next make the list anew.
    pub(crate) fn discard(build: &Build, run: &str) -> Result<()> {
        let path = Self::path(build, run)?;
        match std::fs::remove_file(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
            outcome => outcome.cannot("remove", &path),
        }
    }

    /// The list of the run with this name. Whoever asks first makes it, and a finished build removes it.
    pub(crate) fn of(build: &Build, run: &str) -> Result<Self> {
        let path = Self::path(build, run)?;
        // The draft's lock makes tasks that start together take turns.
        let mut draft = AtomicFile::create(&path)?;
        if let Ok(list) = read_json(&path) {
            return Ok(list);
        }
        let shards = build.shards()?.0;
        let list = Self {
            stamps: shards.iter().map(|shard| Stamp::of(&shard.path).ok().flatten()).collect(),
            shards,
        };
        serde_json::to_vec(&list)
            .map_err(Into::into)
            .and_then(|json| draft.write_all(&json))
            .cannot("write", &path)?;
        draft.commit().map(|()| list)
    }

    /// Every shard's result, from the work folder alone, or a refusal that lists the shards without one.
    pub(crate) fn results(&self, build: &Build) -> Result<Vec<Finished>> {
        let survey = Survey::new(build);
        let mut finished = Vec::new();
        let mut missing = Vec::new();
        for (shard, frozen) in self.shards.iter().zip(&self.stamps) {
            // A result of an earlier night must not stand in for a file that has changed since.
            let content = build.work.record(&shard.path).and_then(|record| record.content).filter(
                |content| match &shard.checksum {
                    Some(_) => content.checksum == shard.checksum,
                    None => {
                        content.stamp == *frozen
                            || Stamp::of(&shard.path).is_ok_and(|now| now == content.stamp)
                    }
                },
            );
            let need = match content {
                Some(content) => survey.need_of(shard, &content, None),
                None => survey.need(shard),
            };
            match need {
                Ok(Need::Nothing(shard, _)) => finished.push(shard),
                need => {
                    let reason = survey.status(shard, &need).reason.unwrap_or("not counted yet".into());
                    missing.push(format!("\n  {} ({reason})", shard.path.display()));
                }
            }
        }
        if missing.is_empty() {
            return Ok(finished);
        }
        let count = missing.len();
        let total = self.shards.len();
        let list = missing[..count.min(NAMED)].concat();
        let more = if count > NAMED { "\n  … `sensemill status` lists them all" } else { "" };
        Err(Error::refused(format!(
            "{count} of {total} shards are missing; run their `count` tasks again:{list}{more}"
        )))
    }
}
