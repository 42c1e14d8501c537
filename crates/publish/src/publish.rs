//! Adding a version.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use sensemill_core::{Error, Result};
use sensemill_disambiguate::Vocabulary;
use sensemill_model::{Card, Model};
use serde::Serialize;

use crate::gate::Gate;
use crate::index::{CARD, MODEL, SUMS, VERSIONS, sha256, sums, upload_path};
use crate::vocabulary::Offer;
use crate::{Index, PublishOptions, Store, Version, card};

/// What came of publishing.
#[derive(Clone, Debug, Serialize)]
pub struct Published {
    /// False if the store held all of it already.
    pub changed: bool,
    /// The version that holds them.
    #[serde(flatten)]
    pub version: Version,
    /// The store's latest version. It is another if the bytes were there already, or if a rollback holds.
    pub latest: u64,
    /// Whether a rollback holds.
    pub held: bool,
    /// The versions that `keep` removed.
    pub removed: Vec<u64>,
    /// What the user should know, though the model is published.
    pub warnings: Vec<String>,
}

impl Published {
    /// How things stand, if the index lists this model.
    fn find(index: &Index, sha256: &str) -> Option<Self> {
        let version = index.holding(sha256)?.clone();
        Some(Self {
            changed: false,
            version,
            latest: index.latest,
            held: index.held.is_some(),
            removed: Vec::new(),
            warnings: Vec::new(),
        })
    }
}

impl PublishOptions {
    /// Checks the model at `path` and stores it as a new version.
    ///
    /// `vocabulary` maps the gate's gold sets, and comes with the path that it was opened from.
    pub fn publish(&self, path: &Path, vocabulary: Option<(&Vocabulary, &Path)>) -> Result<Published> {
        // Everything is read through one map, so a build that replaces the file meanwhile changes nothing.
        let model = Arc::new(Model::open(path)?);
        let store = Store::open(&self.to)?;
        card::guard_privacy(path, model.summary(), self.public)?;
        model.verify()?;
        let mut card = card::for_store(path, &model, sha256(model.file().bytes()), self.public)?;
        let mut offer = self.with_vocabulary.then(|| Offer::new(&store, &model, vocabulary)).transpose()?;
        let (index, _) = store.read_index()?;
        if let Some(unchanged) = Published::find(&index, &card.sha256) {
            return match &mut offer {
                Some(offer) if unchanged.version.vocabulary.is_none() => {
                    add_vocabulary(&store, &card.sha256, offer)
                }
                _ => Ok(unchanged),
            };
        }
        let gate = Gate::new(&model, &self.gate, vocabulary.map(|(vocabulary, _)| vocabulary))?;
        index.current().map(|current| gate.check(current, &store)).transpose()?;
        card.scores.extend(gate.scores());

        let upload = Upload { store: &store, path: upload_path(VERSIONS), card, is_offered: false };
        let mut published =
            upload.store_files(&model).and_then(|()| upload.list(self, &gate, index.latest, offer))?;
        if !Card::path_for(path).exists() {
            published
                .warnings
                .push(format!("{} has no card beside it, so no inputs are listed", path.display()));
        }
        Ok(published)
    }
}

/// Gives a vocabulary to the version that holds this model and was published without one.
fn add_vocabulary(store: &Store, sha256: &str, offer: &mut Offer<'_>) -> Result<Published> {
    store.update(|index| {
        let stored = offer.stored(index)?;
        for version in index.versions.iter_mut().filter(|version| version.sha256 == sha256) {
            version.vocabulary.get_or_insert_with(|| stored.clone());
        }
        offer.note_listing(index);
        let published =
            Published::find(index, sha256).map(|published| Published { changed: true, ..published });
        published
            .ok_or_else(|| Error::input(&store.name, "the version was pruned meanwhile: publish it again"))
    })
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

    /// Lists it in the index. The gate has `passed` it against the version of that number.
    fn list(
        mut self,
        options: &PublishOptions,
        gate: &Gate<'_>,
        mut passed: u64,
        mut offer: Option<Offer<'_>>,
    ) -> Result<Published> {
        let store = self.store;
        let mut dropped = Vec::new();
        let published = store.update(|index| {
            self.is_offered = false;
            if index.holding(&self.card.sha256).is_none() {
                // Another publisher has got in first, and the model must measure up to that one.
                if let Some(current) = index.current().filter(|current| current.number != passed) {
                    gate.check(current, store)?;
                    passed = current.number;
                }
                let vocabulary = offer.as_mut().map(|offer| offer.stored(index)).transpose()?;
                index.push(Version { vocabulary, ..self.version() });
                dropped = options.keep.map(|keep| index.keep_last(keep)).unwrap_or_default();
            }
            let published =
                Published::find(index, &self.card.sha256).expect("it was listed, or has just been");
            // It may be listed already, if an earlier attempt got through and only its reply was lost.
            self.is_offered = published.version.path == self.path;
            offer.iter_mut().for_each(|offer| offer.note_listing(index));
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
            vocabulary: None,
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
