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
    pub(crate) fn check_none_vanished(&self, shards: &[Shard], finished: &[Finished]) -> Result<()> {
        let (paths, hashes) = paths_and_hashes(shards, finished);
        let last = self.last_shards(&paths)?;
        let gone: Vec<_> =
            last.iter().filter(|(path, hash)| !paths.contains(path) && !hashes.contains(hash)).collect();
        if self.options.allow_missing || 10 * gone.len() <= last.len() {
            return Ok(());
        }
        Err(Error::refused(format!(
            "{} of the last build's {} shards have vanished, such as {}; if that is intended, pass --allow-missing",
            gone.len(),
            last.len(),
            gone[0].0.display()
        )))
    }

    /// A shard of another corpus that was counted and then deleted, as a checksum allows. A stray build in the
    /// same work folder must not cost the user what may be weeks of batches.
    pub(crate) fn only_copy_outside(
        &self,
        shards: &[Shard],
        finished: &[Finished],
    ) -> Result<Option<PathBuf>> {
        if self.options.allow_missing {
            return Ok(None);
        }
        let (paths, hashes) = paths_and_hashes(shards, finished);
        let others = self.work.records().into_values().filter(|record| !paths.contains(&record.path));
        let last: HashSet<_> = self.last_shards(&paths)?.into_iter().map(|(path, _)| path).collect();
        let only_copies = others.filter(|record| {
            let content = record.content.as_ref().filter(|content| !hashes.contains(&content.blake3));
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

fn paths_and_hashes<'a>(
    shards: &'a [Shard],
    finished: &'a [Finished],
) -> (HashSet<&'a PathBuf>, HashSet<&'a String>) {
    let hashes = finished.iter().map(|shard| &shard.content.blake3);
    (shards.iter().map(|shard| &shard.path).collect(), hashes.collect())
}
