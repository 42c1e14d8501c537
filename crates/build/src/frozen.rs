//! The shard list that the tasks of one run share, so that a file that arrives meanwhile shifts no shares.

use std::io::Write;

use sensemill_core::{Error, IoContext, Result};
use sensemill_disk::{AtomicFile, read_json};
use serde::{Deserialize, Serialize};

use crate::Build;
use crate::sources::Shard;
use crate::survey::{Finished, Need, Survey};
use crate::work::{RUNS, Stamp, key_of};

/// How many missing shards a refusal names.
const NAMED: usize = 100;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FrozenList {
    pub(crate) shards: Vec<Shard>,
    stamps: Vec<Option<Stamp>>,
}

impl FrozenList {
    /// The list of the run with this name. Whoever asks first makes it, and a finished build removes it.
    pub(crate) fn of(build: &Build, run: &str) -> Result<Self> {
        let path = build.work.file(RUNS, &key_of(&(run, build.sources_key()?)));
        // The draft's lock makes tasks that start together take turns.
        let mut draft = AtomicFile::create(&path)?;
        if let Ok(list) = read_json(&path) {
            return Ok(list);
        }
        let shards = build.shards()?;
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
        let (survey, mut finished, mut missing) = (Survey::new(build), Vec::new(), Vec::new());
        for (shard, frozen) in self.shards.iter().zip(&self.stamps) {
            // A result of an earlier night must not stand in for a file that has changed since.
            let content = survey.content_at(&shard.path).filter(|content| match &shard.checksum {
                Some(_) => content.checksum == shard.checksum,
                None => {
                    content.stamp == *frozen || Stamp::of(&shard.path).is_ok_and(|now| now == content.stamp)
                }
            });
            let need = match content {
                Some(content) => survey.need_of(&shard.path, content.clone()),
                None => survey.needs(std::slice::from_ref(shard)).remove(0),
            };
            match need {
                Ok(Need::Nothing(shard)) => finished.push(shard),
                need => {
                    let reason = survey.status(shard, &need).reason.unwrap_or("not counted yet".into());
                    missing.push(format!("\n  {} ({reason})", shard.path.display()));
                }
            }
        }
        if missing.is_empty() {
            return Ok(finished);
        }
        let (count, total, list) =
            (missing.len(), self.shards.len(), missing[..missing.len().min(NAMED)].concat());
        let more = if count > NAMED { "\n  … `sensemill status` lists them all" } else { "" };
        Err(Error::refused(format!(
            "{count} of {total} shards are missing; run their `count` tasks again:{list}{more}"
        )))
    }
}
