//! Setting a method up.

use std::path::Path;

use sensemill_blend::Blend;
use sensemill_core::{Error, Result};
use sensemill_model::{Method, Model};
use sensemill_vocabulary::Vocabulary;

use crate::blend::BlendClassifier;
use crate::coverage::Coverage;
use crate::decision::Classifier;
use crate::options::Options;
use crate::session::Session;
use crate::types::TypeClassifier;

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
            Method::Coverage => {
                Box::new(Coverage::new(&options.coverage, options.model.clone(), options.vocabulary.clone())?)
            }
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
