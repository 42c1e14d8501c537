//! Looking things up in a compiled file.

use std::path::Path;
use std::sync::Arc;

use sensemill_core::{Error, Normaliser, Result, SemanticType};
use sensemill_disk::{MappedFile, Table, Workspace};

use crate::compile::compile;
use crate::concept::{Concept, NameKind};
use crate::entry::{Entry, Reading};
use crate::file::{self, FIRST_KIND, KIND, Root, Summary};
use crate::filters::Filters;
use crate::prefixes::{KeyHash, Prefixes, Prospect};
use crate::spelling::{self, Speller};

/// What [`Vocabulary::open`] may use to compile a source.
const MEMORY_A_THREAD: usize = 64 << 20;

/// An open vocabulary, for any number of threads to share. Cloning shares it too.
#[derive(Clone, Debug)]
pub struct Vocabulary(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    prefixes: Prefixes,
    file: MappedFile,
    summary: Summary,
    details_hash: String,
    concepts: Table,
    other_ids: Table,
    entries: Table,
    speller: Speller,
}

impl Vocabulary {
    /// Opens a compiled file. Any other source, or a file of an earlier format, is first compiled with the
    /// default [`Filters`], into a nameless file in the system's temporary folder.
    pub fn open(path: &Path) -> Result<Self> {
        let memory = MEMORY_A_THREAD * rayon::current_num_threads();
        Self::open_in(path, &Workspace::new(&std::env::temp_dir(), memory))
    }

    /// Like [`open`](Self::open), with the caller's folder and memory budget.
    pub fn open_in(path: &Path, space: &Workspace) -> Result<Self> {
        let is_ready = file::version_of(path)?.is_some_and(|version| version != FIRST_KIND.version);
        let (file, root): (_, Root) = if is_ready {
            MappedFile::open(path, KIND)?
        } else {
            let blocks = space.temporary()?;
            let root = compile(&[path], &Filters::default(), space, &blocks)?;
            (MappedFile::map(&blocks)?, root)
        };
        if root.normaliser != Normaliser::VERSION {
            let cause =
                format!("its names are in the forms of normaliser {}: upgrade sensemill", root.normaliser);
            return Err(Error::input(path, cause));
        }
        Ok(Self(Arc::new(Parts {
            prefixes: Prefixes::new(&file, root.prefixes),
            summary: root.summary,
            details_hash: root.details_hash,
            concepts: Table::new(&file, root.concepts)?,
            other_ids: Table::new(&file, root.other_ids)?,
            entries: Table::new(&file, root.entries)?,
            speller: Speller::default(),
            file,
        })))
    }

    /// Its hash, sources and totals.
    pub fn summary(&self) -> &Summary {
        &self.0.summary
    }

    /// A hash of the content, the same for a source and for the file compiled from it, in any release.
    pub fn hash(&self) -> &str {
        &self.0.summary.hash
    }

    /// A hash of what [`hash`](Self::hash) leaves out: other ids, species and the kinds of names.
    pub fn details_hash(&self) -> &str {
        &self.0.details_hash
    }

    /// The concept that has this id, as its main one or as [another](Concept::other_ids).
    pub fn concept(&self, id: &str) -> Result<Option<Concept<'_>>> {
        let mut record = self.0.concepts.get(id.as_bytes())?;
        if record.is_none()
            && let Some(main) = self.0.other_ids.get(id.as_bytes())?
        {
            record = self.0.concepts.get(main)?;
        }
        record.map(|record| self.checked(Concept::read(record))).transpose()
    }

    /// The names that text spelt so may be, whatever their case: the firmest first for each concept, and the
    /// concepts in the order of their ids.
    pub fn readings(&self, spelling: &str) -> Result<Vec<Reading<'_>>> {
        let mut key = String::new();
        self.0.speller.push_name_key(spelling, &mut key);
        let mut readings: Vec<_> = self.entry(&key)?.iter().flat_map(Entry::readings).collect();
        readings.sort_by_key(|reading| (reading.cui, reading.kind));
        Ok(readings)
    }

    /// What a spelling is to the concept with this main id, if it is one of its names.
    pub fn name_kind(&self, spelling: &str, cui: &str) -> Result<Option<NameKind>> {
        Ok(self.readings(spelling)?.iter().find(|reading| reading.cui == cui).map(|reading| reading.kind))
    }

    /// Calls `each` with every concept, in an order that depends only on the content.
    pub fn for_each_concept<'v>(&'v self, mut each: impl FnMut(Concept<'v>) -> Result<()>) -> Result<()> {
        self.0.concepts.for_each(|_, record| each(self.checked(Concept::read(record))?))
    }

    /// Calls `each` with every name that several concepts share, and with their CUIs in ascending order.
    /// A short form is given as written, and any other name in its reduced form.
    pub fn for_each_ambiguous_name<'v>(
        &'v self,
        mut each: impl FnMut(&str, &[&'v str]) -> Result<()>,
    ) -> Result<()> {
        let short_form = |reading: &Reading<'v>| {
            reading.is_short_form().then(|| spelling::singular_short_form(reading.written))
        };
        let mut names = Vec::new();
        self.0.entries.for_each(|key, record| {
            names.clear();
            names.extend(Entry::new(record).readings().map(|one| (short_form(&one), one.cui)));
            names.sort_unstable();
            names.dedup();
            for rivals in names.chunk_by(|a, b| a.0 == b.0).filter(|rivals| rivals.len() > 1) {
                let key = self.checked(str::from_utf8(key).ok())?.replace(',', " ");
                let cuis: Vec<_> = rivals.iter().map(|&(_, cui)| cui).collect();
                each(rivals[0].0.unwrap_or(&key), &cuis)?;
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

    /// Whether a key may be a name's or the start of one. It is much cheaper than [`entry`](Self::entry).
    #[inline]
    pub fn prospect(&self, key: KeyHash) -> Result<Prospect> {
        self.0.prefixes.prospect(key)
    }

    /// Readies the [`prospect`](Self::prospect) of a key.
    #[inline]
    pub fn prefetch(&self, key: KeyHash) {
        self.0.prefixes.prefetch(key);
    }

    /// The names that have this key.
    #[inline]
    pub fn entry(&self, key: &str) -> Result<Option<Entry<'_>>> {
        Ok(self.0.entries.get(key.as_bytes())?.map(Entry::new))
    }

    #[inline]
    fn checked<T>(&self, value: Option<T>) -> Result<T> {
        value.ok_or_else(|| self.0.file.malformed())
    }
}
