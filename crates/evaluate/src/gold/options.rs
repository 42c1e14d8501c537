//! What reading a test set may need.

use sensemill_vocabulary::Vocabulary;

use super::half::Half;

/// How to read a test set.
#[derive(Clone, Copy, Debug, Default)]
pub struct GoldOptions<'a> {
    /// Describes the candidates, and gives candidates to the mentions that have none.
    pub vocabulary: Option<&'a Vocabulary>,
    /// Keeps the NLM WSD terms that Fan and Friedman drop.
    pub all_terms: bool,
    /// Keeps the NLM WSD instances that are labelled `None`.
    pub keep_none: bool,
    /// Keeps only this half of the documents.
    pub half: Option<Half>,
}
