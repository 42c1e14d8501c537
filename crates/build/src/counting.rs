//! Giving each shard what it needs. A shard that fails does not stop the others.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use sensemill_core::{Error, IoContext, Result};
use sensemill_corpus::{CitationsWriter, SegmentReader, StoredShard};
use sensemill_count::{Counting, CountsWriter, Extracted};
use sensemill_disk::{AtomicFile, BlockFile};
use sensemill_extract::Terms;
use sensemill_parse::{Lane, Source};

use crate::Stage;
use crate::checksum::Hashing;
use crate::session::Session;
use crate::sources::Shard;
use crate::survey::{Finished, Need, Survey};
use crate::work::{CITATIONS, COUNTS, Content, Record, Stamp, key_of};

/// How often a shard is read before it is given up as still being written.
const READS: usize = 3;

/// Both writers of a shard's result.
pub(crate) struct ShardWriter {
    citations: CitationsWriter,
    counts: CountsWriter,
}

impl ShardWriter {
    pub(crate) fn create(build: &crate::Build, citations: &Path, counts: &Path) -> Result<Self> {
        let (to_store, to_count) = build.budget.for_a_shard();
        let citations = CitationsWriter::create(citations, to_store)?;
        Ok(Self { citations, counts: CountsWriter::create(counts, build.settings.extraction, to_count)? })
    }

    pub(crate) fn add(&mut self, product: &Extracted) -> Result<()> {
        self.citations.add(product.batch.records())?;
        product.documents().try_for_each(|(document, terms)| self.counts.add(document, terms))
    }

    /// The two files to commit, the root of the citations, and the bytes spilt.
    pub(crate) fn finish(self) -> Result<([AtomicFile; 2], StoredShard, u64)> {
        let ((counts, spilt), (citations, stored)) = (self.counts.finish()?, self.citations.finish()?);
        Ok(([citations, counts], stored, spilt))
    }
}

impl Session<'_> {
    /// Finishes every shard that can be finished, and fails with the first that cannot.
    pub(crate) fn count(&mut self, shards: &[Shard]) -> Result<Vec<Finished>> {
        let survey = Survey::new(self.build);
        let needs = survey.needs(shards);
        let to_read = shards.iter().zip(&needs).filter(|(_, need)| matches!(need, Ok(Need::Parse(_))));
        let sizes = to_read.filter_map(|(shard, _)| Some(Stamp::of(&shard.path).ok()??.bytes));
        self.meters.total_bytes.fetch_add(sizes.sum(), Relaxed);
        self.meters.enter(Stage::Count);

        let (session, is_hopeless) = (&*self, AtomicBool::new(false));
        let outcomes =
            sensemill_parse::run(&Counting(&self.build.normaliser), shards.len(), |number, lane| {
                let need = needs[number].as_ref().ok().filter(|_| !is_hopeless.load(Relaxed))?;
                let outcome = session.finish_shard(&shards[number], need, &survey, lane);
                // A full disk or a signal would fail every other shard too.
                is_hopeless.fetch_or(
                    outcome.as_ref().is_err_and(|error| !is_fault_of(&shards[number], error)),
                    Relaxed,
                );
                Some(outcome)
            });

        let (mut finished, mut errors, tally) = (Vec::new(), Vec::new(), &mut self.report.shards);
        *tally = crate::ShardCounts {
            total: shards.len(),
            parsed: tally.parsed,
            recounted: tally.recounted,
            ..Default::default()
        };
        for (need, outcome) in needs.into_iter().zip(outcomes) {
            match (need, outcome) {
                (Err(error), _) | (_, Some(Err(error))) => errors.push(error),
                (Ok(need), Some(Ok(shard))) => {
                    tally.parsed += usize::from(matches!(need, Need::Parse(_)));
                    tally.recounted += usize::from(matches!(need, Need::Recount(_)));
                    finished.push(shard);
                }
                (Ok(_), None) => {}
            }
        }
        (tally.reused, tally.failed) =
            (finished.len().saturating_sub(tally.parsed + tally.recounted), errors.len());
        let mut errors = errors.into_iter();
        let Some(first) = errors.next() else { return Ok(finished) };
        if errors.len() > 0 && !is_hopeless.into_inner() {
            self.observer.message(&format!(
                "{} shards failed; `sensemill status` gives each reason",
                errors.len() + 1
            ));
        }
        Err(first)
    }

    fn finish_shard(
        &self,
        shard: &Shard,
        need: &Need,
        survey: &Survey<'_>,
        lane: &mut Lane<'_, Counting<'_>>,
    ) -> Result<Finished> {
        let outcome = match need {
            Need::Nothing(finished) => Ok(finished.clone()),
            Need::Recount(finished) => self.recount(finished).map(|()| finished.clone()),
            Need::Parse(_) => return self.parse_until_steady(shard, survey, lane),
        };
        let finished = outcome?;
        let known = survey.records.get(&shard.path);
        if known
            .is_none_or(|known| known.content.as_ref() != Some(&finished.content) || known.failure.is_some())
        {
            self.record(shard, Some(finished.content.clone()), None)?;
        }
        Ok(finished)
    }

    fn parse_until_steady(
        &self,
        shard: &Shard,
        survey: &Survey<'_>,
        lane: &mut Lane<'_, Counting<'_>>,
    ) -> Result<Finished> {
        let stamp_now = || Stamp::of(&shard.path).cannot("read", &shard.path);
        let mut reads = 0;
        let (stamp, outcome) = loop {
            let (stamp, outcome) = (stamp_now()?, self.parse(shard, lane));
            reads += 1;
            match stamp_now()? == stamp {
                true => break (stamp, outcome),
                false if reads == READS => {
                    break (
                        stamp,
                        Err(Error::input(&shard.path, "the file keeps changing while it is read")),
                    );
                }
                false => {}
            }
        };
        let (content, writer) = match outcome {
            Ok((content, writer)) => (Content { stamp, ..content }, writer),
            Err(error) => {
                if is_fault_of(shard, &error) {
                    self.record(
                        shard,
                        survey.content_at(&shard.path).cloned(),
                        Some((stamp, error.to_string())),
                    )?;
                }
                return Err(error);
            }
        };
        let ((drafts, stored, spilt), files) = (writer.finish()?, self.build.files_for(&content));
        self.space.note_spill(spilt);
        // The record goes first: it costs nothing without the results, and they cannot be found without it.
        self.record(shard, Some(content.clone()), None)?;
        for (mut draft, path) in drafts.into_iter().zip([files.citations, files.counts]) {
            draft.rename(path.file_name().unwrap_or_default());
            commit(shard, draft)?;
        }
        self.build.accept(&shard.path, content, stored)
    }

    fn parse(&self, shard: &Shard, lane: &mut Lane<'_, Counting<'_>>) -> Result<(Content, ShardWriter)> {
        let (build, Shard { path, checksum }, draft) = (self.build, shard, key_of(&shard.path));
        let mut raw = Hashing::open(path, checksum.as_ref(), &self.meters.bytes)?;
        let mut source = Source::new(path, &mut raw, &build.read_options)?;
        source.limit_memory(build.budget.for_a_record());
        let mut writer = ShardWriter::create(
            build,
            &build.work.file(CITATIONS, &draft),
            &build.work.file(COUNTS, &draft),
        )?;
        lane.drain(&mut source, |product| {
            build.refuse_wsd(path, product.batch.wsd_line)?;
            self.meters.citations.fetch_add(product.batch.documents().len() as u64, Relaxed);
            writer.add(product)
        })?;
        let uses_vocabulary = source.format().uses_vocabulary();
        drop(source);
        let (blake3, bytes) = raw.finish()?;
        Ok((Content { stamp: None, blake3, bytes, checksum: checksum.clone(), uses_vocabulary }, writer))
    }

    fn recount(&self, Finished { files, .. }: &Finished) -> Result<()> {
        let (build, file) = (self.build, BlockFile::open(&files.citations)?);
        let mut counts =
            CountsWriter::create(&files.counts, build.settings.extraction, build.budget.for_a_shard().1)?;
        let (mut reader, mut terms) = (SegmentReader::default(), Terms::default());
        for segment in StoredShard::open(&files.citations)?.segments {
            reader.documents(
                &file,
                &segment,
                |_, _| true,
                |_, document| {
                    terms.read(document, &build.normaliser);
                    counts.add(document, &terms)
                },
            )?;
            self.meters.citations.fetch_add(segment.citations.into(), Relaxed);
        }
        let (draft, spilt) = counts.finish()?;
        self.space.note_spill(spilt);
        draft.commit_unsynced()
    }

    fn record(
        &self,
        shard: &Shard,
        content: Option<Content>,
        failure: Option<(Option<Stamp>, String)>,
    ) -> Result<()> {
        let record = Record { path: shard.path.clone(), content, failure };
        commit(shard, AtomicFile::with_json(&self.build.work.record_file(&shard.path), &record)?)
    }
}

/// A result that a power cut damages is simply made again, unless the user may have deleted its shard.
fn commit(shard: &Shard, draft: AtomicFile) -> Result<()> {
    if shard.checksum.is_some() { draft.commit() } else { draft.commit_unsynced() }
}

fn is_fault_of(shard: &Shard, error: &Error) -> bool {
    match error {
        Error::Input { .. } | Error::Damaged { .. } => true,
        Error::Io { path, .. } => *path == shard.path,
        Error::Refused(_) | Error::Interrupted => false,
    }
}
