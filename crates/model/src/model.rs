//! Reading a model.

use std::fs::File;
use std::path::Path;

use roaring::RoaringBitmap;
use sensemill_core::{Error, Normaliser, Pmid, Result, SemanticType, TypeCodes};
use sensemill_corpus::PmidBlock;
use sensemill_disk::{BlockFile, MappedFile, Root, Table};
use sensemill_extract::FEATURE_VERSION;

use crate::root::{KIND, ModelRoot};
use crate::{Counts, Summary};

/// An open model. Threads can share it.
#[derive(Debug)]
pub struct Model {
    file: MappedFile,
    root: ModelRoot,
    types: TypeCodes,
    centres: Vec<u64>,
    features: Table,
    normaliser: Normaliser,
}

impl Model {
    /// The version of the file's layout.
    pub const FORMAT_VERSION: u32 = KIND.version;

    /// Maps a model and checks its root. This takes about as long whatever the model's size.
    pub fn open(path: &Path) -> Result<Self> {
        let (file, root) = MappedFile::open(path, KIND)?;
        Self::new(file, root)
    }

    /// Like [`open`](Self::open), for a file that may have no name. `path` is what errors call it.
    pub fn from_file(file: File, path: &Path) -> Result<Self> {
        let file = BlockFile::new(file, path)?;
        let root = file.root(KIND)?;
        Self::new(MappedFile::map(&file)?, root)
    }

    pub(crate) fn new(file: MappedFile, mut root: ModelRoot) -> Result<Self> {
        let made_with = (root.summary.normaliser_version, root.summary.feature_version);
        if made_with != (Normaliser::VERSION, FEATURE_VERSION) {
            return Err(Error::input(
                file.path(),
                "a later release made this model's features: upgrade sensemill",
            ));
        }
        let types = TypeCodes::new(&root.other_types).map_err(|cause| Error::input(file.path(), cause))?;
        if root.feature_totals.len() != types.types().len() {
            return Err(file.malformed());
        }
        let by_type = &root.summary.totals.unambiguous_by_type;
        let centres =
            types.types().iter().map(|of| by_type.get(of.abbreviation()).copied().unwrap_or(0)).collect();
        let features = Table::new(&file, std::mem::take(&mut root.features))?;
        let normaliser = Normaliser::with_lexicon(file.value(root.lexicon)?);
        Ok(Self { file, root, types, centres, features, normaliser })
    }

    /// Checks every byte now, instead of each block on its first use.
    pub fn verify(&self) -> Result<()> {
        self.file.block(self.root.body).map(drop)
    }

    /// How it was made, and how much it holds.
    pub fn summary(&self) -> &Summary {
        &self.root.summary
    }

    /// The normaliser that it was trained with, and that text must go through to meet its features.
    pub fn normaliser(&self) -> &Normaliser {
        &self.normaliser
    }

    /// The counts of a term, a word, or a type feature such as `@dsyn`.
    #[inline]
    pub fn feature(&self, name: &str) -> Result<Option<Counts<'_>>> {
        self.features.get(name.as_bytes())?.map(|record| self.decode(record)).transpose()
    }

    /// Calls `each` with every feature's name and counts, in an order that depends only on the content.
    pub fn for_each_feature<'a>(
        &'a self,
        mut each: impl FnMut(&'a str, Counts<'a>) -> Result<()>,
    ) -> Result<()> {
        self.features.for_each(|name, record| {
            each(str::from_utf8(name).map_err(|_| self.file.malformed())?, self.decode(record)?)
        })
    }

    #[inline]
    fn decode<'a>(&'a self, record: &'a [u8]) -> Result<Counts<'a>> {
        Counts::decode(record, &self.types).ok_or_else(|| self.file.malformed())
    }

    /// The types that had a training example.
    pub fn types(&self) -> impl Iterator<Item = SemanticType> {
        self.types.types().iter().copied().filter(|&semantic_type| self.centres(semantic_type) > 0)
    }

    /// How the file numbers types.
    pub fn type_codes(&self) -> &TypeCodes {
        &self.types
    }

    /// How many unambiguous spans had this type.
    #[inline]
    pub fn centres(&self, semantic_type: SemanticType) -> u64 {
        self.types.encode(semantic_type).map_or(0, |code| self.centres[code])
    }

    /// The sum of this type's counts over all features.
    #[inline]
    pub fn feature_total(&self, semantic_type: SemanticType) -> u64 {
        self.types.encode(semantic_type).map_or(0, |code| self.root.feature_totals[code])
    }

    /// Whether the citation with this PMID was in the training data.
    pub fn was_trained_on(&self, pmid: Pmid) -> Result<bool> {
        let range = pmid.get() >> PmidBlock::RANGE_BITS;
        let Ok(at) = self.root.pmids.binary_search_by_key(&range, |block| block.range) else {
            return Ok(false);
        };
        let bitmap = RoaringBitmap::deserialize_from(self.file.block(self.root.pmids[at].bitmap)?);
        Ok(bitmap.map_err(|_| self.file.malformed())?.contains(pmid.get()))
    }

    /// What a method stored under `name` with [`ModelWriter::add_section`](crate::ModelWriter::add_section).
    pub fn section<T: Root>(&self, name: &str) -> Result<Option<T>> {
        let section = self.root.sections.iter().find(|(held, _)| held == name);
        section.map(|&(_, block)| self.file.value(block)).transpose()
    }

    /// The mapped file, in which a section's blocks and tables lie.
    pub fn file(&self) -> &MappedFile {
        &self.file
    }
}
