//! Scaling the weights to practice cases: penalised maximum likelihood, by Newton steps along one
//! direction at a time.

use hashbrown::HashMap;

use crate::{Evidence, Signal, Weights};

const SWEEPS: usize = 8;
/// How strongly the scale that all signals share is drawn to 1, which decides when the cases are few.
const PULL_ON_ALL: f64 = 5.0;
/// How strongly each signal's own scale is drawn to the shared one.
const PULL_ON_EACH: f64 = 10.0;
const LARGEST_STEP: f64 = 0.5;

/// A span whose sense is known.
pub struct Case {
    pub evidence: Vec<Evidence>,
    pub answer: usize,
    /// Identifies the answer among all cases.
    pub concept: u64,
}

/// One way to change the scales, and how far they have moved along it.
struct Direction {
    signals: Vec<Signal>,
    pull: f64,
    moved: f64,
}

/// The starting weights, times the scales under which the answers are likeliest. Every answer weighs the same however often it comes
/// up, so that the fit does not learn to favour common concepts.
pub fn fit(cases: &[Case]) -> Weights {
    let mut repeats = HashMap::<u64, f64>::new();
    cases.iter().for_each(|case| *repeats.entry(case.concept).or_default() += 1.0);
    let fitted = Signal::ALL.into_iter().filter(|signal| signal.is_fitted());
    let mut directions = vec![Direction { signals: fitted.clone().collect(), pull: PULL_ON_ALL, moved: 0.0 }];
    directions.extend(fitted.map(|signal| Direction {
        signals: vec![signal],
        pull: PULL_ON_EACH,
        moved: 0.0,
    }));

    let (mut scales, mut probabilities) = ([1.0_f64; Signal::ALL.len()], Vec::new());
    for step in 0..SWEEPS * directions.len() {
        let count = directions.len();
        let Direction { signals, pull, moved } = &mut directions[step % count];
        let (mut slope, mut curvature) = (-*pull * *moved, *pull);
        for case in cases {
            let part = |evidence: &Evidence, signal: Signal| {
                f64::from(evidence.part(signal, &Weights::FOR_SHORT_FORMS))
            };
            let score = |evidence| {
                Signal::ALL
                    .iter()
                    .map(|&signal| part(evidence, signal) * scales[signal as usize])
                    .sum::<f64>()
            };
            probabilities.clear();
            probabilities.extend(case.evidence.iter().map(score));
            softmax(&mut probabilities);
            let along = |evidence| signals.iter().map(|&signal| part(evidence, signal)).sum::<f64>();
            let weighted = || case.evidence.iter().map(along).zip(&probabilities);
            let mean: f64 = weighted().map(|(value, probability)| value * probability).sum();
            let variance: f64 =
                weighted().map(|(value, probability)| (value - mean) * (value - mean) * probability).sum();
            slope += (along(&case.evidence[case.answer]) - mean) / repeats[&case.concept];
            curvature += variance / repeats[&case.concept];
        }
        let change = (slope / curvature).clamp(-LARGEST_STEP, LARGEST_STEP);
        *moved += change;
        signals.iter().for_each(|&signal| scales[signal as usize] += change);
    }
    let scaled = |at: usize, weight: i16| libm::round(f64::from(weight) * scales[at].max(0.0)) as i16;
    Weights(std::array::from_fn(|at| Weights::FOR_SHORT_FORMS.0[at].map(|weight| scaled(at, weight))))
}

/// Turns log-odds into probabilities.
fn softmax(scores: &mut [f64]) {
    let best = scores.iter().copied().fold(f64::MIN, f64::max);
    scores.iter_mut().for_each(|score| *score = libm::exp(*score - best));
    let sum: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= sum);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Cases whose answers are drawn with the probabilities that `truth` gives.
    fn drawn(truth: &Weights, count: u64) -> Vec<Case> {
        let mut random = fastrand::Rng::with_seed(7);
        let case = |concept| {
            let mut evidence = vec![Evidence::default(); 2];
            for one in &mut evidence {
                one.described = 1.0;
                (one[Signal::ProfileWords], one[Signal::Neighbours]) =
                    (random.f32() / 2.0, random.f32() / 2.0);
            }
            let mut probabilities: Vec<f64> = evidence.iter().map(|one| one.score(truth).into()).collect();
            softmax(&mut probabilities);
            Case { evidence, answer: usize::from(random.f64() > probabilities[0]), concept }
        };
        (0..count).map(case).collect()
    }

    #[test]
    fn the_fit_recovers_the_scales_that_made_the_cases() {
        let (mut truth, [words, neighbours]) =
            (Weights::FOR_SHORT_FORMS, [Signal::ProfileWords, Signal::Neighbours]);
        truth.0[words as usize][0] *= 2;
        truth.0[neighbours as usize][0] /= 2;
        let fitted = fit(&drawn(&truth, 6000));
        for signal in [words, neighbours] {
            let [fitted, truth] = [fitted, truth].map(|weights| f32::from(weights.0[signal as usize][0]));
            assert!((fitted / truth - 1.0).abs() < 0.2, "{signal:?}: {fitted}, not {truth}");
        }
    }

    #[test]
    fn no_cases_leave_the_weights_alone() {
        assert_eq!(fit(&[]), Weights::FOR_SHORT_FORMS);
    }
}
