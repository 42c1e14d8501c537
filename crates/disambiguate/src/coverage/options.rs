//! The settings of the coverage method.

use std::path::{Path, PathBuf};

use sensemill_core::{Error, Result};
use sensemill_similarity::Measure;
use serde::{Deserialize, Serialize};

const DEFAULT_CONTENT: &str = "ic-brown.dat";

/// A measure of how alike two words are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SimilarityKind {
    /// The cosine of word vectors.
    Cosine,
    /// Resnik's, on WordNet.
    Resnik,
    /// Lin's, on WordNet.
    Lin,
    /// Jiang and Conrath's, on WordNet.
    Jcn,
}

impl SimilarityKind {
    pub(super) fn on_wordnet(self) -> Option<Measure> {
        match self {
            Self::Cosine => None,
            Self::Resnik => Some(Measure::Resnik),
            Self::Lin => Some(Measure::Lin),
            Self::Jcn => Some(Measure::JiangConrath),
        }
    }
}

serde_plain::derive_fromstr_from_deserialize!(SimilarityKind);
serde_plain::derive_display_from_serialize!(SimilarityKind);

/// What the coverage method works with. It needs vectors or WordNet.
#[derive(Clone, Debug)]
pub struct CoverageOptions {
    /// The default is the cosine where there are vectors, and otherwise Jiang-Conrath.
    pub similarity: Option<SimilarityKind>,
    /// A word2vec, GloVe or fastText `.vec` file.
    pub vectors: Option<PathBuf>,
    /// Whether to take the mean vector from each. The paper did not.
    pub centre: bool,
    /// WordNet's `dict` folder.
    pub wordnet: Option<PathBuf>,
    /// An information-content file. The default is `ic-brown.dat`, in or beside WordNet's folder.
    pub information_content: Option<PathBuf>,
    /// Whether rare words of a definition weigh more.
    pub idf: bool,
}

impl Default for CoverageOptions {
    fn default() -> Self {
        Self {
            similarity: None,
            vectors: None,
            centre: true,
            wordnet: None,
            information_content: None,
            idf: true,
        }
    }
}

impl CoverageOptions {
    /// The measure that is named, or else the default.
    pub fn kind(&self) -> Result<SimilarityKind> {
        let by_default = self.vectors.as_ref().map(|_| SimilarityKind::Cosine);
        let by_default = by_default.or(self.wordnet.as_ref().map(|_| SimilarityKind::Jcn));
        self.similarity
            .or(by_default)
            .ok_or_else(|| Error::refused("the method `coverage` needs --vectors or --wordnet"))
    }

    /// NLTK keeps the counts in `wordnet_ic`, beside `wordnet`.
    pub(super) fn content_file(&self, wordnet: &Path) -> Result<PathBuf> {
        let usual =
            ["", "wordnet_ic", "../wordnet_ic"].map(|folder| wordnet.join(folder).join(DEFAULT_CONTENT));
        self.information_content.clone().or_else(|| usual.into_iter().find(|file| file.is_file())).ok_or_else(
            || {
                Error::input(
                    wordnet,
                    format_args!("no {DEFAULT_CONTENT} in it or in a wordnet_ic beside it: give --ic"),
                )
            },
        )
    }
}
