//! Concepts and their names, from UMLS files or a user's table, in one memory-mapped file.
//!
//! The file holds two tables. One gives each [`Concept`] by its CUI. The other gives an [`Entry`] for each
//! name, by a key that [`spelling`] makes blind to case and inflection.

mod compile;
mod concept;
mod entry;
mod pairs;
pub mod spelling;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use sensemill_core::{Error, IoContext, Normaliser, Result, SemanticType};
use sensemill_disk::{Block, FileKind, FileWriter, MappedFile, Table, TableIndex, Workspace};

pub use compile::Filters;
pub use concept::{Concept, Relation};
pub use entry::{Entry, Reading};
pub use pairs::WordHash;
use spelling::Speller;

const KIND: FileKind = FileKind { magic: *b"SMILLVOC", version: 1, noun: "vocabulary" };

/// What [`Vocabulary::open`] may use to compile a folder or a table.
const MEMORY_A_THREAD: usize = 64 << 20;

/// What a vocabulary holds.
#[derive(
    Clone, Debug, Default, PartialEq, serde::Serialize, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize,
)]
pub struct Summary {
    /// A hash of the concepts, in hexadecimal. It does not depend on the order or compression of the rows.
    pub hash: String,
    /// Concepts with at least one name.
    pub concepts: u64,
    /// Distinct pairs of concept and name.
    pub names: u64,
    /// Distinct pairs of concept and definition.
    pub definitions: u64,
    /// Distinct relations, in each direction.
    pub relations: u64,
    /// The UMLS sources (SAB) that gave a name, definition or relation, sorted. A table has none.
    pub sources: Vec<String>,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
struct Root {
    normaliser: u32,
    summary: Summary,
    concepts: TableIndex,
    entries: TableIndex,
    pairs: Block,
}

/// An open vocabulary, for any number of threads to share. Cloning shares it too.
#[derive(Clone, Debug)]
pub struct Vocabulary(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    pairs: Block,
    file: MappedFile,
    summary: Summary,
    concepts: Table,
    entries: Table,
    speller: Speller,
}

/// Compiles a folder of RRF files or a table into the file `out`, which appears whole or not at all.
pub fn index(source: &Path, out: &Path, filters: &Filters, space: &Workspace) -> Result<Summary> {
    if is_compiled(source)? {
        return Err(Error::input(source, "already compiled; give the RRF folder or the table it came from"));
    }
    // `out` may be a table or one of the folder's files, by a slip of the hand.
    if let (Ok(source), Ok(target)) = (source.canonicalize(), out.canonicalize()) {
        let is_rrf =
            target.file_name().is_some_and(|name| name.to_string_lossy().to_uppercase().contains(".RRF"));
        if target == source || target.starts_with(source) && is_rrf {
            return Err(Error::input(out, "--out would overwrite this input"));
        }
    }
    let writer = FileWriter::create(out, KIND)?;
    let root = compile::compile(source, filters, space, writer.blocks())?;
    writer.finish(&root)?.commit()?;
    Ok(root.summary)
}

fn is_compiled(path: &Path) -> Result<bool> {
    let mut magic = Vec::new();
    if path.metadata().cannot("read", path)?.is_file() {
        File::open(path).and_then(|file| file.take(8).read_to_end(&mut magic)).cannot("read", path)?;
    }
    Ok(magic == KIND.magic)
}

impl Vocabulary {
    /// Opens a compiled file. A folder of RRF files or a table is first compiled with the default
    /// [`Filters`], into a nameless file in the system's temporary folder.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_in(
            path,
            &Workspace::new(&std::env::temp_dir(), MEMORY_A_THREAD * rayon::current_num_threads()),
        )
    }

    /// Like [`open`](Self::open), with the caller's folder and memory budget.
    pub fn open_in(path: &Path, space: &Workspace) -> Result<Self> {
        let (file, root): (_, Root) = if is_compiled(path)? {
            MappedFile::open(path, KIND)?
        } else {
            let blocks = space.temporary()?;
            let root = compile::compile(path, &Filters::default(), space, &blocks)?;
            (MappedFile::map(&blocks)?, root)
        };
        if root.normaliser != Normaliser::VERSION {
            let cause =
                format!("its names are in the forms of normaliser {}: upgrade sensemill", root.normaliser);
            return Err(Error::input(path, cause));
        }
        let (concepts, entries) = (Table::new(&file, root.concepts)?, Table::new(&file, root.entries)?);
        file.block(root.pairs)?;
        let (summary, pairs, speller) = (root.summary, root.pairs, Speller::default());
        Ok(Self(Arc::new(Parts { pairs, file, summary, concepts, entries, speller })))
    }

    /// Its hash, sources and totals.
    pub fn summary(&self) -> &Summary {
        &self.0.summary
    }

    /// A hash of the content, the same for a folder and for the file compiled from it.
    pub fn hash(&self) -> &str {
        &self.0.summary.hash
    }

    /// The concept with this identifier.
    pub fn concept(&self, cui: &str) -> Result<Option<Concept<'_>>> {
        self.0.concepts.get(cui.as_bytes())?.map(|record| self.checked(Concept::read(record))).transpose()
    }

    /// Calls `each` with every concept, in an order that depends only on the content.
    pub fn for_each_concept<'v>(&'v self, mut each: impl FnMut(Concept<'v>) -> Result<()>) -> Result<()> {
        self.0.concepts.for_each(|_, record| each(self.checked(Concept::read(record))?))
    }

    /// Calls `each` with every name that several concepts share, and with their CUIs in ascending order.
    /// The name is in its reduced form: lower case and uninflected, but for its short forms.
    pub fn for_each_ambiguous_name<'v>(
        &'v self,
        mut each: impl FnMut(&str, &[&'v str]) -> Result<()>,
    ) -> Result<()> {
        let mut readings = Vec::new();
        self.0.entries.for_each(|key, record| {
            readings.clear();
            readings.extend(self.checked(Entry::read(record))?.readings().map(|r| (r.case, r.cui)));
            readings.sort_unstable();
            readings.dedup();
            for rivals in readings.chunk_by(|a, b| a.0 == b.0).filter(|rivals| rivals.len() > 1) {
                let name = spelling::restore_case(self.checked(str::from_utf8(key).ok())?, rivals[0].0);
                each(&name, &rivals.iter().map(|rival| rival.1).collect::<Vec<_>>())?;
            }
            Ok(())
        })
    }

    /// What makes the keys that [`entry`](Self::entry) takes.
    pub fn speller(&self) -> &Speller {
        &self.0.speller
    }

    /// The preferred name and the types of a reading's concept.
    #[inline]
    pub fn describe<'v>(
        &'v self,
        reading: &Reading<'v>,
    ) -> Result<(&'v str, impl Iterator<Item = SemanticType> + use<'v>)> {
        let concept = match Concept::read(reading.head) {
            Some(head) => head,
            None => self.checked(self.concept(reading.cui)?)?,
        };
        Ok((concept.name, concept.types()))
    }

    /// False only if no name starts with these two words. It is much cheaper than [`entry`](Self::entry).
    #[inline]
    pub fn may_start_with(&self, first: WordHash, second: WordHash) -> bool {
        pairs::may_hold(self.0.file.unchecked(self.0.pairs).unwrap_or_default(), first, second)
    }

    /// The names that have this key or start with it.
    #[inline]
    pub fn entry(&self, key: &str) -> Result<Option<Entry<'_>>> {
        self.0.entries.get(key.as_bytes())?.map(|record| self.checked(Entry::read(record))).transpose()
    }

    #[inline]
    fn checked<T>(&self, value: Option<T>) -> Result<T> {
        value.ok_or_else(|| self.0.file.malformed())
    }
}
