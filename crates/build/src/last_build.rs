//! What the model in place was made from.

use std::path::PathBuf;

use sensemill_core::{IoContext, Result};
use sensemill_corpus::Losses;
use sensemill_disk::{AtomicFile, Stamp, read_json};
use sensemill_model::{Card, Summary};
use serde::{Deserialize, Serialize};

use crate::Build;
use crate::digest::{Digest, Key, key_of};
use crate::labels::labels_key;
use crate::sources::Shard;
use crate::survey::Finished;
use crate::work::{LAST_BUILD, LAST_EXPERIMENT};

/// What a successful build read.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Inputs {
    /// Stands for the sources as they were named.
    pub(crate) sources: Key,
    /// Each shard's path and hash.
    pub(crate) shards: Vec<(PathBuf, Digest<32>)>,
    /// How many citations each held. Release 0.1.0 did not say.
    #[serde(default)]
    pub(crate) citations: Vec<u64>,
}

/// What it made. It lies in one file with its [`Inputs`], and is read without them.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LastBuild {
    /// Stands for everything that the model and its card depend on.
    key: Key,
    outputs: [Option<Stamp>; 2],
    pub(crate) model: Summary,
    pub(crate) losses: Losses,
    /// How long the stages after counting took.
    pub(crate) seconds: f64,
    manifest: Option<PathBuf>,
}

impl Build {
    /// Whether it works beside a manifest's own builds: by flags that depart from the manifest, or by straying
    /// into its work folder. Such a build leaves their results, and the record of them, alone.
    pub(crate) fn is_experiment(&self) -> bool {
        let serves_a_manifest = || {
            let last = read_json::<LastBuild>(&self.work.0.join(LAST_BUILD));
            last.is_ok_and(|last| last.manifest.is_some_and(|manifest| manifest.is_file()))
        };
        !self.overrides().is_empty() || self.manifest().is_none() && serves_a_manifest()
    }

    fn last_build_file(&self) -> PathBuf {
        self.work.0.join(if self.is_experiment() { LAST_EXPERIMENT } else { LAST_BUILD })
    }

    pub(crate) fn last_build(&self) -> Option<LastBuild> {
        read_json(&self.last_build_file()).ok()
    }

    /// What the last build that was no experiment read, or failing that the last that was.
    pub(crate) fn last_inputs(&self) -> Option<Inputs> {
        [LAST_BUILD, LAST_EXPERIMENT].iter().find_map(|name| read_json(&self.work.0.join(name)).ok())
    }

    /// The last build, if its model is what these shards would give and is still in place.
    pub(crate) fn current_build(&self, shards: &[Shard], finished: &[Finished]) -> Result<Option<LastBuild>> {
        let key = self.model_key(shards, finished)?;
        Ok(self.last_build().filter(|last| last.key == key && last.outputs == self.output_stamps()))
    }

    /// Notes that the model in place has just been made from these shards.
    pub(crate) fn record_build(
        &self,
        shards: &[Shard],
        finished: &[Finished],
        model: Summary,
        losses: Losses,
        seconds: f64,
    ) -> Result<LastBuild> {
        #[derive(Serialize)]
        struct Both<'a> {
            #[serde(flatten)]
            inputs: Inputs,
            #[serde(flatten)]
            last: &'a LastBuild,
        }

        let last = LastBuild {
            key: self.model_key(shards, finished)?,
            outputs: self.output_stamps(),
            model,
            losses,
            seconds,
            manifest: self.manifest().and_then(|manifest| manifest.path().canonicalize().ok()),
        };
        let inputs = Inputs {
            sources: self.sources_key()?,
            shards: shards
                .iter()
                .zip(finished)
                .map(|(shard, done)| (shard.path.clone(), done.blake3))
                .collect(),
            citations: finished.iter().map(|done| done.citations).collect(),
        };
        AtomicFile::with_json(&self.last_build_file(), &Both { inputs, last: &last })?.commit_unsynced()?;
        Ok(last)
    }

    fn model_key(&self, shards: &[Shard], finished: &[Finished]) -> Result<Key> {
        let inputs =
            shards.iter().zip(finished).map(|(shard, done)| (&shard.path, self.counts_key(done.key)));
        let mut excluded = blake3::Hasher::new();
        self.excluded.serialize_into(&mut excluded).cannot("hash", "the exclusions".as_ref())?;
        let excluded = Digest(*excluded.finalize().as_bytes());
        let details = self.read_options.vocabulary().map(|vocabulary| vocabulary.details_hash());
        let blend = (self.caps, self.options.no_indexing, labels_key(&self.labels));
        Ok(key_of(&(
            env!("CARGO_PKG_VERSION"),
            self.settings,
            blend,
            &self.vocabulary,
            details,
            inputs.collect::<Vec<_>>(),
            excluded,
        )))
    }

    fn output_stamps(&self) -> [Option<Stamp>; 2] {
        [&self.out, &Card::path_for(&self.out)].map(|path| Stamp::of(path).ok().flatten())
    }
}
