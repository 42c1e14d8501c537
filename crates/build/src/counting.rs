//! Giving each shard what it needs. A shard that fails does not stop the others.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use sensemill_core::{Error, IoContext, Result};
use sensemill_corpus::{CitationsWriter, SegmentReader, StoredShard};
use sensemill_count::{Counting, CountsWriter, Extracted};
use sensemill_disk::input::zstd_window;
use sensemill_disk::{AtomicFile, BlockFile, Stamp};
use sensemill_extract::Terms;
use sensemill_parse::{Lane, Source};

use crate::budget::Shares;
use crate::checksum::Hashing;
use crate::digest::key_of;
use crate::session::Session;
use crate::sources::Shard;
use crate::survey::{Finished, Need, Survey};
use crate::work::{CITATIONS, COUNTS, Content, Record};
use crate::{Build, ShardOutcomes, Stage};

/// How often a shard is read before it is given up as still being written.
const READS: usize = 3;

type Parsed = (Content, ShardWriter);

/// Both writers of a shard's result.
pub(crate) struct ShardWriter {
    citations: CitationsWriter,
    counts: CountsWriter,
}

impl ShardWriter {
    pub(crate) fn create(build: &Build, citations: &Path, counts: &Path, shares: Shares) -> Result<Self> {
        Ok(Self {
            citations: CitationsWriter::create(citations, shares.table)?,
            counts: CountsWriter::create(counts, build.settings.extraction, shares.table)?,
        })
    }

    pub(crate) fn add(&mut self, product: &Extracted) -> Result<()> {
        self.citations.add(product.batch.records())?;
        product.documents().try_for_each(|(document, terms)| self.counts.add(document, terms))
    }

    /// The two files to commit, the root of the citations, and the bytes spilt.
    pub(crate) fn finish(self) -> Result<([AtomicFile; 2], StoredShard, u64)> {
        let (counts, spilt) = self.counts.finish()?;
        let (citations, stored) = self.citations.finish()?;
        Ok(([citations, counts], stored, spilt))
    }
}

impl Session<'_> {
    /// Finishes every shard that can be finished, and fails with the first that cannot.
    pub(crate) fn count(&mut self, shards: &[Shard]) -> Result<Vec<Finished>> {
        let needs = Survey::new(self.build).needs(shards);
        let shares = self.plan_reading(shards, &needs)?;
        self.meters.enter(Stage::Count);

        // Each need is replaced where it stands, so that a long list is held only once.
        let needs: Vec<_> = needs.into_iter().map(Mutex::new).collect();
        let turns: Vec<_> = (0..shares.open_shards).map(|_| Mutex::new(())).collect();
        let is_hopeless = AtomicBool::new(false);
        let tally = Mutex::new(self.report.shards);
        let session = &*self;
        sensemill_parse::run(&Counting(&self.build.normaliser), shards.len(), |number, lane| {
            let _turn = turns[rayon::current_thread_index().unwrap_or_default() % turns.len()].lock();
            let mut slot = needs[number].lock().unwrap_or_else(PoisonError::into_inner);
            let Some(need) = slot.as_ref().ok().filter(|_| !is_hopeless.load(Relaxed)) else { return };
            let outcome = session.finish_shard(&shards[number], need, shares, lane);
            if outcome.is_ok() {
                let mut tally = tally.lock().unwrap_or_else(PoisonError::into_inner);
                tally.parsed += usize::from(matches!(need, Need::Parse(_)));
                tally.recounted += usize::from(matches!(need, Need::Recount(..)));
            }
            // A full disk or a signal would fail every other shard too.
            is_hopeless
                .fetch_or(outcome.as_ref().is_err_and(|error| !is_fault_of(&shards[number], error)), Relaxed);
            *slot = outcome.map(|finished| Need::Nothing(finished, None));
        });

        let mut errors = Vec::new();
        let take = |need: Mutex<_>| match need.into_inner().unwrap_or_else(PoisonError::into_inner) {
            Ok(Need::Nothing(finished, _)) => Some(finished),
            Ok(_) => None,
            Err(error) => {
                errors.push(error);
                None
            }
        };
        let finished: Vec<_> = needs.into_iter().filter_map(take).collect();
        let ShardOutcomes { parsed, recounted, .. } =
            tally.into_inner().unwrap_or_else(PoisonError::into_inner);
        let reused = finished.len().saturating_sub(parsed + recounted);
        self.report.shards =
            ShardOutcomes { total: shards.len(), parsed, recounted, reused, failed: errors.len() };
        if errors.len() > 1 && !is_hopeless.into_inner() {
            self.observer
                .message(&format!("{} shards failed; `sensemill status` gives each reason", errors.len()));
        }
        errors.into_iter().next().map_or(Ok(finished), Err)
    }

    /// Tells the meters how much there is to read, and divides the memory for it.
    fn plan_reading(&self, shards: &[Shard], needs: &[Result<Need>]) -> Result<Shares> {
        let mut window = 0;
        for (shard, _) in shards.iter().zip(needs).filter(|(_, need)| matches!(need, Ok(Need::Parse(_)))) {
            match Stamp::of(&shard.path) {
                Ok(Some(stamp)) => {
                    self.meters.total_bytes.fetch_add(stamp.bytes, Relaxed);
                    window = window.max(zstd_window(&shard.path));
                }
                Ok(None) => window = window.max(self.build.budget.window_of_pipe()),
                Err(_) => {}
            }
        }
        self.build.budget.for_reading(shards.len(), window)
    }

    fn finish_shard(
        &self,
        shard: &Shard,
        need: &Need,
        shares: Shares,
        lane: &mut Lane<'_, Counting<'_>>,
    ) -> Result<Finished> {
        let (Need::Nothing(finished, unrecorded) | Need::Recount(finished, unrecorded)) = need else {
            return self.parse_and_keep(shard, shares, lane);
        };
        if finished.has_private_text {
            self.keep_private()?;
        }
        if matches!(need, Need::Recount(..)) {
            self.recount(finished, shares)?;
        }
        if let Some(content) = unrecorded {
            self.record(shard, Some(Content::clone(content)), None)?;
        }
        Ok(finished.clone())
    }

    fn parse_and_keep(
        &self,
        shard: &Shard,
        shares: Shares,
        lane: &mut Lane<'_, Counting<'_>>,
    ) -> Result<Finished> {
        let (stamp, outcome) = self.parse_until_steady(shard, shares, lane)?;
        let (content, writer) = match outcome {
            Ok((content, writer)) => (Content { stamp, ..content }, writer),
            Err(error) if is_fault_of(shard, &error) => {
                let earlier = self.build.work.record(&shard.path).and_then(|record| record.content);
                self.record(shard, earlier, Some((stamp, error.to_string())))?;
                return Err(error);
            }
            Err(error) => return Err(error),
        };
        let (drafts, stored, spilt) = writer.finish()?;
        self.space.note_spill(spilt);
        // The record goes first: it costs nothing without the results, and they cannot be found without it.
        self.record(shard, Some(content.clone()), None)?;
        let key = self.build.citations_key(shard, &content);
        let files = self.build.files_for(key);
        for (mut draft, path) in drafts.into_iter().zip([files.citations, files.counts]) {
            draft.rename(path.file_name().unwrap_or_default());
            commit(shard, draft)?;
        }
        self.build.accept(shard, &content, key, stored)
    }

    /// What came of reading the shard, and the file as it was meanwhile.
    fn parse_until_steady(
        &self,
        shard: &Shard,
        shares: Shares,
        lane: &mut Lane<'_, Counting<'_>>,
    ) -> Result<(Option<Stamp>, Result<Parsed>)> {
        let stamp_now = || Stamp::of(&shard.path).cannot("read", &shard.path);
        let mut stamp = None;
        for _ in 0..READS {
            stamp = stamp_now()?;
            let outcome = self.parse(shard, shares, lane);
            if stamp_now()? == stamp {
                return Ok((stamp, outcome));
            }
        }
        Ok((stamp, Err(Error::input(&shard.path, "the file keeps changing while it is read"))))
    }

    fn parse(&self, shard: &Shard, shares: Shares, lane: &mut Lane<'_, Counting<'_>>) -> Result<Parsed> {
        let build = self.build;
        let Shard { path, checksum, reading } = shard;
        let mut raw = Hashing::open(path, checksum.as_ref(), &self.meters.bytes)?;
        let mut source = Source::new(path, &mut raw, &build.read_options_for(shard, shares.max_window))?;
        source.limit_memory(build.budget.for_a_record());
        let [citations, counts] = [CITATIONS, COUNTS].map(|shelf| build.work.file(shelf, key_of(shard)));
        let mut writer = ShardWriter::create(build, &citations, &counts, shares)?;
        lane.drain(&mut source, |product| {
            build.refuse_wsd(path, product.batch.wsd_line)?;
            let texts = if reading.is_indexing { &[] } else { product.batch.documents() };
            if texts.iter().any(|document| document.pmid.is_none()) {
                self.keep_private()?;
            }
            self.meters.citations.fetch_add(texts.len() as u64, Relaxed);
            writer.add(product)
        })?;
        let uses_vocabulary = source.format().uses_vocabulary();
        drop(source);
        let (blake3, bytes) = raw.finish()?;
        Ok((Content { stamp: None, blake3, bytes, checksum: checksum.clone(), uses_vocabulary }, writer))
    }

    fn recount(&self, finished: &Finished, shares: Shares) -> Result<()> {
        let build = self.build;
        let files = build.files_for(finished.key);
        let file = BlockFile::open(&files.citations)?;
        let mut counts = CountsWriter::create(&files.counts, build.settings.extraction, shares.table)?;
        let mut reader = SegmentReader::default();
        let mut terms = Terms::default();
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
        let record = Record { path: shard.path.clone(), content, failure, is_of_batch: self.counts_a_batch };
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
