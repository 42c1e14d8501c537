//! Finding what each shard needs, without changing anything.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;

use rayon::prelude::*;
use sensemill_core::{Error, IoContext, Rejects, Restrictions, Result};
use sensemill_corpus::StoredShard;
use sensemill_count::ShardCounts;
use sensemill_disk::Stamp;
use serde::Serialize;

use crate::Build;
use crate::checksum::Hashing;
use crate::digest::{Digest, Key, key_of};
use crate::sources::Shard;
use crate::work::Content;

/// Output too old to name its options is taken for `metamap -y`'s when it has at least this many spans,
/// and fewer than one in [`RIVAL_RARITY`] has a rival sense. Without `-y`, about one in four has.
const TELLING_SPANS: u64 = 10_000;
const RIVAL_RARITY: u64 = 50;

/// A shard with both of its results. It is small, as a build may have a shard for each note.
#[derive(Clone, Debug)]
pub(crate) struct Finished {
    pub(crate) blake3: Digest<32>,
    pub(crate) bytes: u64,
    /// Names its stored citations.
    pub(crate) key: Key,
    pub(crate) citations: u64,
    /// What was left out, if anything was.
    pub(crate) rejects: Option<Box<Rejects>>,
    pub(crate) restrictions: Restrictions,
    pub(crate) has_private_text: bool,
}

impl Finished {
    pub(crate) fn damaged_citations(&self) -> u64 {
        self.rejects.as_ref().map_or(0, |rejects| rejects.count)
    }
}

/// What is left to do for a shard. Any content is what its record does not say yet.
#[derive(Debug)]
pub(crate) enum Need {
    Nothing(Finished, Option<Box<Content>>),
    /// Its citations are stored, but not its counts under these settings.
    Recount(Finished, Option<Box<Content>>),
    /// It has to be read, for this reason.
    Parse(&'static str),
}

pub(crate) const NEW: &str = "it is new";

/// A shard's standing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Its result is ready.
    Done,
    /// It has never been counted.
    Pending,
    /// It was counted, but the result no longer applies.
    Stale,
    /// It cannot be used as it is.
    Failed,
}

/// One line of `sensemill status`.
#[derive(Clone, Debug, Serialize)]
pub struct ShardStatus {
    /// The shard.
    pub path: PathBuf,
    /// Its standing.
    pub state: State,
    /// Why it is stale or failed.
    pub reason: Option<String>,
}

/// Looks shards up in the work folder.
pub(crate) struct Survey<'a> {
    build: &'a Build,
    /// In the order of their sizes. It is read only for a shard that its own record does not describe.
    known: OnceLock<Vec<Known>>,
}

/// Content that the work folder has met under some name.
#[derive(Clone, Copy)]
struct Known {
    bytes: u64,
    blake3: Digest<32>,
    checksum: Key,
    uses_vocabulary: bool,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(build: &'a Build) -> Self {
        Self { build, known: OnceLock::new() }
    }

    pub(crate) fn needs(&self, shards: &[Shard]) -> Vec<Result<Need>> {
        shards.par_iter().map(|shard| self.need(shard)).collect()
    }

    pub(crate) fn need(&self, shard: &Shard) -> Result<Need> {
        let record = self.build.work.record(&shard.path).unwrap_or_default();
        match self.identify(shard, record.content.as_ref())? {
            Some(content) => {
                let is_recorded = record.content.as_ref() == Some(&content) && record.failure.is_none();
                self.need_of(shard, &content, (!is_recorded).then(|| content.clone().into()))
            }
            None if record.content.is_some() => Ok(Need::Parse("the file has changed")),
            None => Ok(Need::Parse(NEW)),
        }
    }

    fn known(&self) -> &[Known] {
        self.known.get_or_init(|| {
            let contents = self.build.work.records().filter_map(|record| record.content);
            let shrink = |Content { bytes, blake3, checksum, uses_vocabulary, .. }| Known {
                bytes,
                blake3,
                checksum: key_of(&checksum),
                uses_vocabulary,
            };
            let mut known: Vec<_> = contents.map(shrink).collect();
            known.sort_unstable_by_key(|known| (known.bytes, known.blake3));
            known
        })
    }

    /// The shard's content, if the work folder has met it before, under any name.
    fn identify(
        &self,
        Shard { path, checksum, .. }: &Shard,
        own: Option<&Content>,
    ) -> Result<Option<Content>> {
        let content_of = |stamp, &Known { bytes, blake3, uses_vocabulary, .. }: &Known| Content {
            stamp,
            blake3,
            bytes,
            checksum: checksum.clone(),
            uses_vocabulary,
        };
        let stamp = match Stamp::of(path) {
            Err(error) if error.kind() == ErrorKind::NotFound && checksum.is_some() => {
                let wanted = key_of(checksum);
                let elsewhere = || self.known().iter().find(|known| known.checksum == wanted);
                let content = own.filter(|own| own.checksum == *checksum).cloned();
                let content = content.or_else(|| elsewhere().map(|known| content_of(None, known)));
                return content
                    .map(Some)
                    .ok_or_else(|| Error::input(path, "the file is absent, and has not been counted"));
            }
            stamp => stamp.cannot("read", path)?,
        };
        let Some(Stamp { bytes, .. }) = stamp else { return Ok(None) };
        if let Some(own) =
            own.filter(|own| own.stamp == stamp && (checksum.is_none() || own.checksum == *checksum))
        {
            return Ok(Some(own.clone()));
        }
        // A file of a size never seen must be parsed, and is hashed then.
        if self.known().binary_search_by_key(&bytes, |known| known.bytes).is_err() {
            return Ok(None);
        }
        let (blake3, _) = Hashing::open(path, checksum.as_ref(), &AtomicU64::new(0))?.finish()?;
        let is_steady = Stamp::of(path).cannot("read", path)? == stamp;
        let same = self.known().binary_search_by_key(&(bytes, blake3), |known| (known.bytes, known.blake3));
        Ok(same.ok().filter(|_| is_steady).map(|at| content_of(stamp, &self.known()[at])))
    }

    pub(crate) fn need_of(
        &self,
        shard: &Shard,
        content: &Content,
        unrecorded: Option<Box<Content>>,
    ) -> Result<Need> {
        let build = self.build;
        let is_stored = |key: &Key| build.files_for(*key).citations.exists();
        let mut key = build.citations_key(shard, content);
        if !is_stored(&key) && !shard.path.exists() {
            // What an earlier reader made of a deleted shard is the only copy.
            key = build.earlier_citations_keys(shard, content).into_iter().find(is_stored).ok_or_else(|| {
                let cause = "the file is absent, and has no stored result for this vocabulary and these settings: \
                             fetch it again, or go back to those that it was counted with";
                Error::input(&shard.path, cause)
            })?;
        }
        let files = build.files_for(key);
        let stored = match StoredShard::open(&files.citations) {
            Ok(stored) => stored,
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(_) if files.citations.exists() => return Ok(Need::Parse("its stored result is damaged")),
            Err(_) => return Ok(Need::Parse("it has no stored result for this vocabulary and release")),
        };
        let finished = build.accept(shard, content, key, stored)?;
        let is_counted = ShardCounts::open(&files.counts).is_ok();
        Ok(if is_counted { Need::Nothing(finished, unrecorded) } else { Need::Recount(finished, unrecorded) })
    }

    pub(crate) fn status(&self, shard: &Shard, need: &Result<Need>) -> ShardStatus {
        let failure = self.build.work.record(&shard.path).and_then(|record| record.failure);
        let failure = failure.filter(|(stamp, _)| Stamp::of(&shard.path).is_ok_and(|now| now == *stamp));
        let (state, reason) = match (need, failure) {
            (Err(error), _) => (State::Failed, Some(error.to_string())),
            (Ok(Need::Nothing(..)), _) => (State::Done, None),
            (Ok(Need::Recount(..)), _) => (State::Stale, Some("it has no counts for these settings".into())),
            (Ok(Need::Parse(_)), Some((_, cause))) => (State::Failed, Some(cause)),
            (Ok(Need::Parse(NEW)), None) => (State::Pending, None),
            (Ok(Need::Parse(reason)), None) => (State::Stale, Some((*reason).into())),
        };
        ShardStatus { path: shard.path.clone(), state, reason }
    }
}

impl Build {
    /// Decides whether a stored shard may be trained on. Other options can accept it without a new parse.
    pub(crate) fn accept(
        &self,
        shard: &Shard,
        content: &Content,
        key: Key,
        stored: StoredShard,
    ) -> Result<Finished> {
        let path = &shard.path;
        let citations = stored.citations();
        let wsd = stored.wsd;
        stored.rejects.check(path, citations, self.max_damaged)?;
        self.refuse_wsd(path, wsd.line)?;
        if !self.options.allow_wsd
            && wsd.old_spans >= TELLING_SPANS
            && wsd.old_spans_with_rivals * RIVAL_RARITY < wsd.old_spans
        {
            let rivals = wsd.old_spans_with_rivals;
            let spans = wsd.old_spans;
            return Err(Error::input(
                path,
                format_args!("only {rivals} of {spans} spans have a rival sense, so {MADE_WITH_WSD}"),
            ));
        }
        Ok(Finished {
            blake3: content.blake3,
            bytes: content.bytes,
            key,
            citations,
            rejects: (!stored.rejects.first.is_empty()).then(|| stored.rejects.into()),
            restrictions: stored.restrictions,
            has_private_text: stored.has_private_text && !shard.reading.is_indexing,
        })
    }

    pub(crate) fn refuse_wsd(&self, path: &Path, line: Option<u64>) -> Result<()> {
        line.filter(|_| !self.options.allow_wsd)
            .map_or(Ok(()), |line| Err(Error::at_line(path, line, MADE_WITH_WSD)))
    }
}

const MADE_WITH_WSD: &str = "MetaMap made this with -y (word sense disambiguation), where a lone mapping is no \
    evidence of an unambiguous word; run MetaMap without -y, or pass --allow-wsd";
