//! The choices that shape a model.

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

serde_plain::derive_fromstr_from_deserialize!(Method);
serde_plain::derive_display_from_serialize!(Method);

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
