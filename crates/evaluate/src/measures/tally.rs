//! Accuracy, and each paper's own measures.

use std::collections::BTreeMap;

use super::outcome::Outcome;
use super::spread::{Spread, ratio};
use crate::gold::{Instance, SenseKey};

/// The figures for one term, or for a whole set.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Measures {
    /// How many were tested.
    pub instances: u64,
    /// How many had several best candidates.
    pub ties: u64,
    /// How many had no answer.
    pub abstentions: u64,
    /// Credit ÷ instances.
    pub accuracy: f64,
    /// Credit ÷ the instances that had an answer.
    pub answered_accuracy: Option<f64>,
    /// Fan and Friedman's: right ÷ untied. For a set, the mean over the terms that have one.
    pub precision: Option<f64>,
    /// Fan and Friedman's: untied ÷ tested. For a set, the mean over terms.
    pub recall: f64,
    /// The coverage paper's: the precision of each sense, weighted by its instances.
    pub weighted_precision: f64,
    /// The same for recall, which makes it equal to accuracy.
    pub weighted_recall: f64,
    /// The same for F1.
    pub weighted_f1: f64,
}

/// A tie is shared among its candidates.
#[derive(Clone, Copy, Debug, Default)]
struct SenseTally {
    instances: f64,
    chosen: f64,
    right: f64,
}

/// Counts the decisions on one term.
#[derive(Clone, Debug, Default)]
pub struct Tally<'a> {
    senses: BTreeMap<SenseKey<'a>, SenseTally>,
    instances: u64,
    ties: u64,
    abstentions: u64,
    right_untied: u64,
}

impl<'a> Tally<'a> {
    /// Counts the outcome on one instance.
    pub fn add(&mut self, outcome: &Outcome, instance: &'a Instance) {
        let sense = instance.sense;
        let chosen = outcome.chosen().count();
        self.instances += 1;
        self.ties += u64::from(chosen > 1);
        self.abstentions += u64::from(chosen == 0);
        self.right_untied += u64::from(outcome.chosen().eq([sense]));
        for candidate in outcome.chosen() {
            self.senses.entry(instance.sense_key(candidate)).or_default().chosen += 1.0 / chosen as f64;
        }
        let right = self.senses.entry(instance.sense_key(sense)).or_default();
        right.instances += 1.0;
        right.right += outcome.credit(sense);
    }

    /// The figures so far.
    pub fn measures(&self) -> Measures {
        let Self { instances, ties, abstentions, .. } = *self;
        let untied = (instances - ties - abstentions) as f64;
        let weighted = |measure: fn(&SenseTally) -> f64| {
            let senses = self.senses.values().filter(|sense| sense.instances > 0.0);
            ratio(senses.map(|sense| sense.instances * measure(sense)).sum(), instances as f64).unwrap_or(0.0)
        };
        let credit = self.senses.values().map(|sense| sense.right).sum();
        let accuracy = ratio(credit, instances as f64).unwrap_or(0.0);
        Measures {
            instances,
            ties,
            abstentions,
            accuracy,
            answered_accuracy: ratio(credit, (instances - abstentions) as f64),
            precision: ratio(self.right_untied as f64, untied),
            recall: ratio(untied, instances as f64).unwrap_or(0.0),
            // A sense that is never chosen counts as 1: only that gives the paper's baseline its precision
            // of 0.73 at an accuracy of 0.48.
            weighted_precision: weighted(|sense| ratio(sense.right, sense.chosen).unwrap_or(1.0)),
            weighted_recall: accuracy,
            weighted_f1: weighted(|sense| 2.0 * sense.right / (sense.chosen + sense.instances)),
        }
    }
}

impl Measures {
    /// The figures of a set from those of its terms.
    pub fn over(terms: &[Self]) -> Self {
        let total = |count: fn(&Self) -> u64| terms.iter().map(count).sum::<u64>();
        let instances = total(|term| term.instances);
        let abstentions = total(|term| term.abstentions);
        let sum =
            |measure: fn(&Self) -> f64| terms.iter().map(|term| term.instances as f64 * measure(term)).sum();
        let weighted = |measure| ratio(sum(measure), instances as f64).unwrap_or(0.0);
        let accuracy = weighted(|term| term.accuracy);
        Self {
            instances,
            ties: total(|term| term.ties),
            abstentions,
            accuracy,
            answered_accuracy: ratio(sum(|term| term.accuracy), (instances - abstentions) as f64),
            precision: Spread::from_iter(terms.iter().filter_map(|term| term.precision)).mean,
            recall: Spread::from_iter(terms.iter().map(|term| term.recall)).mean.unwrap_or(0.0),
            weighted_precision: weighted(|term| term.weighted_precision),
            weighted_recall: accuracy,
            weighted_f1: weighted(|term| term.weighted_f1),
        }
    }
}
