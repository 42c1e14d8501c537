//! Adding a version.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use sensemill_core::{Error, Result, hex};
use sensemill_disambiguate::Vocabulary;
use sensemill_model::{Card, Model};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::gate::Gate;
use crate::index::{CARD, MODEL, SUMS, upload_path};
use crate::{Index, PublishOptions, Store, Version, card};

/// What came of publishing.
#[derive(Clone, Debug, Serialize)]
pub struct Published {
    /// False if the store held these bytes already.
    pub changed: bool,
    /// The version that holds them.
    #[serde(flatten)]
    pub version: Version,
    /// The store's latest version. It is another only if the bytes were there already.
    pub latest: u64,
    /// The versions that `keep` removed.
    pub removed: Vec<u64>,
    /// What the user should know, though the model is published.
    pub warnings: Vec<String>,
}

impl Published {
    /// How things stand, if the index lists this model.
    fn find(index: &Index, sha256: &str) -> Option<Self> {
        let (version, latest) = (index.holding(sha256)?.clone(), index.latest);
        Some(Self { changed: false, version, latest, removed: Vec::new(), warnings: Vec::new() })
    }
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

/// As `sha256sum` writes them, so that `sha256sum -c` checks a version.
pub(crate) fn sums(model_sha256: &str, card: &[u8]) -> String {
    format!("{model_sha256}  {MODEL}\n{}  {CARD}\n", sha256(card))
}

impl PublishOptions {
    /// Checks the model at `path` and makes it the store's latest. The gate maps its gold sets with `vocabulary`.
    pub fn publish(&self, path: &Path, vocabulary: Option<&Vocabulary>) -> Result<Published> {
        // Everything is read through one map, so a build that replaces the file meanwhile changes nothing.
        let (store, model) = (Store::open(&self.to)?, Arc::new(Model::open(path)?));
        card::guard_privacy(path, model.summary(), self.public)?;
        model.verify()?;
        let mut card = card::for_store(path, &model, sha256(model.file().bytes()), self.public)?;
        let (index, _) = store.read_index()?;
        if let Some(unchanged) = Published::find(&index, &card.sha256) {
            return Ok(unchanged);
        }
        let gate = Gate::new(&model, &self.gate, vocabulary)?;
        index.current().map(|current| gate.check(current, &store)).transpose()?;
        card.scores.extend(gate.scores());

        let upload = Upload { store: &store, path: upload_path(), card, is_offered: false };
        let mut published =
            upload.store_files(&model).and_then(|()| upload.list(self, &gate, index.latest))?;
        if !Card::path_for(path).exists() {
            published
                .warnings
                .push(format!("{} has no card beside it, so no inputs are listed", path.display()));
        }
        Ok(published)
    }
}

/// A version's folder, which is removed again unless the index may have come to name it.
struct Upload<'a> {
    store: &'a Store,
    path: String,
    card: Card,
    is_offered: bool,
}

impl Upload<'_> {
    fn store_files(&self, model: &Model) -> Result<()> {
        let write = |name, bytes| self.store.backend.write(&format!("{}/{name}", self.path), bytes);
        let card = serde_json::to_string_pretty(&self.card).map_err(Error::refused)? + "\n";
        let sums = sums(&self.card.sha256, card.as_bytes());
        write(MODEL, model.file().bytes())?;
        write(CARD, card.as_bytes())?;
        write(SUMS, sums.as_bytes())
    }

    /// Makes it the latest version. The gate has `passed` it against the version of that number.
    fn list(mut self, options: &PublishOptions, gate: &Gate<'_>, mut passed: u64) -> Result<Published> {
        let (store, mut dropped) = (self.store, Vec::new());
        let published = store.update(|index| {
            self.is_offered = false;
            if index.holding(&self.card.sha256).is_none() {
                // Another publisher has got in first, and the model must measure up to that one.
                if let Some(current) = index.current().filter(|current| current.number != passed) {
                    gate.check(current, store)?;
                    passed = current.number;
                }
                index.push(self.version());
                dropped = options.keep.map(|keep| index.keep_last(keep)).unwrap_or_default();
            }
            let published =
                Published::find(index, &self.card.sha256).expect("it was listed, or has just been");
            // It may be listed already, if an earlier attempt got through and only its reply was lost.
            self.is_offered = published.version.path == self.path;
            Ok(published)
        });
        let mut published = Published { changed: self.is_offered, ..published? };
        if published.changed {
            published.removed = dropped.iter().map(|version| version.number).collect();
            published
                .warnings
                .extend(store.tidy(&dropped).err().map(|error| format!("old files remain: {error}")));
        }
        Ok(published)
    }

    fn version(&self) -> Version {
        Version {
            number: 0,
            path: self.path.clone(),
            sha256: self.card.sha256.clone(),
            bytes: self.card.bytes,
            published: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            citations: self.card.model.totals.citations,
            scores: self.card.scores.clone(),
        }
    }
}

impl Drop for Upload<'_> {
    fn drop(&mut self) {
        if !self.is_offered {
            // No reader looks at what stays behind, and a later publisher sweeps it up.
            let _ = self.store.remove(&self.path);
        }
    }
}
