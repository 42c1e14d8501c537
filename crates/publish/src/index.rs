//! `latest.json`, the one file of a store that changes.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::SystemTime;

use sensemill_core::{Error, Result, hex};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub(crate) const INDEX: &str = "latest.json";
pub(crate) const VERSIONS: &str = "versions";
pub(crate) const VOCABULARIES: &str = "vocabularies";
pub(crate) const VOCABULARY: &str = "vocabulary.smv";
pub(crate) const MODEL: &str = "model.smm";
pub(crate) const CARD: &str = "model.smm.card.json";
/// Written last and removed first, so a folder that lacks it is unfinished.
pub(crate) const SUMS: &str = "SHA256SUMS";

const FORMAT: u32 = 1;

/// What a store holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Index {
    format: u32,
    /// The number of the version that readers get, or 0 before the first.
    pub latest: u64,
    /// Set while a rollback holds, to the number of the newest version at that time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held: Option<u64>,
    /// Oldest first.
    pub versions: Vec<Version>,
}

/// A published model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    /// Counts from 1, and is never given twice.
    #[serde(rename = "version")]
    pub number: u64,
    /// Its folder, below the store's root.
    pub path: String,
    /// The model's SHA-256.
    pub sha256: String,
    /// The model's size.
    pub bytes: u64,
    /// When it was published, in RFC 3339 form.
    pub published: String,
    /// How many citations it was trained on.
    pub citations: u64,
    /// Its accuracy on the gate's gold sets.
    pub scores: BTreeMap<String, f64>,
    /// The vocabulary that it carries.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vocabulary: Option<StoredVocabulary>,
}

/// A compiled vocabulary, which any number of versions may share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredVocabulary {
    /// Its folder, below the store's root.
    pub path: String,
    /// The file's SHA-256.
    pub sha256: String,
    /// The file's size.
    pub bytes: u64,
    /// The hashes of its content, which do not depend on how it was compiled.
    pub content: String,
}

impl Default for Index {
    fn default() -> Self {
        Self { format: FORMAT, latest: 0, held: None, versions: Vec::new() }
    }
}

impl Index {
    pub(crate) fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        let json: serde_json::Value =
            serde_json::from_slice(bytes).map_err(|cause| Error::damaged(path, cause))?;
        if let Some(format) = json["format"].as_u64().filter(|&format| format > FORMAT.into()) {
            let cause =
                format!("store format {format}, and this release reads format {FORMAT}: upgrade sensemill");
            return Err(Error::input(path, cause));
        }
        let index = Self::deserialize(json).map_err(|cause| Error::damaged(path, cause))?;
        // Pruning removes these folders, so none may lie anywhere else.
        let is_stray = |version: &&Version| {
            upload_stamp(VERSIONS, &version.path).is_none()
                || version
                    .vocabulary
                    .as_ref()
                    .is_some_and(|stored| upload_stamp(VOCABULARIES, &stored.path).is_none())
        };
        match index.versions.iter().find(is_stray) {
            Some(stray) => {
                Err(Error::damaged(path, format_args!("version {} has a stray path", stray.number)))
            }
            None if index.current().is_none() => {
                Err(Error::damaged(path, "its latest version is not listed"))
            }
            None => Ok(index),
        }
    }

    /// The version that `latest` names.
    pub fn current(&self) -> Option<&Version> {
        self.numbered(self.latest)
    }

    pub(crate) fn numbered(&self, number: u64) -> Option<&Version> {
        self.versions.iter().find(|version| version.number == number)
    }

    pub(crate) fn holding(&self, sha256: &str) -> Option<&Version> {
        self.versions.iter().find(|version| version.sha256 == sha256)
    }

    pub(crate) fn vocabularies(&self) -> impl Iterator<Item = &StoredVocabulary> {
        self.versions.iter().filter_map(|version| version.vocabulary.as_ref())
    }

    /// Whether some version needs this folder.
    pub(crate) fn names(&self, path: &str) -> bool {
        self.versions.iter().any(|version| version.path == path)
            || self.vocabularies().any(|stored| stored.path == path)
    }

    fn newest(&self) -> u64 {
        self.versions.last().map_or(0, |last| last.number)
    }

    /// Gives a version the next number, and makes it the latest unless a rollback holds.
    pub(crate) fn push(&mut self, version: Version) {
        let number = self.newest().saturating_add(1);
        self.versions.push(Version { number, ..version });
        if self.held.is_none() {
            self.latest = number;
        }
    }

    /// Makes a listed version the latest, and holds it there unless it is the newest.
    pub(crate) fn roll_back(&mut self, number: u64) {
        self.latest = number;
        self.held = Some(self.newest()).filter(|&newest| newest != number);
    }

    /// Ends a rollback. The versions that it went back on stay passed over.
    pub(crate) fn lift(&mut self) {
        if self.held.take().is_some_and(|newest_then| self.newest() > newest_then) {
            self.latest = self.newest();
        }
    }

    /// Takes out all but the newest versions and the latest, which after a rollback is an older one.
    pub(crate) fn keep_last(&mut self, count: NonZeroUsize) -> Vec<Version> {
        let old = self.versions.len().saturating_sub(count.get());
        let latest = self.latest;
        self.versions.extract_if(..old, |version| version.number != latest).collect()
    }
}

/// A time as folder names spell it, which sorts as times do.
pub(crate) fn stamp(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string().replace(['-', ':'], "")
}

/// A folder within `folder` that no other upload uses.
pub(crate) fn upload_path(folder: &str) -> String {
    // The standard hasher's keys come from the operating system.
    let random = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ());
    format!("{folder}/{}-{:08x}", stamp(SystemTime::now()), random as u32)
}

/// When an upload began, if [`upload_path`] made this path.
pub(crate) fn upload_stamp<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let (stamp, random) = path.strip_prefix(folder)?.strip_prefix('/')?.split_once('-')?;
    let is_stamp = stamp.len() == 16 && stamp.bytes().all(|byte| b"0123456789TZ".contains(&byte));
    (is_stamp && random.len() == 8 && random.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(stamp)
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

/// As `sha256sum` writes them, so that `sha256sum -c` checks a version.
pub(crate) fn sums(model_sha256: &str, card: &[u8]) -> String {
    format!("{model_sha256}  {MODEL}\n{}  {CARD}\n", sha256(card))
}
