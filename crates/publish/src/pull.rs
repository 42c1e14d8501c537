//! Fetching a version, and trusting none of it until its sums agree.

use std::io::Write;
use std::path::Path;

use sensemill_core::{Error, IoContext, Result, hex};
use sensemill_disk::{AtomicFile, interrupt, sha256_of};
use sensemill_model::{Card, Model};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::index::{CARD, MODEL, SUMS};
use crate::publish::sums;
use crate::{Store, Version};

/// What came of a pull.
#[derive(Clone, Debug, Serialize)]
pub struct Pulled {
    /// False if the file held these bytes already, and was not touched.
    pub changed: bool,
    /// What it holds now.
    #[serde(flatten)]
    pub version: Version,
}

impl Store {
    /// Replaces `out` and the card beside it with the version of this number, or else the latest.
    pub fn pull(&self, number: Option<u64>, out: &Path) -> Result<Pulled> {
        let mut version = self.version(number)?;
        loop {
            match self.pull_version(&version, out) {
                // A publisher may have pruned it since the index was read.
                Err(error @ Error::Damaged { .. }) => match self.version(number)? {
                    newer if newer != version => version = newer,
                    _ => return Err(error),
                },
                outcome => return outcome.map(|changed| Pulled { changed, version }),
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

    fn pull_version(&self, version: &Version, out: &Path) -> Result<bool> {
        // Its lock makes two pulls to one file take turns, so that the card is always the model's.
        let mut model = AtomicFile::create(out)?;
        let is_current =
            out.metadata().is_ok_and(|file| file.len() == version.bytes) && sha256_of(out)? == version.sha256;
        let card_bytes = match is_current {
            true => self.card(version)?,
            false => self.download(version, &mut |part| model.write_all(part).cannot("write", out))?,
        };
        let card_path = Card::path_for(out);
        if is_current && std::fs::read(&card_path).is_ok_and(|held| held == card_bytes) {
            return Ok(false);
        }
        // Whatever can fail, a model from a later release included, comes before either file takes its name.
        let mut card = AtomicFile::create(&card_path)?;
        card.write_all(&card_bytes).cannot("write", &card_path)?;
        card.sync()?;
        if !is_current {
            let name = self.name.join(&version.path).join(MODEL);
            Model::from_file(model.file().try_clone().cannot("read", out)?, &name)?;
            model.commit()?;
        }
        card.commit().map(|()| !is_current)
    }

    /// Gives `each` the model's bytes, and then the card if all three files agree with the index.
    pub(crate) fn download(
        &self,
        version: &Version,
        each: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<Vec<u8>> {
        let (card, mut hasher, mut left) = (self.card(version)?, Sha256::new(), version.bytes);
        let is_there = self.backend.stream(&format!("{}/{MODEL}", version.path), &mut |part| {
            interrupt::check()?;
            let too_long = || self.damaged(version, MODEL, "it is longer than when it was published");
            left = left.checked_sub(part.len() as u64).ok_or_else(too_long)?;
            hasher.update(part);
            each(part)
        })?;
        match is_there {
            true if hex(&hasher.finalize()) == version.sha256 => Ok(card),
            true => Err(self.damaged(version, MODEL, "it fails its SHA-256 checksum")),
            false => Err(self.damaged(version, MODEL, "it is missing")),
        }
    }

    fn card(&self, version: &Version) -> Result<Vec<u8>> {
        let read = |name| {
            let file = self.backend.read(&format!("{}/{name}", version.path))?;
            file.map(|file| file.bytes).ok_or_else(|| self.damaged(version, name, "it is missing"))
        };
        let card = read(CARD)?;
        match read(SUMS)? == sums(&version.sha256, &card).as_bytes() {
            true => Ok(card),
            false => {
                Err(self.damaged(version, CARD, "it and the index do not give the checksums in SHA256SUMS"))
            }
        }
    }

    fn damaged(&self, version: &Version, name: &str, cause: &str) -> Error {
        Error::damaged(&self.name.join(&version.path).join(name), cause)
    }
}
