//! Fetching a version, and trusting none of it until its sums agree.

use std::io::Write;
use std::path::{Path, PathBuf};

use sensemill_core::{Error, IoContext, Result, hex};
use sensemill_disk::{AtomicFile, interrupt, sha256_of};
use sensemill_model::{Card, Model, VocabularyUsed};
use sensemill_vocabulary::Vocabulary;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::index::{CARD, MODEL, SUMS, VOCABULARY, sums};
use crate::{Store, StoredVocabulary, Version};

/// What came of a pull.
#[derive(Clone, Debug, Serialize)]
pub struct Pulled {
    /// False if the file held these bytes already, and was not touched.
    pub changed: bool,
    /// What it holds now.
    #[serde(flatten)]
    pub version: Version,
    /// Where its vocabulary is, if it carries one.
    pub vocabulary_file: Option<PathBuf>,
    /// The vocabulary that it was built with, if it does not carry it.
    pub needs_vocabulary: Option<VocabularyUsed>,
}

impl Store {
    /// Replaces `out`, and the card and any vocabulary beside it, with the version of this number or else the latest.
    pub fn pull(&self, number: Option<u64>, out: &Path) -> Result<Pulled> {
        if self.holds(out) {
            return Err(Error::input(out, "the output lies in the store, whose versions never change"));
        }
        Model::check_output(out, None::<&Path>)?;
        let mut version = self.version(number)?;
        loop {
            match self.pull_version(&version, out) {
                // A publisher may have pruned it since the index was read.
                Err(error @ Error::Damaged { .. }) => match self.version(number)? {
                    newer if newer != version => version = newer,
                    _ => return Err(error),
                },
                outcome => {
                    let changed = outcome?;
                    let vocabulary_file = version.vocabulary.as_ref().map(|_| Model::vocabulary_path(out));
                    let used = Model::open(out)?.summary().vocabulary.clone();
                    let needs_vocabulary = used.filter(|_| vocabulary_file.is_none());
                    return Ok(Pulled { changed, version, vocabulary_file, needs_vocabulary });
                }
            }
        }
    }

    /// Opens a checked copy of a version, in a nameless file in the system's temporary folder.
    pub fn open_model(&self, version: &Version) -> Result<Model> {
        let folder = std::env::temp_dir();
        let mut file = tempfile::tempfile().cannot("write in", &folder)?;
        self.download(version, &mut |part| file.write_all(part).cannot("write in", &folder))?;
        Model::from_file(file, &self.name.join(&version.path).join(MODEL))
    }

    /// Opens a checked copy of the vocabulary that a version carries, as [`open_model`](Self::open_model) does.
    pub fn open_vocabulary(&self, version: &Version) -> Result<Option<Vocabulary>> {
        let Some(stored) = &version.vocabulary else { return Ok(None) };
        let folder = std::env::temp_dir();
        let mut file = tempfile::NamedTempFile::new().cannot("write in", &folder)?;
        self.download_vocabulary(stored, &mut |part| file.write_all(part).cannot("write in", &folder))?;
        Vocabulary::open(file.path()).map(Some)
    }

    /// A draft of the version's vocabulary, unless it has none or that is in place.
    fn draft_vocabulary(&self, version: &Version, out: &Path) -> Result<Option<AtomicFile>> {
        let Some(stored) = &version.vocabulary else { return Ok(None) };
        Vocabulary::check_output(out)?;
        if holds_already(out, stored.bytes, &stored.sha256)? {
            return Ok(None);
        }
        let mut draft = AtomicFile::create(out)?;
        self.download_vocabulary(stored, &mut |part| draft.write_all(part).cannot("write", out))?;
        Vocabulary::open(draft.draft_path())?;
        draft.sync().map(|()| Some(draft))
    }

    fn pull_version(&self, version: &Version, out: &Path) -> Result<bool> {
        // Its lock makes two pulls to one file take turns, so that the card is always the model's.
        let mut model = AtomicFile::create(out)?;
        let is_current = holds_already(out, version.bytes, &version.sha256)?;
        let vocabulary = self.draft_vocabulary(version, &Model::vocabulary_path(out))?;
        let changes = !is_current || vocabulary.is_some();
        let card_bytes = match is_current {
            true => self.card(version)?,
            false => self.download(version, &mut |part| model.write_all(part).cannot("write", out))?,
        };
        let card_path = Card::path_for(out);
        if !changes && std::fs::read(&card_path).is_ok_and(|held| held == card_bytes) {
            return Ok(false);
        }
        // Whatever can fail, a model from a later release included, comes before any file takes its name.
        let mut card = AtomicFile::create(&card_path)?;
        card.write_all(&card_bytes).cannot("write", &card_path)?;
        card.sync()?;
        if !is_current {
            let name = self.name.join(&version.path).join(MODEL);
            Model::from_file(model.file().try_clone().cannot("read", out)?, &name)?;
            model.sync()?;
        }
        // A server that sees the new model then finds its vocabulary.
        vocabulary.map_or(Ok(()), AtomicFile::commit)?;
        if !is_current {
            model.commit()?;
        }
        card.commit().map(|()| changes)
    }

    /// Gives `each` the model's bytes, and then the card if all three files agree with the index.
    pub(crate) fn download(
        &self,
        version: &Version,
        each: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<Vec<u8>> {
        let card = self.card(version)?;
        self.stream_checked(&version.path, MODEL, version.bytes, &version.sha256, each).map(|()| card)
    }

    pub(crate) fn download_vocabulary(
        &self,
        stored: &StoredVocabulary,
        each: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        self.stream_checked(&stored.path, VOCABULARY, stored.bytes, &stored.sha256, each)
    }

    fn stream_checked(
        &self,
        folder: &str,
        name: &str,
        mut bytes: u64,
        sha256: &str,
        each: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut hasher = Sha256::new();
        let is_there = self.backend.stream(&format!("{folder}/{name}"), &mut |part| {
            interrupt::check()?;
            let too_long = || self.damaged(folder, name, "it is longer than when it was published");
            bytes = bytes.checked_sub(part.len() as u64).ok_or_else(too_long)?;
            hasher.update(part);
            each(part)
        })?;
        match is_there {
            true if hex(&hasher.finalize()) == sha256 => Ok(()),
            true => Err(self.damaged(folder, name, "it fails its SHA-256 checksum")),
            false => Err(self.damaged(folder, name, "it is missing")),
        }
    }

    fn card(&self, version: &Version) -> Result<Vec<u8>> {
        let read = |name| {
            let file = self.backend.read(&format!("{}/{name}", version.path))?;
            file.map(|file| file.bytes).ok_or_else(|| self.damaged(&version.path, name, "it is missing"))
        };
        let card = read(CARD)?;
        match read(SUMS)? == sums(&version.sha256, &card).as_bytes() {
            true => Ok(card),
            false => Err(self.damaged(
                &version.path,
                CARD,
                "it and the index do not give the checksums in SHA256SUMS",
            )),
        }
    }

    fn damaged(&self, folder: &str, name: &str, cause: &str) -> Error {
        Error::damaged(&self.name.join(folder).join(name), cause)
    }
}

fn holds_already(path: &Path, bytes: u64, sha256: &str) -> Result<bool> {
    Ok(path.metadata().is_ok_and(|file| file.len() == bytes) && sha256_of(path)? == sha256)
}
