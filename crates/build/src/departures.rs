//! Shards that a work folder knows and a build no longer lists: whether to go on, and what to remove.

use std::collections::HashSet;
use std::path::PathBuf;

use sensemill_core::{Error, Result};

use crate::Build;
use crate::sources::Shard;
use crate::survey::Finished;

impl Build {
    /// The path and hash of each of the last build's shards, if it was of the same corpus.
    ///
    /// Other sources that share no path with the last ones are another corpus, not a half-mounted disk.
    fn last_shards(&self, paths: &HashSet<&PathBuf>) -> Result<Vec<(PathBuf, String)>> {
        let Some(last) = self.last_build() else { return Ok(Vec::new()) };
        let is_same_corpus =
            last.sources == self.sources_key()? || last.shards.iter().any(|(path, _)| paths.contains(path));
        Ok(if is_same_corpus { last.shards } else { Vec::new() })
    }

    /// Refuses a list that lacks over a tenth of the last build's shards, under any name.
    ///
    /// Gives a shard of another corpus that was counted and then deleted, as a checksum allows. A stray build
    /// in the same work folder must not clean away what may be weeks of batches.
    pub(crate) fn check_departures(
        &self,
        shards: &[Shard],
        finished: &[Finished],
    ) -> Result<Option<PathBuf>> {
        if self.options.allow_missing {
            return Ok(None);
        }
        let paths: HashSet<_> = shards.iter().map(|shard| &shard.path).collect();
        let hashes: HashSet<_> = finished.iter().map(|shard| &shard.content.blake3).collect();
        let has_left = |path: &PathBuf, hash: &String| !paths.contains(path) && !hashes.contains(hash);

        let last = self.last_shards(&paths)?;
        let gone: Vec<_> = last.iter().filter(|(path, hash)| has_left(path, hash)).collect();
        if 10 * gone.len() > last.len() {
            return Err(Error::refused(format!(
                "{} of the last build's {} shards have vanished, such as {}; if that is intended, pass --allow-missing",
                gone.len(),
                last.len(),
                gone[0].0.display()
            )));
        }

        let last: HashSet<_> = last.iter().map(|(path, _)| path).collect();
        let only_copies = self.work.records().into_values().filter(|record| {
            let content = record.content.as_ref().filter(|content| has_left(&record.path, &content.blake3));
            content.is_some_and(|content| content.checksum.is_some())
                && !last.contains(&record.path)
                && !record.path.exists()
        });
        Ok(only_copies.map(|record| record.path).min())
    }

    /// Removes every file of sensemill's own that these shards do not use.
    pub(crate) fn remove_unused(&self, shards: &[Shard], finished: &[Finished]) -> Result<()> {
        let results =
            finished.iter().flat_map(|shard| [shard.files.citations.clone(), shard.files.counts.clone()]);
        self.work
            .clean(&results.chain(shards.iter().map(|shard| self.work.record_file(&shard.path))).collect())
    }
}
