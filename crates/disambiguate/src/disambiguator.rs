//! Setting a method up, and putting documents to it.

use std::sync::Arc;

use sensemill_blend::Blend;
use sensemill_core::{Document, Error, Result};
use sensemill_model::{Method, Model};
use sensemill_vocabulary::Vocabulary;

use crate::blend::BlendClassifier;
use crate::types::TypeClassifier;
use crate::{Answer, Classifier, Coverage, CoverageOptions, Decision, Scorer};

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
        }
    }
}

impl Options {
    /// A warning if the model was built with another vocabulary, which cuts text into other terms.
    pub fn vocabulary_mismatch(&self) -> Option<String> {
        let (built_with, given) =
            (&self.model.as_ref()?.summary().vocabulary.as_ref()?.hash, self.vocabulary.as_ref()?.hash());
        (built_with != given).then(|| {
format!("the model was built with another vocabulary ({built_with:.8}, not {given:.8}), so terms and types may differ")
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
    /// Sets the method up, or says what it lacks.
    pub fn new(options: Options) -> Result<Self> {
        if !(1e-100..=1e100).contains(&options.smoothing) {
            return Err(Error::refused("smoothing must be a number above 0"));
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
        Session { scorer: self.classifier.scorer(), options: &self.options }
    }
}

/// One thread's use of a [`Disambiguator`].
pub struct Session<'a> {
    scorer: Box<dyn Scorer + 'a>,
    options: &'a Options,
}

impl Session<'_> {
    /// A decision for each of the spans with these indexes.
    pub fn decide(&mut self, document: &Document, spans: &[usize]) -> Result<Vec<Decision>> {
        if spans.is_empty() {
            Ok(Vec::new())
        } else {
            self.scorer.decide(document, spans, self.options.explain)
        }
    }

    /// An answer to each of the document's [questions](Document::questions), in reading order.
    pub fn answer<'d>(&mut self, document: &'d Document) -> Result<Vec<Answer<'d>>> {
        let (spans, mut offsets) = (document.questions().collect::<Vec<_>>(), document.offsets());
        let decisions = self.decide(document, &spans)?.into_iter().zip(spans);
        Ok(decisions
            .map(|(decision, span)| Answer::new(document, span, decision, &mut offsets, self.options))
            .collect())
    }
}
