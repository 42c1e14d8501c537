//! One method's figures, and the comparison of two.

use serde::Serialize;

use crate::gold::GoldSet;
use crate::measures::{
    Calibration, Interval, Measures, NoneMeasures, Outcome, Resampler, Spread, Tally, Unit,
};

/// Why a method is in an evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It was asked for.
    Method,
    /// It is there to compare with.
    Baseline,
    /// A baseline that has seen the test set's labels.
    Oracle,
}

/// A method's figures on one term.
#[derive(Clone, Debug, Serialize)]
pub struct TermScores {
    /// The term.
    pub term: String,
    /// Its figures.
    #[serde(flatten)]
    pub measures: Measures,
    /// The 95% interval of its accuracy, drawing documents.
    pub accuracy_interval: Option<Interval>,
}

/// A method's figures on a test set.
#[derive(Clone, Debug, Serialize)]
pub struct Scores {
    /// Its name.
    pub method: String,
    /// Why it is there.
    pub role: Role,
    /// Its figures on the whole set.
    #[serde(flatten)]
    pub measures: Measures,
    /// The 95% interval of accuracy, drawing documents.
    pub accuracy_interval: Option<Interval>,
    /// The mean of the terms' accuracies.
    pub macro_accuracy: f64,
    /// Its 95% interval, drawing terms.
    pub macro_accuracy_interval: Option<Interval>,
    /// The sample standard deviation of the terms' precision.
    pub precision_sd: Option<f64>,
    /// The 95% interval of Fan and Friedman's precision, drawing terms.
    pub precision_interval: Option<Interval>,
    /// That of the coverage paper's F1, drawing terms.
    pub weighted_f1_interval: Option<Interval>,
    /// `None` for the baselines that give no probabilities.
    #[serde(flatten)]
    pub calibration: Option<Calibration>,
    /// The share of all instances that got a wrong answer with a probability of 0.9 or more. The baselines that
    /// give no probabilities have none.
    pub confidently_wrong: Option<f64>,
    /// Only for a set in which some mentions have no right candidate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub none: Option<NoneMeasures>,
    /// In alphabetical order.
    pub terms: Vec<TermScores>,
    /// What it made of each instance.
    #[serde(skip)]
    pub outcomes: Vec<Outcome>,
}

impl Scores {
    pub(crate) fn new(
        method: &str,
        role: Role,
        outcomes: Vec<Outcome>,
        gold: &GoldSet,
        resampler: Resampler,
    ) -> Self {
        let score_term = |(term, instances): (&str, Vec<usize>)| {
            let mut tally = Tally::default();
            instances.iter().for_each(|&at| tally.add(&outcomes[at], &gold.instances[at]));
            let accuracy_interval = resampler.interval(&by_document(gold, &outcomes, instances));
            TermScores { term: term.into(), measures: tally.measures(), accuracy_interval }
        };
        let terms: Vec<_> = gold.by_term().into_iter().map(score_term).collect();
        let measures: Vec<_> = terms.iter().map(|term| term.measures.clone()).collect();
        let interval = |weighted: fn(&Measures) -> Option<(f64, f64)>| {
            let units = measures.iter().filter_map(weighted);
            resampler.interval(&Vec::from_iter(
                units.map(|(value, weight)| Unit { credit: value * weight, weight }),
            ))
        };
        Self {
            method: method.into(),
            role,
            measures: Measures::over(&measures),
            accuracy_interval: resampler.interval(&by_document(gold, &outcomes, 0..outcomes.len())),
            macro_accuracy: Spread::from_iter(measures.iter().map(|term| term.accuracy)).mean.unwrap_or(0.0),
            macro_accuracy_interval: resampler.interval(&by_term(&terms)),
            precision_sd: Spread::from_iter(measures.iter().filter_map(|term| term.precision)).sd,
            precision_interval: interval(|term| Some((term.precision?, 1.0))),
            weighted_f1_interval: interval(|term| Some((term.weighted_f1, term.instances as f64))),
            calibration: None,
            confidently_wrong: None,
            none: None,
            terms,
            outcomes,
        }
    }
}

/// The mentions of one document stand or fall together, so it is documents that are drawn.
fn by_document(
    gold: &GoldSet,
    outcomes: &[Outcome],
    instances: impl IntoIterator<Item = usize>,
) -> Vec<Unit> {
    let credit = |at: usize| (gold.instances[at].text, outcomes[at].credit(gold.instances[at].sense));
    let credits: Vec<_> = instances.into_iter().map(credit).collect();
    let unit = |same: &[(usize, f64)]| Unit {
        credit: same.iter().map(|one| one.1).sum(),
        weight: same.len() as f64,
    };
    credits.chunk_by(|a, b| a.0 == b.0).map(unit).collect()
}

fn by_term(terms: &[TermScores]) -> Vec<Unit> {
    terms.iter().map(|term| Unit { credit: term.measures.accuracy, weight: 1.0 }).collect()
}

/// A paired test of one method against another.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The one.
    pub method: String,
    /// The other.
    pub against: String,
    /// How much higher the one's accuracy is.
    pub accuracy_difference: f64,
    /// Two-sided, swapping documents.
    pub accuracy_p: Option<f64>,
    /// How much higher its mean over terms is.
    pub macro_accuracy_difference: f64,
    /// Two-sided, swapping terms.
    pub macro_accuracy_p: Option<f64>,
}

impl Comparison {
    pub(crate) fn new(one: &Scores, other: &Scores, gold: &GoldSet, resampler: Resampler) -> Self {
        let [a, b] = [one, other].map(|scores| by_document(gold, &scores.outcomes, 0..gold.instances.len()));
        Self {
            method: one.method.clone(),
            against: other.method.clone(),
            accuracy_difference: one.measures.accuracy - other.measures.accuracy,
            accuracy_p: resampler.p_value(&a, &b),
            macro_accuracy_difference: one.macro_accuracy - other.macro_accuracy,
            macro_accuracy_p: resampler.p_value(&by_term(&one.terms), &by_term(&other.terms)),
        }
    }
}
