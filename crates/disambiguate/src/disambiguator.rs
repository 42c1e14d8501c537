//! Setting a method up.

use std::path::Path;
use std::sync::Arc;

use sensemill_blend::Blend;
use sensemill_core::{Error, Result};
use sensemill_model::{Method, Model};
use sensemill_vocabulary::Vocabulary;

use crate::blend::BlendClassifier;
use crate::types::TypeClassifier;
use crate::{Classifier, Coverage, CoverageOptions, Session};

/// What a [`Disambiguator`] works with.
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
            explain: false,
            show_features: false,
        }
    }
}

impl Options {
    /// A warning if the model was built with another vocabulary, which cuts text into other terms.
    pub fn vocabulary_mismatch(&self) -> Option<String> {
        let (built_with, given) =
            (&self.model.as_ref()?.summary().vocabulary.as_ref()?.hash, self.vocabulary.as_ref()?.hash());
        let hashes = format!("{built_with:.8}, not {given:.8}");
        (built_with != given).then(|| {
            format!("the model was built with another vocabulary ({hashes}), so terms and types may differ")
        })
    }

    fn model_for(&self, method: Method) -> Result<Arc<Model>> {
        self.model
            .clone()
            .ok_or_else(|| Error::refused(format!("the method `{method}` needs a model: give --model")))
    }
}

/// A method with all that it needs. Threads can share it, each with a [`Session`] of its own.
pub struct Disambiguator {
    method: Method,
    classifier: Box<dyn Classifier>,
    options: Options,
}

impl Disambiguator {
    /// Opens a model, and the vocabulary to map text with if there is one, with the default [`Options`].
    pub fn open(model: impl AsRef<Path>, vocabulary: Option<&Path>) -> Result<Self> {
        let model = Some(Model::open(model.as_ref())?.into());
        Self::new(Options {
            model,
            vocabulary: vocabulary.map(Vocabulary::open).transpose()?,
            ..Options::default()
        })
    }

    /// Sets the method up, or says what it lacks.
    pub fn new(options: Options) -> Result<Self> {
        if !(1e-100..=1e100).contains(&options.smoothing) {
            return Err(Error::refused("smoothing must be a number above 0"));
        }
        if !(0.0..=1.0).contains(&options.min_confidence) {
            return Err(Error::refused("the minimum confidence must be a number from 0 to 1"));
        }
        if options.show_features && options.model.is_none() {
            return Err(Error::refused("only a model has features to show"));
        }
        let built_for = options.model.as_ref().map(|model| model.summary().settings.method);
        let method = options.method.or(built_for).or(options.coverage.kind().ok().map(|_| Method::Coverage));
        let method = method.unwrap_or_default();
        let classifier: Box<dyn Classifier> = match method {
            Method::Baseline => {
                Box::new(TypeClassifier { model: options.model_for(method)?, smoothing: None })
            }
            Method::Types => Box::new(TypeClassifier {
                model: options.model_for(method)?,
                smoothing: Some(options.smoothing),
            }),
            Method::Blend => Box::new(BlendClassifier {
                blend: Blend::open(&*options.model_for(method)?)?,
                vocabulary: options.vocabulary.clone(),
            }),
            Method::Coverage => Box::new(Coverage::new(&options)?),
        };
        Ok(Self { method, classifier, options })
    }

    /// The method in use.
    pub fn method(&self) -> Method {
        self.method
    }

    /// What it was set up with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Starts work on one thread. Keep a session for many documents.
    pub fn session(&self) -> Session<'_> {
        Session::new(self.classifier.scorer(), self.method, &self.options)
    }
}
