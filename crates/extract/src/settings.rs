//! The settings that decide what is counted.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Which features a centre has. The default is the paper's best: three terms each side, with types.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
)]
pub struct Extraction {
    /// How far features reach.
    pub window: Window,
    /// What they are.
    pub features: FeatureSet,
}

/// How far features reach on each side of the centre. They never leave its sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub enum Window {
    /// This many terms.
    Terms(u32),
    /// The whole sentence.
    Sentence,
}

impl Window {
    /// No window reaches further, so that text without sentence breaks takes linear time.
    pub const MAX_REACH: u32 = 1000;

    /// How many terms on each side.
    #[inline]
    pub fn reach(self) -> usize {
        match self {
            Self::Terms(terms) => terms.min(Self::MAX_REACH) as usize,
            Self::Sentence => Self::MAX_REACH as usize,
        }
    }
}

impl Default for Window {
    fn default() -> Self {
        Self::Terms(3)
    }
}

impl FromStr for Window {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(terms @ 1..=Self::MAX_REACH) => Ok(Self::Terms(terms)),
            _ if text.eq_ignore_ascii_case("sentence") => Ok(Self::Sentence),
            _ => Err(format!("a window is a number from 1 to {}, or `sentence`", Self::MAX_REACH)),
        }
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Terms(terms) => terms.fmt(f),
            Self::Sentence => f.pad("sentence"),
        }
    }
}

impl Serialize for Window {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Terms(terms) => serializer.serialize_u32(*terms),
            Self::Sentence => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Window {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "a number or \"sentence\"")]
        enum Written {
            Number(i64),
            Word(String),
        }
        let text = match Written::deserialize(deserializer)? {
            Written::Number(number) => number.to_string(),
            Written::Word(word) => word,
        };
        text.parse().map_err(serde::de::Error::custom)
    }
}

/// What the features of a centre are.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
)]
pub enum FeatureSet {
    /// The terms in its window.
    #[serde(rename = "terms")]
    Terms,
    /// Those terms, and the types of the ones that are unambiguous.
    #[default]
    #[serde(rename = "terms+types")]
    TermsAndTypes,
}

serde_plain::derive_fromstr_from_deserialize!(FeatureSet);
serde_plain::derive_display_from_serialize!(FeatureSet);
