//! Where definitions, lemmas and idf come from.

use std::sync::Arc;

use sensemill_core::Normaliser;
use sensemill_model::Model;
use sensemill_vocabulary::Vocabulary;

use super::idf::Idf;

/// What every thread reads.
pub(super) struct Sources {
    pub(super) vocabulary: Option<Vocabulary>,
    pub(super) model: Option<Arc<Model>>,
    pub(super) plain_normaliser: Normaliser,
    pub(super) idf: Idf,
}

impl Sources {
    pub(super) fn normaliser(&self) -> &Normaliser {
        self.model.as_ref().map_or(&self.plain_normaliser, |model| model.normaliser())
    }
}
