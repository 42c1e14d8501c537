//! What every method gives for a span.

use sensemill_core::{Document, Result};

/// A method, ready for use by any number of threads.
pub trait Classifier: Send + Sync {
    /// One thread's scorer.
    fn scorer(&self) -> Box<dyn Scorer + '_>;
}

/// Scores spans, and keeps its buffers from one document to the next.
pub trait Scorer: Send {
    /// A decision for each of the spans with these indexes, with its evidence if `explain` is set.
    fn decide(&mut self, document: &Document, spans: &[usize], explain: bool) -> Result<Vec<Decision>>;
}

/// How likely each sense of a span is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decision {
    /// One for each of the span's senses, in their order. They sum to 1.
    pub probabilities: Vec<f64>,
    /// What decided it, strongest first.
    pub evidence: Vec<Evidence>,
    /// What the user should know of how it was reached.
    pub notes: Vec<String>,
}

/// One thing that spoke for a sense.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    /// What it is, in words.
    pub feature: String,
    /// The index of the sense that it favours.
    pub favours: usize,
    /// How strongly, on the method's own scale.
    pub weight: f64,
}

impl Decision {
    /// Probabilities that differ by less than this share are equal but for rounding.
    const TIE: f64 = 1e-12;

    /// Normalises log scores. If every sense is impossible, all are equally likely.
    pub fn from_log_scores(mut scores: Vec<f64>) -> Self {
        let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        scores.iter_mut().for_each(|score| *score = if *score == best { 1.0 } else { (*score - best).exp() });
        let sum: f64 = scores.iter().sum();
        scores.iter_mut().for_each(|score| *score /= sum);
        Self { probabilities: scores, ..Self::default() }
    }

    /// The highest probability.
    pub fn confidence(&self) -> f64 {
        self.probabilities.iter().copied().fold(0.0, f64::max)
    }

    /// The indexes of the most likely senses: more than one in a tie.
    pub fn winners(&self) -> impl Iterator<Item = usize> {
        let threshold = self.confidence() * (1.0 - Self::TIE);
        (0..self.probabilities.len()).filter(move |&sense| self.probabilities[sense] >= threshold)
    }
}
