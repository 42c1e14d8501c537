//! What readers may need besides their input.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sensemill_disk::input::Decoding;
use sensemill_mapper::Mapper;
use sensemill_vocabulary::Vocabulary;

use crate::text::mapping::Mappers;

/// How to read inputs.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    pub(crate) mappers: Arc<Mappers>,
    /// How to turn the stored bytes into text.
    pub decoding: Decoding,
    /// The user's word that an id which is a number is a PMID, whatever the format.
    pub has_pmids: bool,
    /// Set this to read no text, but only the concepts that PubMed files or tables give to each PMID.
    pub is_indexing: bool,
    /// The file names that more than one input has.
    shared_names: Arc<HashSet<OsString>>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self::new(None)
    }
}

impl ReadOptions {
    /// What one thread uses at most to remember the words that it has mapped.
    pub const USEFUL_MEMORY: usize = Mapper::USEFUL_MEMORY;

    /// Without a vocabulary, only input that brings its own concepts can be read.
    pub fn new(vocabulary: Option<Vocabulary>) -> Self {
        Self::within(vocabulary, Self::USEFUL_MEMORY)
    }

    /// Like [`new`](Self::new), with this much memory for each thread to remember words in.
    pub fn within(vocabulary: Option<Vocabulary>, memory: usize) -> Self {
        Self {
            mappers: Arc::new(Mappers::new(vocabulary, memory)),
            decoding: Decoding::default(),
            has_pmids: false,
            is_indexing: false,
            shared_names: Arc::default(),
        }
    }

    /// For a method that reads only words: see [`Mapper::skips_context`].
    pub fn without_context(&self) -> Self {
        Self { mappers: Arc::new(self.mappers.without_context()), ..self.clone() }
    }

    /// For reading all of `files`, so that no two of them get the same [name](Self::name_of).
    pub fn for_files(self, files: &[PathBuf]) -> Self {
        let mut seen = HashSet::new();
        let names = files.iter().filter_map(|file| file.file_name());
        let shared = names.filter(|&name| !seen.insert(name)).map(Into::into).collect();
        Self { shared_names: Arc::new(shared), ..self }
    }

    /// The id of a file of plain text: its name, or its path if another file has that name too.
    pub(crate) fn name_of(&self, path: &Path) -> String {
        let name = path.file_name().filter(|&name| !self.shared_names.contains(name));
        name.map_or(path, Path::new).display().to_string()
    }

    /// The vocabulary that maps text.
    pub fn vocabulary(&self) -> Option<&Vocabulary> {
        self.mappers.vocabulary.as_ref()
    }

    /// Identifies whatever in the options shapes the documents of formats that
    /// [use the vocabulary](crate::Format::uses_vocabulary).
    pub fn vocabulary_hash(&self) -> Option<String> {
        self.vocabulary().map(|vocabulary| vocabulary.hash().into())
    }
}
