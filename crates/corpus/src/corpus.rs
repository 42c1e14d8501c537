//! The stored citations of all shards, and which of them survive.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use sensemill_core::{Document, Owner, Result, stable_hash};
use sensemill_disk::{Block, BlockFile};

use crate::store::{Segment, SegmentReader, StoredCitation, StoredShard};

/// A segment, with the number of its first citation among those of all shards.
#[derive(Debug)]
pub(crate) struct Part {
    path: Arc<Path>,
    pub(crate) segment: Segment,
    pub(crate) first: u64,
    /// The place of its shard in the corpus.
    shard: u32,
    /// The indexing that other sources give to its citations.
    pub(crate) joined: Option<Block>,
}

impl Part {
    pub(crate) fn open(&self) -> Result<BlockFile> {
        BlockFile::open(&self.path)
    }

    fn owner_of(&self, citation: &StoredCitation<'_>) -> u64 {
        let parts = match citation.tag.owner {
            Owner::Itself => [0, self.first + u64::from(citation.index)],
            Owner::Id(hash) => [1, hash],
            Owner::File(hash) => [2 + u64::from(self.shard), hash],
        };
        stable_hash(parts.map(u64::to_le_bytes).as_flattened())
    }
}

/// Every stored citation of a build. In memory it takes one bit a citation.
#[derive(Debug)]
pub struct Corpus {
    pub(crate) parts: Vec<Part>,
    /// Holds each part's joined indexing.
    pub(crate) joined: Option<Arc<BlockFile>>,
    citations: u64,
    is_lost: Vec<AtomicU64>,
}

impl Corpus {
    /// What each thread of a scan uses, besides its own state.
    pub const SCAN_MEMORY: usize = 10 << 20;

    /// Opens the stored citations of shards, of which later ones revise earlier ones. All survive until
    /// [`find_survivors`](crate::find_survivors) says otherwise.
    pub fn open(shards: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let mut parts = Vec::new();
        let mut citations = 0;
        for (shard, path) in (0..).zip(shards) {
            let path = Arc::<Path>::from(path.as_ref());
            for segment in StoredShard::open(&path)?.segments {
                parts.push(Part { path: path.clone(), segment, first: citations, shard, joined: None });
                citations += u64::from(segment.citations);
            }
        }
        parts.shrink_to_fit();
        Ok(Self {
            parts,
            joined: None,
            citations,
            is_lost: (0..citations.div_ceil(64)).map(|_| AtomicU64::new(0)).collect(),
        })
    }

    /// How many citations survive.
    pub fn survivors(&self) -> u64 {
        self.citations
            - self.is_lost.iter().map(|bits| u64::from(bits.load(Relaxed).count_ones())).sum::<u64>()
    }

    /// Whether several citations may have one [owner](StoredCitation::owner).
    pub fn has_shared_owners(&self) -> bool {
        self.parts.iter().any(|part| part.segment.has_shared_owners)
    }

    /// Whether some citation has [indexing](StoredCitation::indexing).
    pub fn has_indexing(&self) -> bool {
        self.parts.iter().any(|part| part.segment.indexing.or(part.joined).is_some())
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
            self.read(part, reader, &wanted, |citation| visit(state, citation))
        })
    }

    /// Like [`scan`](Self::scan), over the citations that may share their [owner](StoredCitation::owner).
    pub fn scan_shared_owners<S: Send>(
        &self,
        state: impl Fn() -> Result<S> + Sync,
        visit: impl Fn(&mut S, &mut StoredCitation<'_>) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        self.for_each_part(state, |state, part, reader| {
            if !part.segment.has_shared_owners {
                return Ok(());
            }
            self.read(
                part,
                reader,
                |_| true,
                |citation| {
                    if citation.tag.owner == Owner::Itself { Ok(()) } else { visit(state, citation) }
                },
            )
        })
    }

    fn read(
        &self,
        part: &Part,
        reader: &mut SegmentReader,
        wanted: impl Fn(u64) -> bool,
        mut visit: impl FnMut(&mut StoredCitation<'_>) -> Result<()>,
    ) -> Result<()> {
        let wanted = |index, hash| !self.is_lost(part.first + u64::from(index)) && wanted(hash);
        reader.joined.read(self.joined.as_deref().zip(part.joined))?;
        reader.citations(&part.open()?, &part.segment, wanted, |citation| {
            citation.owner = part.owner_of(citation);
            visit(citation)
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
            let mut own = None;
            let mut reader = SegmentReader::default();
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
    pub(crate) fn is_lost(&self, citation: u64) -> bool {
        self.is_lost[citation as usize / 64].load(Relaxed) >> (citation % 64) & 1 == 1
    }

    pub(crate) fn lose(&self, citation: u64) {
        self.is_lost[citation as usize / 64].fetch_or(1 << (citation % 64), Relaxed);
    }
}
