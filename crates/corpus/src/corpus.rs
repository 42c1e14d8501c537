//! The stored citations of all shards, and which of them survive.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use sensemill_core::{Document, Result};
use sensemill_disk::BlockFile;

use crate::store::{Segment, SegmentReader, StoredCitation, StoredShard};

/// A segment, with the number of its first citation among those of all shards.
#[derive(Debug)]
pub(crate) struct Part {
    path: Arc<Path>,
    pub(crate) segment: Segment,
    pub(crate) first: u64,
}

impl Part {
    pub(crate) fn open(&self) -> Result<BlockFile> {
        BlockFile::open(&self.path)
    }
}

/// Every stored citation of a build. In memory it takes one bit a citation.
#[derive(Debug)]
pub struct Corpus {
    parts: Vec<Part>,
    citations: u64,
    is_lost: Vec<AtomicU64>,
}

impl Corpus {
    /// What each thread of a scan uses, besides its own state.
    pub const SCAN_MEMORY: usize = 10 << 20;

    /// Opens the stored citations of shards, of which later ones revise earlier ones. All survive until
    /// [`find_survivors`](crate::find_survivors) says otherwise.
    pub fn open<'p>(shards: impl IntoIterator<Item = &'p Path>) -> Result<Self> {
        let (mut parts, mut citations) = (Vec::new(), 0);
        for shard in shards {
            let path = Arc::<Path>::from(shard);
            for segment in StoredShard::open(&path)?.segments {
                parts.push(Part { path: path.clone(), segment, first: citations });
                citations += u64::from(segment.citations);
            }
        }
        Ok(Self {
            parts,
            citations,
            is_lost: (0..citations.div_ceil(64)).map(|_| AtomicU64::new(0)).collect(),
        })
    }

    /// How many citations survive.
    pub fn survivors(&self) -> u64 {
        self.citations
            - self.is_lost.iter().map(|bits| u64::from(bits.load(Relaxed).count_ones())).sum::<u64>()
    }

    /// Calls `visit` with each surviving citation whose hash is `wanted`, on the current rayon pool, and
    /// gives the state of each thread that took part.
    ///
    /// A citation's hash is uniform and depends only on its PMID, or on its content if it has none. Which
    /// thread gets which citation, and in what order, varies from run to run.
    pub fn scan<S: Send>(
        &self,
        wanted: impl Fn(u64) -> bool + Sync,
        state: impl Fn() -> Result<S> + Sync,
        visit: impl Fn(&mut S, &mut StoredCitation<'_>) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        self.for_each_part(state, |state, part, reader| {
            let wanted = |index, hash| !self.is_lost(part.first + u64::from(index)) && wanted(hash);
            reader.citations(&part.open()?, &part.segment, wanted, |citation| visit(state, citation))
        })
    }

    /// Like [`scan`](Self::scan), over the citations that do not survive.
    pub fn scan_losses<S: Send>(
        &self,
        state: impl Fn() -> Result<S> + Sync,
        visit: impl Fn(&mut S, u64, &Document) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        self.for_each_part(state, |state, part, reader| {
            let is_lost = |index, _| self.is_lost(part.first + u64::from(index));
            if !(0..part.segment.citations).any(|index| is_lost(index, 0)) {
                return Ok(());
            }
            reader.documents(&part.open()?, &part.segment, is_lost, |hash, document| {
                visit(state, hash, document)
            })
        })
    }

    pub(crate) fn for_each_part<S: Send>(
        &self,
        state: impl Fn() -> Result<S> + Sync,
        visit: impl Fn(&mut S, &Part, &mut SegmentReader) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let next = AtomicUsize::new(0);
        let states = rayon::broadcast(|_| {
            let (mut own, mut reader) = (None, SegmentReader::default());
            while let Some(part) = self.parts.get(next.fetch_add(1, Relaxed)) {
                let own = match &mut own {
                    Some(own) => own,
                    None => own.insert(state()?),
                };
                // After a failure the other threads find nothing left to take.
                visit(own, part, &mut reader).inspect_err(|_| next.store(self.parts.len(), Relaxed))?;
            }
            Ok(own)
        });
        states.into_iter().filter_map(Result::transpose).collect()
    }

    #[inline]
    fn is_lost(&self, citation: u64) -> bool {
        self.is_lost[citation as usize / 64].load(Relaxed) >> (citation % 64) & 1 == 1
    }

    pub(crate) fn lose(&self, citation: u64) {
        self.is_lost[citation as usize / 64].fetch_or(1 << (citation % 64), Relaxed);
    }
}
