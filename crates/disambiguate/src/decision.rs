//! What every method gives for a span.

use sensemill_core::{Document, Result};

/// A method, ready for use by any number of threads.
pub trait Classifier: Send + Sync {
    /// One thread's scorer.
    fn scorer(&self) -> Box<dyn Scorer + '_>;
}

/// Scores spans, and keeps its buffers from one document to the next.
pub trait Scorer: Send {
    /// Gives `each` a decision for each of the spans with these indexes, in their order, with its evidence if
    /// `explain` is set. None is kept, so memory does not grow with spans times candidates.
    fn decide(&mut self, document: &Document, spans: &[usize], explain: bool, each: Sink<'_>) -> Result<()>;
}

/// Takes decisions one by one.
pub type Sink<'a> = &'a mut dyn FnMut(Decision) -> Result<()>;

/// How likely each sense of a span is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decision {
    /// One for each of the span's senses, in their order. With `none` they sum to 1.
    pub probabilities: Vec<f64>,
    /// The probability that no sense is right, if the method can tell.
    pub none: Option<f64>,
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
    /// The index of the sense that it favours. One past the last stands for "none of these".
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

    /// Normalises the senses' log scores together with that of "none of these".
    pub fn with_none(mut scores: Vec<f64>, none: f64) -> Self {
        scores.push(none);
        let mut decision = Self::from_log_scores(scores);
        decision.none = decision.probabilities.pop();
        decision
    }

    /// The decision given that one of the senses is right.
    pub fn forced(self) -> Self {
        if self.none.is_none() {
            return self;
        }
        let scores = self.probabilities.iter().map(|probability| probability.ln()).collect();
        Self { evidence: self.evidence, notes: self.notes, ..Self::from_log_scores(scores) }
    }

    /// The highest probability, be it a sense's or that of "none of these".
    pub fn confidence(&self) -> f64 {
        self.best_probability().max(self.none.unwrap_or(0.0))
    }

    /// Whether "none of these" is more probable than every sense.
    pub fn is_none_of_these(&self) -> bool {
        self.none.is_some_and(|none| none > self.best_probability())
    }

    /// The indexes of the most likely senses: more than one in a tie. "None of these" may beat them all.
    pub fn winners(&self) -> impl Iterator<Item = usize> {
        let threshold = self.best_probability() * (1.0 - Self::TIE);
        (0..self.probabilities.len()).filter(move |&sense| self.probabilities[sense] >= threshold)
    }

    fn best_probability(&self) -> f64 {
        self.probabilities.iter().copied().fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn none_shares_the_probability_until_a_choice_is_forced() {
        let decision = Decision::with_none(vec![1f64.ln(), 3f64.ln()], 4f64.ln());
        assert!(decision.is_none_of_these());
        assert!((decision.confidence() - 0.5).abs() < 1e-12);
        assert!((decision.probabilities[1] - 0.375).abs() < 1e-12);
        let forced = decision.forced();
        assert!(!forced.is_none_of_these());
        assert!((forced.confidence() - 0.75).abs() < 1e-12);
    }
}
