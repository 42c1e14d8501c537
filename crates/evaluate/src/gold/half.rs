//! A fixed split of any test set, so that designs are chosen on one half and figures reported on the other.

use std::str::FromStr;

use sensemill_core::stable_hash;

/// About half of a set's documents, by a hash of their ids. Sets that share a document put it in the same half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Half {
    /// The half to choose designs on, or to learn labels from.
    Dev,
    /// The half to report.
    Test,
}

impl Half {
    /// The half that holds the document with this id.
    pub fn of(id: &str) -> Self {
        if stable_hash(id.as_bytes()).is_multiple_of(2) { Self::Dev } else { Self::Test }
    }
}

impl FromStr for Half {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "dev" => Ok(Self::Dev),
            "test" => Ok(Self::Test),
            _ => Err("expected dev or test"),
        }
    }
}
