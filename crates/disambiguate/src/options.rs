//! What a method works with.

use std::sync::Arc;

use sensemill_core::{Error, Result};
use sensemill_mapper::Mention;
use sensemill_model::{Method, Model};
use sensemill_vocabulary::Vocabulary;

use crate::coverage::CoverageOptions;

/// What a [`Disambiguator`](crate::Disambiguator) works with.
#[derive(Clone, Debug)]
pub struct Options {
    /// The method. The default is the richest that the model was built for, or with no model `coverage`.
    pub method: Option<Method>,
    /// The model, which every method but `coverage` needs.
    pub model: Option<Arc<Model>>,
    /// The vocabulary that the documents were mapped with, which also has the names and definitions of senses.
    pub vocabulary: Option<Vocabulary>,
    /// What `types` adds to every count.
    pub smoothing: f64,
    /// What `coverage` measures similarity with.
    pub coverage: CoverageOptions,
    /// No sense is chosen when the best has a lower probability than this.
    pub min_confidence: f64,
    /// Whether spans with one candidate are answered too.
    pub all: bool,
    /// Whether decisions come with their evidence.
    pub explain: bool,
    /// Whether answers list the features that the type model sees around their spans.
    pub show_features: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: None,
            model: None,
            vocabulary: None,
            smoothing: 1.0,
            coverage: CoverageOptions::default(),
            min_confidence: 0.0,
            all: false,
            explain: false,
            show_features: false,
        }
    }
}

/// The [`Options`] that may differ from one request to the next. See [`Session::ask`](crate::Session::ask).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Asking {
    /// As [`Options::all`].
    pub all: bool,
    /// As [`Options::min_confidence`].
    pub min_confidence: f64,
    /// As [`Options::explain`].
    pub explain: bool,
    /// As [`Options::show_features`].
    pub show_features: bool,
}

impl Options {
    /// What a new session asks.
    pub fn asking(&self) -> Asking {
        let Self { all, min_confidence, explain, show_features, .. } = *self;
        Asking { all, min_confidence, explain, show_features }
    }

    /// A warning if the model was built with another vocabulary, which cuts text into other terms.
    pub fn vocabulary_mismatch(&self) -> Option<String> {
        let built_with = &self.model.as_ref()?.summary().vocabulary.as_ref()?.hash;
        let given = self.vocabulary.as_ref()?.hash();
        let hashes = format!("{built_with:.8}, not {given:.8}");
        (built_with != given).then(|| {
            format!("the model was built with another vocabulary ({hashes}), so terms and types may differ")
        })
    }

    /// Refuses a text that leaves to a vocabulary its mentions, or all that the method goes by, if there is none.
    pub fn check_mentions(&self, method: Method, mentions: Option<&[Mention]>) -> Result<()> {
        if self.vocabulary.is_some() {
            return Ok(());
        }
        let lacking =
            || Error::refused("finding terms in text needs a vocabulary: give one, or give mentions");
        let needs_types = matches!(method, Method::Baseline | Method::Types);
        let is_bare =
            |mention: &Mention| mention.candidates.iter().all(|one| needs_types && one.types.is_empty());
        match mentions.ok_or_else(lacking)?.iter().position(is_bare) {
            None => Ok(()),
            Some(at) => Err(Error::refused(format_args!(
                "mention {} has no candidates{}, and there is no vocabulary to take them from",
                at + 1,
                if needs_types { " with semantic types" } else { "" }
            ))),
        }
    }

    pub(crate) fn model_for(&self, method: Method) -> Result<Arc<Model>> {
        self.model
            .clone()
            .ok_or_else(|| Error::refused(format!("the method `{method}` needs a model: give --model")))
    }
}
