//! The choices that shape a model.

use std::fmt;
use std::str::FromStr;

use sensemill_extract::Extraction;
use serde::{Deserialize, Serialize};

/// A way to choose among senses.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// The sense whose semantic type is most frequent in the corpus.
    Baseline,
    /// Naive Bayes over the senses' semantic types.
    Types,
    /// How well the context covers each sense's definition.
    Coverage,
    /// Every kind of evidence, weighed together.
    #[default]
    Blend,
}

impl FromStr for Method {
    type Err = serde::de::value::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(text))
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Everything besides the citations, lexicon and vocabulary that a model's bytes depend on.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
)]
pub struct Settings {
    /// The richest method that the model serves: `types` or `blend`.
    pub method: Method,
    /// Which features are counted.
    #[serde(flatten)]
    pub extraction: Extraction,
    /// A feature that is in fewer windows than this, counting a centre once for each type, is left out.
    pub min_count: u64,
    /// A feature that is in fewer documents than this is left out.
    pub min_documents: u64,
}

impl Settings {
    /// Whether a feature with these totals stays in the model. The default keeps everything that occurs.
    pub fn keeps(&self, count: u64, documents: u64) -> bool {
        documents >= self.min_documents.max(1) && (self.min_count <= 1 || count >= self.min_count)
    }
}
