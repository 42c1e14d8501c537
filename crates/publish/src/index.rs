//! `latest.json`, the one file of a store that changes.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::SystemTime;

use sensemill_core::{Error, Result};
use serde::{Deserialize, Serialize};

pub(crate) const INDEX: &str = "latest.json";
pub(crate) const VERSIONS: &str = "versions";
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
}

impl Default for Index {
    fn default() -> Self {
        Self { format: FORMAT, latest: 0, versions: Vec::new() }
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
        match index.versions.iter().find(|version| upload_stamp(&version.path).is_none()) {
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

    /// Gives a version the next number, and makes it the latest.
    pub(crate) fn push(&mut self, version: Version) {
        self.latest = self.versions.last().map_or(1, |last| last.number.saturating_add(1));
        self.versions.push(Version { number: self.latest, ..version });
    }

    /// Takes out all but the newest versions and the latest, which after a rollback is an older one.
    pub(crate) fn keep_last(&mut self, count: NonZeroUsize) -> Vec<Version> {
        let (old, latest) = (self.versions.len().saturating_sub(count.get()), self.latest);
        self.versions.extract_if(..old, |version| version.number != latest).collect()
    }
}

/// A time as folder names spell it, which sorts as times do.
pub(crate) fn stamp(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string().replace(['-', ':'], "")
}

/// A folder that no other upload uses.
pub(crate) fn upload_path() -> String {
    // The standard hasher's keys come from the operating system.
    let random = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ());
    format!("{VERSIONS}/{}-{:08x}", stamp(SystemTime::now()), random as u32)
}

/// When an upload began, if [`upload_path`] made this path.
pub(crate) fn upload_stamp(path: &str) -> Option<&str> {
    let (stamp, random) = path.strip_prefix(VERSIONS)?.strip_prefix('/')?.split_once('-')?;
    let is_stamp = stamp.len() == 16 && stamp.bytes().all(|byte| b"0123456789TZ".contains(&byte));
    (is_stamp && random.len() == 8 && random.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(stamp)
}
