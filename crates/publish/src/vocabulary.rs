//! The vocabulary that a version carries.

use std::path::Path;

use sensemill_core::{Error, IoContext, Result};
use sensemill_disk::{BlockFile, MappedFile, Workspace};
use sensemill_model::Model;
use sensemill_vocabulary::{Filters, Vocabulary};

use crate::index::{SUMS, VOCABULARIES, VOCABULARY, sha256, upload_path};
use crate::{Index, Store, StoredVocabulary};

/// What each thread may use to compile a vocabulary that was given as its source.
const MEMORY_A_THREAD: usize = 8 << 20;

/// A vocabulary that is uploaded only if the store lacks it, and removed again unless the index may name it.
pub(crate) struct Offer<'a> {
    store: &'a Store,
    source: &'a Path,
    content: String,
    /// The folder that it has begun to upload to, and what that holds once it is whole.
    upload: Option<(String, Option<StoredVocabulary>)>,
    is_listed: bool,
}

impl<'a> Offer<'a> {
    pub(crate) fn new(
        store: &'a Store,
        model: &Model,
        given: Option<(&Vocabulary, &'a Path)>,
    ) -> Result<Self> {
        let (vocabulary, source) = given
            .ok_or_else(|| Error::refused("`with-vocabulary` needs the vocabulary: give --vocabulary"))?;
        if model.summary().vocabulary.as_ref().is_some_and(|used| used.hash != vocabulary.hash()) {
            return Err(Error::input(source, "the model was built with another vocabulary"));
        }
        let content = format!("{}-{}", vocabulary.hash(), vocabulary.details_hash());
        Ok(Self { store, source, content, upload: None, is_listed: false })
    }

    /// What a version should name, given the index that is about to be replaced.
    ///
    /// A shared folder is removed only after an index that names it no more, so the compare-and-swap makes this safe.
    pub(crate) fn stored(&mut self, index: &Index) -> Result<StoredVocabulary> {
        let shared = index.vocabularies().find(|stored| stored.content == self.content);
        match shared.or(self.upload.as_ref().and_then(|(_, stored)| stored.as_ref())) {
            Some(stored) => Ok(stored.clone()),
            None => self.store_files(),
        }
    }

    /// Notes whether the index that is about to be written names its own upload.
    pub(crate) fn note_listing(&mut self, index: &Index) {
        self.is_listed = self.upload.as_ref().is_some_and(|(path, _)| index.names(path));
    }

    fn store_files(&mut self) -> Result<StoredVocabulary> {
        let file = compiled(self.source)?;
        let (path, stored) = self.upload.insert((upload_path(VOCABULARIES), None));
        let sha256 = sha256(file.bytes());
        self.store.backend.write(&format!("{path}/{VOCABULARY}"), file.bytes())?;
        self.store
            .backend
            .write(&format!("{path}/{SUMS}"), format!("{sha256}  {VOCABULARY}\n").as_bytes())?;
        let bytes = file.bytes().len() as u64;
        Ok(stored
            .insert(StoredVocabulary { path: path.clone(), sha256, bytes, content: self.content.clone() })
            .clone())
    }
}

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        if let Some((path, _)) = self.upload.as_ref().filter(|_| !self.is_listed) {
            let _ = self.store.remove(path);
        }
    }
}

/// The compiled file, which is `source` itself if that is one.
fn compiled(source: &Path) -> Result<MappedFile> {
    if Vocabulary::is_compiled(source)? {
        return MappedFile::map(&BlockFile::open(source)?);
    }
    let folder = tempfile::tempdir().cannot("write in", &std::env::temp_dir())?;
    let out = folder.path().join(VOCABULARY);
    let space = Workspace::new(folder.path(), MEMORY_A_THREAD * rayon::current_num_threads());
    sensemill_vocabulary::index(&[source], &out, &Filters::default(), &space)?;
    MappedFile::map(&BlockFile::open(&out)?)
}
