//! The root of a citations file, and the keys of its citations.

use std::path::Path;

use sensemill_core::{Owner, Pmid, Reject, Rejects, Restrictions, Result, stable_hash};
use sensemill_disk::{Block, BlockFile, FileKind};

pub(super) const KIND: FileKind = FileKind { magic: *b"SMILLCIT", version: 2, noun: "citations file" };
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
    /// How MetaMap was restricted.
    pub restrictions: Restrictions,
    /// Whether some document has no PMID, and so may be private.
    pub has_private_text: bool,
}

impl StoredShard {
    /// Checks the file's frame and reads its root.
    pub fn open(path: &Path) -> Result<Self> {
        let file = BlockFile::open(path)?;
        let root: Self = match file.root(KIND) {
            Err(error) => file.root::<Version1>(FileKind { version: 1, ..KIND }).or(Err(error))?.into(),
            Ok(root) => root,
        };
        let is_possible = root.segments.iter().all(|segment| segment.citations as usize <= MAX_KEY_BYTES);
        if is_possible { Ok(root) } else { Err(file.malformed()) }
    }

    /// How many citations it holds.
    pub fn citations(&self) -> u64 {
        self.segments.iter().map(|segment| u64::from(segment.citations)).sum()
    }
}

/// The root as release 0.1.0 wrote it. It may be all that is left of its shard.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
struct Version1 {
    /// The count of citations, and the keys, dictionary and blocks.
    segments: Vec<(u32, [Block; 3])>,
    damaged: u64,
    rejects: Vec<(u64, String)>,
    wsd: WsdEvidence,
}

impl From<Version1> for StoredShard {
    fn from(old: Version1) -> Self {
        let segment = |(citations, [keys, dictionary, blocks]): (u32, [Block; 3])| Segment {
            citations,
            keys,
            dictionary,
            blocks,
            tags: None,
            indexing: None,
            has_shared_owners: true,
        };
        let reject = |(line, cause)| Reject { line, cause, is_record: true };
        let first = old.rejects.into_iter().map(reject).collect();
        Self {
            segments: old.segments.into_iter().map(segment).collect(),
            rejects: Rejects { count: old.damaged, first, ..Rejects::default() },
            wsd: old.wsd,
            ..Self::default()
        }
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
    /// Each citation's [`Tag`]. Release 0.1.0 stored none.
    pub(super) tags: Option<Block>,
    /// Each citation's indexing, if any has some.
    pub(crate) indexing: Option<Block>,
    /// Whether some citation may be only part of a document.
    pub(crate) has_shared_owners: bool,
}

/// What a citation's id says, besides its PMID.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tag {
    /// The id as a number, unless that is the PMID.
    pub(crate) number: Option<Pmid>,
    pub(crate) owner: Owner,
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
        let folder = tempfile::tempdir().unwrap();
        let block = Block::default();
        let segment = Segment {
            citations: u32::MAX,
            keys: block,
            dictionary: block,
            blocks: block,
            tags: None,
            indexing: None,
            has_shared_owners: false,
        };
        let path = folder.path().join("forged");
        let root = StoredShard { segments: vec![segment], ..Default::default() };
        sensemill_disk::FileWriter::create(&path, KIND).unwrap().finish(&root).unwrap().commit().unwrap();
        std::assert_matches!(StoredShard::open(&path), Err(sensemill_core::Error::Damaged { .. }));
    }
}
