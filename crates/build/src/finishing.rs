//! From finished shards to the model and its card.

use std::path::{Path, PathBuf};

use sensemill_core::{IoContext, Result};
use sensemill_corpus::Losses;
use sensemill_disk::{AtomicFile, read_json, sha256_of};
use sensemill_model::{Card, CardInput, Method, ModelWriter, Summary};
use sensemill_vocabulary::Vocabulary;
use serde::{Deserialize, Serialize};

use crate::session::Session;
use crate::sources::Shard;
use crate::survey::Finished;
use crate::work::{Stamp, key_of};
use crate::{Build, Outcome, Stage};

/// Publishes the model at a path, given the build's vocabulary, and tells the report what came of it.
pub type Publish<'a> = dyn Fn(&Path, Option<&Vocabulary>) -> Result<serde_json::Value> + Sync + 'a;

/// What the last successful build made, and from what.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LastBuild {
    /// Stands for the sources as they were named.
    pub(crate) sources: String,
    /// Each shard's path and hash.
    pub(crate) shards: Vec<(PathBuf, String)>,
    /// Stands for everything that the model and its card depend on.
    key: String,
    outputs: [Option<Stamp>; 2],
    model: Summary,
    losses: Losses,
    /// How long the stages after counting took.
    pub(crate) seconds: f64,
}

impl Build {
    pub(crate) fn last_build(&self) -> Option<LastBuild> {
        read_json(&self.work.0.join("last-build.json")).ok()
    }

    /// The last build, if its model is what these shards would give and is still in place.
    pub(crate) fn current_build(&self, shards: &[Shard], finished: &[Finished]) -> Option<LastBuild> {
        self.last_build().filter(|last| {
            last.key == self.model_key(shards, finished) && last.outputs == self.output_stamps()
        })
    }

    fn model_key(&self, shards: &[Shard], finished: &[Finished]) -> String {
        let inputs: Vec<_> = shards
            .iter()
            .zip(finished)
            .map(|(shard, done)| (&shard.path, done.files.counts.file_name()))
            .collect();
        let excluded: Vec<u32> = self.excluded.iter().collect();
        key_of(&(env!("CARGO_PKG_VERSION"), self.settings, &self.vocabulary, inputs, excluded))
    }

    fn output_stamps(&self) -> [Option<Stamp>; 2] {
        [&self.out, &Card::path_for(&self.out)].map(|path| Stamp::of(path).ok().flatten())
    }
}

impl Session<'_> {
    /// Brings the model up to date with `finished`, which holds the result of each of `shards`.
    pub(crate) fn finish(
        &mut self,
        shards: &[Shard],
        finished: &[Finished],
        publish: Option<&Publish<'_>>,
    ) -> Result<Outcome> {
        let build = self.build;
        let only_copy = build.check_departures(shards, finished)?;
        let (last, outcome) = match build.current_build(shards, finished) {
            Some(last) => (last, Outcome::Unchanged),
            None => (self.write_model(shards, finished)?, Outcome::Built),
        };
        (self.report.model, self.report.losses) = (Some(last.model), last.losses);
        match only_copy {
            None => build.remove_unused(shards, finished)?,
            Some(path) => self.observer.message(&format!(
                "the work folder is not cleaned: it holds all that is left of {}, which --allow-missing drops",
                path.display()
            )),
        }
        if let Some(publish) = publish {
            self.meters.enter(Stage::Publish);
            self.report.published = Some(publish(&build.out, build.read_options.vocabulary())?);
        }
        Ok(outcome)
    }

    fn write_model(&self, shards: &[Shard], finished: &[Finished]) -> Result<LastBuild> {
        let (build, started) = (self.build, std::time::Instant::now());
        self.meters.enter(Stage::Merge);
        let files: Vec<_> = finished.iter().map(|shard| shard.files.clone()).collect();
        let merged =
            sensemill_merge::merge(&files, &build.excluded, build.settings, &build.normaliser, &self.space)?;

        self.meters.enter(Stage::Write);
        let mut writer = ModelWriter::create(
            &build.out,
            merged.type_model,
            build.settings,
            &build.normaliser,
            build.vocabulary.clone(),
        )?;
        if build.settings.method == Method::Blend {
            self.meters.enter(Stage::Train);
            let vocabulary = build.read_options.vocabulary();
            sensemill_blend::train(&merged.corpus, vocabulary, &self.space, &mut writer)?;
            self.meters.enter(Stage::Write);
        }
        let (model, summary) = writer.finish()?;
        let card = AtomicFile::with_json(
            &Card::path_for(&build.out),
            &self.card(&model, &summary, shards, finished)?,
        )?;
        // Whatever a full disk can fail comes before either file takes its name.
        card.sync()?;
        model.commit()?;
        card.commit()?;

        let last = LastBuild {
            sources: build.sources_key()?,
            shards: shards
                .iter()
                .zip(finished)
                .map(|(shard, done)| (shard.path.clone(), done.content.blake3.clone()))
                .collect(),
            key: build.model_key(shards, finished),
            outputs: build.output_stamps(),
            model: summary,
            losses: merged.losses,
            seconds: started.elapsed().as_secs_f64(),
        };
        AtomicFile::with_json(&build.work.0.join("last-build.json"), &last)?.commit_unsynced()?;
        Ok(last)
    }

    fn card(
        &self,
        model: &AtomicFile,
        summary: &Summary,
        shards: &[Shard],
        finished: &[Finished],
    ) -> Result<Card> {
        let inputs = shards.iter().zip(finished).map(|(shard, done)| CardInput {
            path: shard.path.display().to_string(),
            bytes: done.content.bytes,
            blake3: done.content.blake3.clone(),
            citations: done.citations,
            damaged: done.rejects.count,
        });
        let bytes = model.file().metadata().cannot("read", model.draft_path())?.len();
        let card = Card::new(summary, sha256_of(model.draft_path())?, bytes, self.report.started.clone());
        Ok(Card { inputs: inputs.collect(), excluded_pmids: self.build.excluded.len(), ..card })
    }
}
