//! The root of a compiled file, in this format and the one before.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use sensemill_core::{IoContext, Result};
use sensemill_disk::{Block, FileKind, TableIndex};

use crate::prefixes::PrefixIndex;

pub(crate) const KIND: FileKind = FileKind { magic: *b"SMILLVOC", version: 2, noun: "vocabulary" };

/// Its concepts are read as they are. Its keys follow older rules, and are made anew.
pub(crate) const FIRST_KIND: FileKind = FileKind { version: 1, ..KIND };

/// What a vocabulary holds.
#[derive(
    Clone, Debug, Default, PartialEq, serde::Serialize, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize,
)]
pub struct Summary {
    /// A hash of the concepts' ids, names, types, definitions and relations, and of the names that never match,
    /// in hexadecimal. It does not depend on the order or compression of the sources or their rows.
    pub hash: String,
    /// Concepts with at least one name.
    pub concepts: u64,
    /// Distinct pairs of concept and name.
    pub names: u64,
    /// Distinct pairs of concept and definition.
    pub definitions: u64,
    /// Distinct relations, in each direction.
    pub relations: u64,
    /// The publishers that gave a name, definition or relation, sorted: UMLS's sources (SAB), and such as
    /// `MeSH` and `OBO hp`. A table has none.
    pub sources: Vec<String>,
}

/// The root of format 1.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub(crate) struct FirstRoot {
    normaliser: u32,
    pub(crate) summary: Summary,
    pub(crate) concepts: TableIndex,
    entries: TableIndex,
    pairs: Block,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub(crate) struct Root {
    pub(crate) normaliser: u32,
    pub(crate) summary: Summary,
    pub(crate) details_hash: String,
    pub(crate) never: Vec<String>,
    pub(crate) concepts: TableIndex,
    /// From each other id to its concept's main one.
    pub(crate) other_ids: TableIndex,
    pub(crate) entries: TableIndex,
    pub(crate) prefixes: PrefixIndex,
}

/// The format of a compiled file, or `None` for anything else.
pub(crate) fn version_of(path: &Path) -> Result<Option<u32>> {
    let mut start = Vec::new();
    if path.metadata().cannot("read", path)?.is_file() {
        File::open(path).and_then(|file| file.take(12).read_to_end(&mut start)).cannot("read", path)?;
    }
    // A file that ends before its version is damaged, which opening it will say.
    let version = |rest: &[u8]| rest.try_into().map_or(KIND.version, u32::from_le_bytes);
    Ok(start.strip_prefix(&KIND.magic).map(version))
}
