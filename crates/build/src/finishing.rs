//! From finished shards to the model and its card.

use std::path::Path;

use sensemill_blend::Adapted;
use sensemill_core::Result;
use sensemill_corpus::{Corpus, Losses};
use sensemill_disk::Workspace;
use sensemill_merge::Merged;
use sensemill_model::{Card, CardInput, IndexingUsed, LabelsUsed, Method, ModelWriter};
use sensemill_vocabulary::Vocabulary;

use crate::departures::Departures;
use crate::last_build::LastBuild;
use crate::report::Shrunk;
use crate::session::{MAX_LISTED, Session};
use crate::sources::Shard;
use crate::survey::Finished;
use crate::{Outcome, Stage};

/// How many shards that have gone, and how many that have shrunk, are named in messages.
const NAMED: usize = 20;

/// Publishes the model at a path, given the build's vocabulary, and tells the report what came of it.
pub type Publish<'a> = dyn Fn(&Path, Option<&Vocabulary>) -> Result<serde_json::Value> + Sync + 'a;

impl Session<'_> {
    /// Brings the model up to date with `finished`, which holds the result of each of `shards`.
    pub(crate) fn finish(
        &mut self,
        shards: &[Shard],
        finished: &[Finished],
        publish: Option<&Publish<'_>>,
    ) -> Result<Outcome> {
        let build = self.build;
        if finished.iter().any(|shard| shard.has_private_text) {
            self.keep_private()?;
        }
        let Departures { gone, shrunk, only_copy } = build.check_departures(shards, finished)?;
        self.note_departures(gone, shrunk);
        let (last, outcome) = match build.current_build(shards, finished)? {
            Some(last) => (last, Outcome::Unchanged),
            None => (self.write_model(shards, finished)?, Outcome::Built),
        };
        if last.model.features == 0 && build.settings.min_documents > 1 {
            self.observer.message(
                "--min-documents leaves the model no feature: the pieces of one file, or records with one id, count \
                 as one document",
            );
        }
        // What release 0.1.0 stored does not say whether it is private.
        if last.model.citations_without_pmid > 0 {
            self.keep_private()?;
        }
        self.report.model = Some(last.model);
        self.report.losses = last.losses;
        match only_copy {
            _ if build.is_experiment() => {}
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

    fn note_departures(&mut self, mut gone: Vec<std::path::PathBuf>, mut shrunk: Vec<Shrunk>) {
        for path in gone.iter().take(NAMED) {
            self.observer.message(&format!("{} has gone since the last build", path.display()));
        }
        for Shrunk { path, before, now } in shrunk.iter().take(NAMED) {
            self.observer.message(&format!("{} has shrunk from {before} citations to {now}", path.display()));
        }
        if gone.len().max(shrunk.len()) > NAMED {
            self.observer.message(&format!(
                "in all, {} shards have gone and {} have shrunk",
                gone.len(),
                shrunk.len()
            ));
        }
        gone.truncate(MAX_LISTED);
        shrunk.truncate(MAX_LISTED);
        self.report.gone = gone;
        self.report.shrunk = shrunk;
    }

    fn write_model(&mut self, shards: &[Shard], finished: &[Finished]) -> Result<LastBuild> {
        let build = self.build;
        let started = std::time::Instant::now();
        let space = Workspace::new(&build.work.0, build.budget.for_merging(shards.len())?);
        let trained = self.train(shards, finished, &space);
        self.space.note_spill(space.spilt());
        let (mut writer, losses, indexing) = trained?;
        if !build.labels.is_empty() {
            let vocabulary = build.read_options.vocabulary();
            self.report.labels = Some(sensemill_blend::adapt(&mut writer, vocabulary, &build.labels)?);
        }

        self.meters.enter(Stage::Write);
        let labels_used =
            |adapted: &Adapted| LabelsUsed { base_model: None, labels: adapted.labels, terms: adapted.terms };
        let summary = writer.commit(self.report.started.clone(), |card| Card {
            inputs: shards.iter().zip(finished).map(|(shard, done)| card_input(shard, done)).collect(),
            excluded_pmids: losses.excluded,
            indexing,
            labels: self.report.labels.iter().map(labels_used).collect(),
            ..card
        })?;
        build.record_build(shards, finished, summary, losses, started.elapsed().as_secs_f64())
    }

    /// Merges the counts, and trains whatever else the method needs.
    fn train(
        &self,
        shards: &[Shard],
        finished: &[Finished],
        space: &Workspace,
    ) -> Result<(ModelWriter, Losses, IndexingUsed)> {
        let build = self.build;
        self.meters.enter(Stage::Merge);
        let (texts, indexing) = finished.split_at(shards.partition_point(|shard| !shard.reading.is_indexing));
        let files = texts.iter().map(|shard| build.files_for(shard.key));
        let Merged { type_model, mut corpus, losses } =
            sensemill_merge::merge(files, &build.excluded, build.settings, &build.normaliser, space)?;

        self.meters.enter(Stage::Write);
        let mut writer = ModelWriter::create(
            &build.out,
            type_model,
            build.settings,
            &build.normaliser,
            build.vocabulary.clone(),
        )?;
        if build.settings.method != Method::Blend {
            return Ok((writer, losses, IndexingUsed::default()));
        }

        self.meters.enter(Stage::Train);
        let uses_indexing = !build.options.no_indexing;
        if uses_indexing && !indexing.is_empty() {
            let sources = Corpus::open(indexing.iter().map(|shard| build.files_for(shard.key).citations))?;
            corpus.join_indexing(&sources, space)?;
        }
        let vocabulary = build.read_options.vocabulary();
        let trained =
            sensemill_blend::train(&corpus, vocabulary, build.caps, uses_indexing, space, &mut writer)?;
        let examples = trained.indexed_examples;
        if examples == 0 && uses_indexing && !indexing.is_empty() {
            self.observer.message(
                "the indexing gave no example: it needs text with the same PMIDs, and a vocabulary that knows its ids",
            );
        }
        Ok((writer, losses, IndexingUsed { used: examples > 0, examples, terms: trained.indexed_terms }))
    }
}

fn card_input(shard: &Shard, done: &Finished) -> CardInput {
    CardInput {
        path: shard.path.display().to_string(),
        bytes: done.bytes,
        blake3: done.blake3.to_string(),
        citations: done.citations,
        damaged: done.damaged_citations(),
        restricted_by: done.restrictions.names(),
        only_indexing: shard.reading.is_indexing,
    }
}
