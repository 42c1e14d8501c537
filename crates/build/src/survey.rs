//! Finding what each shard needs, without changing anything.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;

use rayon::prelude::*;
use sensemill_core::{Error, IoContext, Result};
use sensemill_corpus::StoredShard;
use sensemill_count::ShardCounts;
use sensemill_merge::ShardFiles;
use sensemill_parse::Rejects;
use serde::Serialize;

use crate::Build;
use crate::checksum::Hashing;
use crate::sources::Shard;
use crate::work::{Content, Record, Stamp};

/// Output too old to name its options is taken for `metamap -y`'s when it has at least this many spans,
/// and fewer than one in [`RIVAL_RARITY`] has a rival sense. Without `-y`, about one in four has.
const TELLING_SPANS: u64 = 10_000;
const RIVAL_RARITY: u64 = 50;

/// A shard with both of its results.
#[derive(Clone, Debug)]
pub(crate) struct Finished {
    pub(crate) content: Content,
    pub(crate) files: ShardFiles,
    pub(crate) citations: u64,
    pub(crate) rejects: Rejects,
}

/// What is left to do for a shard.
#[derive(Debug)]
pub(crate) enum Need {
    Nothing(Finished),
    /// Its citations are stored, but not its counts under these settings.
    Recount(Finished),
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

/// What the work folder knew when a run began.
pub(crate) struct Survey<'a> {
    build: &'a Build,
    pub(crate) records: HashMap<PathBuf, Record>,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(build: &'a Build) -> Self {
        Self { build, records: build.work.records() }
    }

    pub(crate) fn needs(&self, shards: &[Shard]) -> Vec<Result<Need>> {
        let need = |shard: &Shard| match self.identify(shard)? {
            Some(content) => self.need_of(&shard.path, content),
            None if self.content_at(&shard.path).is_some() => Ok(Need::Parse("the file has changed")),
            None => Ok(Need::Parse(NEW)),
        };
        shards.par_iter().map(need).collect()
    }

    pub(crate) fn content_at(&self, path: &Path) -> Option<&Content> {
        self.records.get(path)?.content.as_ref()
    }

    /// The shard's content, if the work folder has met it before, under any name.
    fn identify(&self, Shard { path, checksum }: &Shard) -> Result<Option<Content>> {
        let own = self.content_at(path);
        let known =
            || own.into_iter().chain(self.records.values().filter_map(|record| record.content.as_ref()));
        let stamp = match Stamp::of(path) {
            Err(error) if error.kind() == ErrorKind::NotFound && checksum.is_some() => {
                let content = known().find(|content| content.checksum == *checksum).cloned();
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
        if !known().any(|content| content.bytes == bytes) {
            return Ok(None);
        }
        let (blake3, _) = Hashing::open(path, checksum.as_ref(), &AtomicU64::new(0))?.finish()?;
        let is_steady = Stamp::of(path).cannot("read", path)? == stamp;
        let same = known().find(|content| content.blake3 == blake3).filter(|_| is_steady);
        Ok(same.map(|same| Content { stamp, checksum: checksum.clone(), ..same.clone() }))
    }

    pub(crate) fn need_of(&self, path: &Path, content: Content) -> Result<Need> {
        let files = self.build.files_for(&content);
        let stored = match StoredShard::open(&files.citations) {
            Ok(stored) => stored,
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(_) if files.citations.exists() => return Ok(Need::Parse("its stored result is damaged")),
            Err(_) => return Ok(Need::Parse("it has no stored result for this vocabulary and release")),
        };
        let finished = self.build.accept(path, content, stored)?;
        Ok(if ShardCounts::open(&files.counts).is_ok() {
            Need::Nothing(finished)
        } else {
            Need::Recount(finished)
        })
    }

    pub(crate) fn status(&self, shard: &Shard, need: &Result<Need>) -> ShardStatus {
        let failure = self.records.get(&shard.path).and_then(|record| record.failure.as_ref());
        let failure = failure.filter(|(stamp, _)| Stamp::of(&shard.path).is_ok_and(|now| now == *stamp));
        let (state, reason) = match (need, failure) {
            (Err(error), _) => (State::Failed, Some(error.to_string())),
            (Ok(Need::Nothing(_)), _) => (State::Done, None),
            (Ok(Need::Recount(_)), _) => (State::Stale, Some("it has no counts for these settings".into())),
            (Ok(Need::Parse(_)), Some((_, cause))) => (State::Failed, Some(cause.clone())),
            (Ok(Need::Parse(NEW)), None) => (State::Pending, None),
            (Ok(Need::Parse(reason)), None) => (State::Stale, Some((*reason).into())),
        };
        ShardStatus { path: shard.path.clone(), state, reason }
    }
}

impl Build {
    /// Decides whether a stored shard may be trained on. Other options can accept it without a new parse.
    pub(crate) fn accept(&self, path: &Path, content: Content, stored: StoredShard) -> Result<Finished> {
        let (citations, wsd) = (stored.citations(), stored.wsd);
        stored.rejects.check(path, citations, self.max_damaged)?;
        self.refuse_wsd(path, wsd.line)?;
        if !self.options.allow_wsd
            && wsd.old_spans >= TELLING_SPANS
            && wsd.old_spans_with_rivals * RIVAL_RARITY < wsd.old_spans
        {
            let (rivals, spans) = (wsd.old_spans_with_rivals, wsd.old_spans);
            return Err(Error::input(
                path,
                format_args!("only {rivals} of {spans} spans have a rival sense, so {MADE_WITH_WSD}"),
            ));
        }
        Ok(Finished { files: self.files_for(&content), content, citations, rejects: stored.rejects })
    }

    pub(crate) fn refuse_wsd(&self, path: &Path, line: Option<u64>) -> Result<()> {
        line.filter(|_| !self.options.allow_wsd)
            .map_or(Ok(()), |line| Err(Error::at_line(path, line, MADE_WITH_WSD)))
    }
}

const MADE_WITH_WSD: &str = "MetaMap made this with -y (word sense disambiguation), where a lone mapping is no \
    evidence of an unambiguous word; run MetaMap without -y, or pass --allow-wsd";
