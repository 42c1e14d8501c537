//! The root of a citations file, and the keys of its citations.

use std::path::Path;

use sensemill_core::{Pmid, Rejects, Result, stable_hash};
use sensemill_disk::{Block, BlockFile, FileKind};

pub(super) const KIND: FileKind = FileKind { magic: *b"SMILLCIT", version: 1, noun: "citations file" };
/// A segment ends when its keys take this much, which bounds its citations too.
pub(super) const MAX_KEY_BYTES: usize = 256 << 10;

/// The root of a citations file.
#[derive(Clone, Debug, Default, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct StoredShard {
    /// Its citations and deletions, in input order.
    pub segments: Vec<Segment>,
    /// The damaged citations that were left out.
    pub rejects: Rejects,
    /// Whether MetaMap had disambiguated it already.
    pub wsd: WsdEvidence,
}

impl StoredShard {
    /// Checks the file's frame and reads its root.
    pub fn open(path: &Path) -> Result<Self> {
        let file = BlockFile::open(path)?;
        let root: Self = file.root(KIND)?;
        let is_possible = root.segments.iter().all(|segment| segment.citations as usize <= MAX_KEY_BYTES);
        if is_possible { Ok(root) } else { Err(file.malformed()) }
    }

    /// How many citations it holds.
    pub fn citations(&self) -> u64 {
        self.segments.iter().map(|segment| u64::from(segment.citations)).sum()
    }
}

/// What a shard shows of MetaMap's `-y`, under which a lone mapping is no sign of an unambiguous word.
#[derive(Clone, Copy, Debug, Default, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct WsdEvidence {
    /// The first line that names the option.
    pub line: Option<u64>,
    /// The spans of output too old to name its options.
    pub old_spans: u64,
    /// How many of those have more than one candidate.
    pub old_spans_with_rivals: u64,
}

/// Citations that share a dictionary.
#[derive(Clone, Copy, Debug, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Segment {
    /// How many citations.
    pub citations: u32,
    pub(super) keys: Block,
    pub(super) dictionary: Block,
    /// A list of the blocks of citations, each with how many it holds.
    pub(super) blocks: Block,
}

/// What identifies a citation or a deletion, readable without the citation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// A citation with a PMID and a revision.
    Citation(Pmid, u32),
    /// Any other document, with a hash of its content.
    Text(u64),
    /// An order to withdraw that revision of a citation.
    Deletion(Pmid, u32),
}

impl Key {
    /// A hash for choosing samples that do not depend on shards or order. A deletion has none.
    pub fn hash(self) -> Option<u64> {
        match self {
            Self::Citation(pmid, _) => Some(stable_hash(&pmid.get().to_le_bytes())),
            Self::Text(hash) => Some(hash),
            Self::Deletion(..) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_impossible_count_is_refused_before_memory_is_set_aside_for_it() {
        let (folder, block) = (tempfile::tempdir().unwrap(), Block::default());
        let segment = Segment { citations: u32::MAX, keys: block, dictionary: block, blocks: block };
        let (path, root) =
            (folder.path().join("forged"), StoredShard { segments: vec![segment], ..Default::default() });
        sensemill_disk::FileWriter::create(&path, KIND).unwrap().finish(&root).unwrap().commit().unwrap();
        assert!(matches!(StoredShard::open(&path), Err(sensemill_core::Error::Damaged { .. })));
    }
}
