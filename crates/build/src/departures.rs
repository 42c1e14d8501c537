//! Shards that a work folder knows and a build no longer lists: whether to go on, and what to remove.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use sensemill_core::{Error, Result};

use crate::Build;
use crate::digest::{Digest, key_of};
use crate::last_build::Inputs;
use crate::report::Shrunk;
use crate::sources::Shard;
use crate::survey::Finished;

/// What a build has less of than the work folder has seen.
#[derive(Debug, Default)]
pub(crate) struct Departures {
    pub(crate) gone: Vec<PathBuf>,
    pub(crate) shrunk: Vec<Shrunk>,
    /// A shard of another corpus that was counted and then deleted, as a checksum allows. A stray build in the
    /// same work folder must not clean away what may be weeks of batches.
    pub(crate) only_copy: Option<PathBuf>,
}

impl Build {
    /// Refuses a list that lacks over a tenth of the last build's shards, under any name, or any shard of a batch.
    ///
    /// `finished` holds the result of each of `shards`, or in a dry run of some of them.
    pub(crate) fn check_departures(&self, shards: &[Shard], finished: &[Finished]) -> Result<Departures> {
        let places: HashMap<_, _> = shards.iter().map(|shard| &shard.path).zip(0..).collect();
        let hashes: HashSet<_> = finished.iter().map(|shard| &shard.blake3).collect();
        let has_left =
            |path: &PathBuf, hash: &Digest<32>| !places.contains_key(path) && !hashes.contains(hash);

        // Other sources that share no path with the last ones are another corpus, not a half-mounted disk.
        let sources = self.sources_key()?;
        let is_same_corpus = |last: &Inputs| {
            last.sources == sources
                || !self.is_experiment() && last.shards.iter().any(|(path, _)| places.contains_key(path))
        };
        let (last, citations) = self
            .last_inputs()
            .filter(is_same_corpus)
            .map(|last| (last.shards, last.citations))
            .unwrap_or_default();

        let mut departures = Departures::default();
        departures
            .gone
            .extend(last.iter().filter(|(path, hash)| has_left(path, hash)).map(|(path, _)| path.clone()));
        for ((path, _), before) in last.iter().zip(citations).filter(|_| finished.len() == shards.len()) {
            let now = places.get(path).map_or(before, |&at: &usize| finished[at].citations);
            if 2 * now < before {
                departures.shrunk.push(Shrunk { path: path.clone(), before, now });
            }
        }
        if self.options.allow_missing {
            return Ok(departures);
        }
        if 10 * departures.gone.len() > last.len() {
            return Err(Error::refused(format!(
                "{} of the last build's {} shards have vanished, such as {}; if that is intended, pass --allow-missing",
                departures.gone.len(),
                last.len(),
                departures.gone[0].display()
            )));
        }

        let gone: HashSet<_> = departures.gone.iter().collect();
        let mut only_copy = None;
        for record in self.work.records() {
            let Some(content) = record.content.filter(|content| has_left(&record.path, &content.blake3))
            else {
                continue;
            };
            if gone.contains(&record.path) || record.path.exists() {
                continue;
            }
            if record.is_of_batch && self.options.sources.iter().any(|source| source.covers(&record.path)) {
                let cause = "it was counted in a batch and deleted, and no checksum stands in for it: fetch it or \
                             its .md5 file again, or pass --allow-missing to build without it";
                return Err(Error::input(&record.path, cause));
            } else if content.checksum.is_some() {
                only_copy = only_copy.into_iter().chain([record.path]).min();
            }
        }
        Ok(Departures { only_copy, ..departures })
    }

    /// Removes every file of sensemill's own that these shards do not use.
    pub(crate) fn remove_unused(&self, shards: &[Shard], finished: &[Finished]) -> Result<()> {
        let results = finished.iter().flat_map(|shard| [shard.key, self.counts_key(shard.key)]);
        self.work.clean(&results.chain(shards.iter().map(|shard| key_of(&shard.path))).collect())
    }
}
