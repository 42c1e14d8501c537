//! The model card: what would make a model's bytes differ between two equal builds.

use std::path::{Path, PathBuf};

use sensemill_core::Result;
use serde::{Deserialize, Serialize};

use crate::{LicensedContent, Model, Summary};

/// The JSON file beside a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// The SHA-256 of the model that it describes.
    pub sha256: String,
    /// The model's size.
    pub bytes: u64,
    /// When it was built, in RFC 3339 form.
    pub built: String,
    /// The release that built it.
    pub sensemill_version: String,
    /// The version of the model's layout.
    pub format_version: u32,
    /// What the model says of itself.
    pub model: Summary,
    /// What it holds of vocabularies that may be licensed.
    #[serde(default)]
    pub licensed_content: LicensedContent,
    /// Whether its publisher declared the training text public.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub declared_public: bool,
    /// The shards, in order.
    pub inputs: Vec<CardInput>,
    /// How many documents were left out on request.
    pub excluded_pmids: u64,
    /// Whether it learnt from indexing, such as MeSH headings, and how much.
    #[serde(default)]
    pub indexing: IndexingUsed,
    /// Each time that it learnt from labels, the earliest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<LabelsUsed>,
    /// Accuracy on gold sets, by name.
    #[serde(default)]
    pub scores: std::collections::BTreeMap<String, f64>,
}

/// What a model learnt from indexing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IndexingUsed {
    /// False if it was turned off, or if the corpus gave no example.
    pub used: bool,
    /// The mentions that it gave a sense.
    pub examples: u64,
    /// The terms that those are of.
    pub terms: u64,
}

/// What a model learnt from labels. They may be private, so it does not say where they were.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabelsUsed {
    /// The SHA-256 of the model that `adapt` started from. A build has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_model: Option<String>,
    /// How many labels were used.
    pub labels: u64,
    /// The terms that those are of.
    pub terms: u64,
}

/// A shard that went into a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CardInput {
    /// Where it was.
    pub path: String,
    /// Its size as stored.
    pub bytes: u64,
    /// The BLAKE3 hash of those bytes.
    pub blake3: String,
    /// The citations read from it.
    pub citations: u64,
    /// The damaged citations that were left out.
    pub damaged: u64,
    /// The options by which MetaMap hid rival senses in it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub restricted_by: Vec<String>,
    /// Whether it gave only the indexing of other shards' citations.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_indexing: bool,
}

impl Card {
    /// A card with no inputs or scores yet.
    pub fn new(model: &Summary, sha256: String, bytes: u64, built: String) -> Self {
        Self {
            sha256,
            bytes,
            built,
            sensemill_version: env!("CARGO_PKG_VERSION").into(),
            format_version: Model::FORMAT_VERSION,
            model: model.clone(),
            licensed_content: LicensedContent::of(model),
            declared_public: false,
            inputs: Vec::new(),
            excluded_pmids: 0,
            indexing: IndexingUsed::default(),
            labels: Vec::new(),
            scores: Default::default(),
        }
    }

    /// Where the card of the model at `model` lies.
    pub fn path_for(model: &Path) -> PathBuf {
        let mut path = model.as_os_str().to_owned();
        path.push(".card.json");
        path.into()
    }

    /// Reads the card beside a model. It is that model's only if [`sha256`](Self::sha256) matches.
    pub fn beside(model: &Path) -> Result<Self> {
        sensemill_disk::read_json(&Self::path_for(model))
    }
}
