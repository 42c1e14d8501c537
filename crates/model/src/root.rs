//! What a model's root holds.

use sensemill_core::Totals;
use sensemill_corpus::PmidBlock;
use sensemill_disk::{Block, FileKind, TableIndex};
use serde::{Deserialize, Serialize};

use crate::Settings;

pub(crate) const KIND: FileKind = FileKind { magic: *b"SMILLMDL", version: 1, noun: "model" };

#[derive(Clone, Debug, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub(crate) struct ModelRoot {
    pub(crate) summary: Summary,
    /// The types outside the Semantic Network, by name. See [`sensemill_core::TypeCodes`].
    pub(crate) other_types: Vec<String>,
    /// For each type's code, the sum of its counts over all features.
    pub(crate) feature_totals: Vec<u64>,
    pub(crate) features: TableIndex,
    pub(crate) pmids: Vec<PmidBlock>,
    pub(crate) lexicon: Block,
    /// What methods add to the type model, by name.
    pub(crate) sections: Vec<(String, Block)>,
    /// Every block as one, for a full check.
    pub(crate) body: Block,
}

/// How a model was made, and how much it holds.
#[derive(
    Clone, Debug, PartialEq, Serialize, Deserialize, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize,
)]
pub struct Summary {
    /// Its settings.
    pub settings: Settings,
    /// The version of the normaliser's rules.
    pub normaliser_version: u32,
    /// The version of the code that finds features.
    pub feature_version: u32,
    /// How many forms of the user's lexicon override the rules.
    pub lexicon_forms: u64,
    /// The vocabulary that it was built with.
    pub vocabulary: Option<VocabularyUsed>,
    /// The totals of the surviving citations.
    #[serde(flatten)]
    pub totals: Totals,
    /// How many of those have no PMID.
    pub citations_without_pmid: u64,
    /// The distinct features that were seen with some type.
    pub features: u64,
    /// The distinct (feature, type) pairs.
    pub pairs: u64,
    /// The bytes of the type model's table.
    pub table_bytes: u64,
    /// How many of those bytes spell the features' names.
    pub name_bytes: u64,
}

/// Identifies a vocabulary.
#[derive(
    Clone, Debug, PartialEq, Serialize, Deserialize, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize,
)]
pub struct VocabularyUsed {
    /// The hash of its content.
    pub hash: String,
    /// The sources (SAB) that it draws on, whose licences may bind the model.
    pub sources: Vec<String>,
}
