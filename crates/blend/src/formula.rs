//! From what is observed of a mention to the probability of each outcome. docs/blend.md has it in symbols.

use crate::logit::{log_sum, softmax};
use crate::signal::{Evidence, Observation, Regime, Sharing, Signal};
use crate::weights::{Table, Weights};

/// Added to the document's probability for a sense, so that a sentence can always overrule it.
const DISSENT: f32 = 0.02;

/// Each step of the formula for one mention. It can be filled again without allocating.
#[derive(Clone, Debug, Default)]
pub struct Scores {
    /// The weight of each signal in the choice.
    pub weights: Evidence,
    /// For each candidate, its score with no context, and what the sentence and the document add to that.
    pub prior: Vec<f32>,
    pub by_sentence: Vec<f32>,
    pub by_document: Vec<f32>,
    /// What those two count for.
    pub sentence_weight: f32,
    pub document_weight: f32,
    /// The log of each candidate's probability, given that one of them is right.
    pub choice: Vec<f32>,
    /// The signals that are expected of the right candidate, and its regime.
    pub expected: Evidence,
    pub expected_regime: Regime,
    /// The weight of each of those, and the log-odds that they give for some candidate being right.
    pub fit_weights: Evidence,
    pub fit: f32,
}

impl Scores {
    /// All three steps.
    pub fn compute(&mut self, seen: &Observation, weights: &Weights) {
        self.weigh_contexts(seen, &weights.choice);
        self.mix(seen, &weights.mixture);
        self.expect(seen);
        self.fit_weights = weights.fit.for_signals(Signal::OF_FIT, self.expected_regime);
        self.fit = self.expected.dot(&self.fit_weights);
    }

    /// One table of weights scores both the sentence and the document.
    pub fn weigh_contexts(&mut self, seen: &Observation, table: &Table) {
        self.weights = table.for_signals(Signal::OF_CHOICE, seen.regime);
        let weights = &self.weights;
        let of_context = |evidence: &Evidence| {
            Signal::OF_CONTEXT.iter().map(|&signal| evidence[signal] * weights[signal]).sum::<f32>()
        };
        self.by_sentence.clear();
        self.by_sentence.extend(seen.sentence.iter().map(of_context));
        self.by_document.clear();
        self.by_document.extend(seen.document.iter().map(|evidence| evidence.dot(weights)));
        self.prior.clear();
        self.prior.extend(
            self.by_document.iter().zip(&seen.document).map(|(whole, evidence)| whole - of_context(evidence)),
        );
        softmax(&mut self.by_document);
        for (probability, prior) in self.by_document.iter_mut().zip(&self.prior) {
            *probability = libm::logf(*probability + DISSENT) - prior;
        }
    }

    /// The values of the [mixture](crate::weights::MIXTURE)'s columns for one candidate.
    pub fn mixture_values(&self, candidate: usize, cohesion: f32) -> [f32; 4] {
        let sentence = self.by_sentence[candidate];
        let document = self.by_document[candidate];
        [sentence * (1.0 - cohesion), sentence * cohesion, document * (1.0 - cohesion), document * cohesion]
    }

    pub fn mix(&mut self, seen: &Observation, table: &Table) {
        let weight = |at: usize| table.weight(at, Sharing::ByRegime, seen.regime);
        let between = |apart: f32, cohesive: f32| apart + (cohesive - apart) * seen.cohesion;
        self.sentence_weight = between(weight(0), weight(1));
        self.document_weight = between(weight(2), weight(3));
        let scores = self.prior.iter().zip(&self.by_sentence).zip(&self.by_document);
        self.choice.clear();
        self.choice.extend(scores.map(|((prior, sentence), document)| {
            prior + self.sentence_weight * sentence + self.document_weight * document
        }));
        let total = log_sum(self.choice.iter().copied());
        self.choice.iter_mut().for_each(|score| *score -= total);
    }

    pub fn expect(&mut self, seen: &Observation) {
        self.expected = Evidence::default();
        let mut bareness = 0.0;
        for ((score, sentence), document) in self.choice.iter().zip(&seen.sentence).zip(&seen.document) {
            let probability = libm::expf(*score);
            self.expected.add(sentence, probability * (1.0 - seen.cohesion));
            self.expected.add(document, probability * seen.cohesion);
            bareness += probability * Regime::bareness_of(document);
        }
        self.expected[Signal::Bias] = 1.0;
        self.expected[Signal::Cohesion] = seen.cohesion;
        self.expected_regime = Regime { bareness, ..seen.regime };
    }

    /// Leaves in `out` the log of each candidate's probability, and last that of "none of these".
    pub fn outcomes(&self, out: &mut Vec<f32>) {
        let total = log_sum([0.0, self.fit].into_iter());
        out.clear();
        out.extend(self.choice.iter().map(|score| score + self.fit - total));
        out.push(-total);
    }
}
