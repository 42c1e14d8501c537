//! The one optimiser: penalised maximum likelihood for a conditional logit, by projected L-BFGS.
//!
//! An example has several outcomes. Each scores as its offset plus the weighted sum of its features, and the
//! softmax of the scores gives their probabilities. All arithmetic is in a fixed order, so the weights that
//! come out are the same on every machine.

use std::collections::VecDeque;
use std::ops::Range;

use sensemill_core::Result;
use sensemill_disk::interrupt;

/// How many of the latest steps shape the next.
const MEMORY: usize = 8;
const MOST_STEPS: usize = 200;
const MOST_HALVINGS: usize = 20;
/// The search ends when a step lowers the loss by less than this share.
const TOLERANCE: f64 = 2e-5;
/// A step must gain this share of what the slope promises (Armijo's condition).
const SUFFICIENT_GAIN: f64 = 1e-4;

/// The log of the sum of the exponentials of some scores.
pub fn log_sum(scores: impl Iterator<Item = f32> + Clone) -> f32 {
    let best = scores.clone().fold(f32::MIN, f32::max);
    best + libm::logf(scores.map(|score| libm::expf(score - best)).sum())
}

/// Turns scores into probabilities.
pub fn softmax(scores: &mut [f32]) {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = libm::expf(*score - best));
    let sum: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= sum);
}

/// The probability that has these log-odds.
pub fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-log_odds))
}

#[derive(Clone, Debug)]
struct Outcome {
    features: Range<u32>,
    offset: f32,
    likelihood: f32,
}

#[derive(Clone, Debug)]
struct Example {
    outcomes: Range<u32>,
    weight: f32,
}

/// What one weight is drawn to and how strongly, as a Gaussian's mean and precision, and its bounds.
#[derive(Clone, Copy, Debug)]
pub struct Prior {
    pub mean: f32,
    pub precision: f32,
    pub least: f32,
    pub most: f32,
}

impl Prior {
    /// A prior with no bounds.
    pub const fn new(mean: f32, precision: f32) -> Self {
        Self { mean, precision, least: f32::MIN, most: f32::MAX }
    }

    /// Whether a weight is at a bound that a step this way would cross.
    fn blocks(&self, weight: f64, step: f64) -> bool {
        (weight <= self.least.into() && step < 0.0) || (weight >= self.most.into() && step > 0.0)
    }
}

/// The examples to fit.
#[derive(Debug, Default)]
pub struct Examples {
    features: Vec<(u32, f32)>,
    outcomes: Vec<Outcome>,
    examples: Vec<Example>,
}

impl Examples {
    /// Adds an outcome to the example that is being made. Each feature is a weight's index and a value.
    ///
    /// `likelihood` is that of what was observed, given this outcome: 1 for a right answer and 0 for a wrong
    /// one, or anything between when the evidence is indirect. It must be above 0 for some outcome.
    pub fn push_outcome(
        &mut self,
        features: impl IntoIterator<Item = (u32, f32)>,
        offset: f32,
        likelihood: f32,
    ) {
        let start = self.features.len() as u32;
        self.features.extend(features.into_iter().filter(|&(_, value)| value != 0.0));
        self.outcomes.push(Outcome { features: start..self.features.len() as u32, offset, likelihood });
    }

    /// Ends the example, which counts `weight` times.
    pub fn end_example(&mut self, weight: f32) {
        let start = self.examples.last().map_or(0, |last| last.outcomes.end);
        self.examples.push(Example { outcomes: start..self.outcomes.len() as u32, weight });
    }

    /// The weights of highest posterior probability, one for each prior.
    pub fn fit(&self, priors: &[Prior]) -> Result<Vec<f32>> {
        let mut point = self.evaluate(priors.iter().map(|prior| prior.mean.into()).collect(), priors);
        let scales = self.inverse_curvatures(priors);
        let mut history = VecDeque::new();
        for _ in 0..MOST_STEPS {
            interrupt::check()?;
            let direction = descent(&point.gradient, &history, &scales);
            let Some(next) = self.search_line(&point, direction, priors) else {
                // A bound can make the history misleading, and then the gradient alone still leads down.
                if std::mem::take(&mut history).is_empty() { break } else { continue }
            };
            let step = Step::between(&point, &next);
            let gain = point.loss - next.loss;
            point = next;
            if gain < TOLERANCE * point.loss {
                break;
            }
            // Indirect evidence makes the loss other than convex, and such a step would mislead.
            if step.curvature > 0.0 {
                history.truncate(MEMORY - 1);
                history.push_front(step);
            }
        }
        Ok(point.weights.into_iter().map(|weight| weight as f32).collect())
    }

    fn search_line(&self, from: &Point, mut direction: Vec<f64>, priors: &[Prior]) -> Option<Point> {
        for (((step, &weight), slope), prior) in
            direction.iter_mut().zip(&from.weights).zip(&from.gradient).zip(priors)
        {
            let is_held = *slope == 0.0 && prior.blocks(weight, -*step);
            if is_held || prior.blocks(weight, *step) {
                *step = 0.0;
            }
        }
        let slope = dot(&from.gradient, &direction);
        let lengths = std::iter::successors(Some(1.0), |length| Some(length / 2.0));
        lengths.take(if slope < 0.0 { MOST_HALVINGS } else { 0 }).find_map(|length| {
            let weights = from.weights.iter().zip(&direction).map(|(weight, step)| weight + length * step);
            let weights = weights
                .zip(priors)
                .map(|(weight, prior)| weight.clamp(prior.least.into(), prior.most.into()));
            let point = self.evaluate(weights.collect(), priors);
            (point.loss <= from.loss + SUFFICIENT_GAIN * length * slope).then_some(point)
        })
    }

    fn outcomes_of(&self, example: &Example) -> &[Outcome] {
        &self.outcomes[example.outcomes.start as usize..example.outcomes.end as usize]
    }

    fn features_of(&self, outcome: &Outcome) -> impl Iterator<Item = (usize, f64)> {
        let features = &self.features[outcome.features.start as usize..outcome.features.end as usize];
        features.iter().map(|&(index, value)| (index as usize, value.into()))
    }

    fn evaluate(&self, weights: Vec<f64>, priors: &[Prior]) -> Point {
        let mut loss = 0.0;
        let mut gradient = Vec::with_capacity(weights.len());
        for (weight, prior) in weights.iter().zip(priors) {
            let distance = weight - f64::from(prior.mean);
            loss += f64::from(prior.precision) * distance * distance / 2.0;
            gradient.push(f64::from(prior.precision) * distance);
        }
        let mut probabilities = Vec::new();
        for example in &self.examples {
            let outcomes = self.outcomes_of(example);
            probabilities.clear();
            probabilities.extend(outcomes.iter().map(|outcome| {
                let sum: f64 = self.features_of(outcome).map(|(index, value)| weights[index] * value).sum();
                outcome.offset + sum as f32
            }));
            softmax(&mut probabilities);
            let joint = outcomes.iter().zip(&probabilities).map(|(outcome, p)| outcome.likelihood * p);
            let observed = joint.sum::<f32>().max(f32::MIN_POSITIVE);
            loss -= f64::from(example.weight * libm::logf(observed));
            for (outcome, probability) in outcomes.iter().zip(&probabilities) {
                let posterior = probability * outcome.likelihood / observed;
                let slope = f64::from(example.weight * (probability - posterior));
                self.features_of(outcome).for_each(|(index, value)| gradient[index] += slope * value);
            }
        }
        for ((slope, &weight), prior) in gradient.iter_mut().zip(&weights).zip(priors) {
            if prior.blocks(weight, -*slope) {
                *slope = 0.0;
            }
        }
        Point { weights, loss, gradient }
    }

    /// A rough scale for each weight, since features differ in size by hundreds of times.
    fn inverse_curvatures(&self, priors: &[Prior]) -> Vec<f64> {
        let mut curvatures: Vec<f64> = priors.iter().map(|prior| prior.precision.into()).collect();
        for example in &self.examples {
            let outcomes = self.outcomes_of(example);
            let share = f64::from(example.weight) / (4 * outcomes.len()) as f64;
            for (index, value) in outcomes.iter().flat_map(|outcome| self.features_of(outcome)) {
                curvatures[index] += share * value * value;
            }
        }
        curvatures.into_iter().map(f64::recip).collect()
    }
}

struct Point {
    weights: Vec<f64>,
    loss: f64,
    gradient: Vec<f64>,
}

struct Step {
    weights: Vec<f64>,
    gradient: Vec<f64>,
    curvature: f64,
}

impl Step {
    fn between(from: &Point, to: &Point) -> Self {
        let change = |from: &[f64], to: &[f64]| to.iter().zip(from).map(|(to, from)| to - from).collect();
        let weights: Vec<f64> = change(&from.weights, &to.weights);
        let gradient: Vec<f64> = change(&from.gradient, &to.gradient);
        Self { curvature: dot(&weights, &gradient), weights, gradient }
    }
}

/// The two-loop recursion, over a history that has the latest step first.
fn descent(gradient: &[f64], history: &VecDeque<Step>, scales: &[f64]) -> Vec<f64> {
    let mut direction: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
    let mut shares = Vec::new();
    for step in history {
        let share = dot(&step.weights, &direction) / step.curvature;
        add_multiple(&mut direction, &step.gradient, -share);
        shares.push(share);
    }
    let size = history.front().map_or(1.0, |latest| {
        let scaled = latest.gradient.iter().zip(scales).map(|(change, scale)| change * change * scale);
        latest.curvature / scaled.sum::<f64>()
    });
    direction.iter_mut().zip(scales).for_each(|(value, scale)| *value *= size * scale);
    for (step, share) in history.iter().zip(shares).rev() {
        let back = dot(&step.gradient, &direction) / step.curvature;
        add_multiple(&mut direction, &step.weights, share - back);
    }
    direction
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

fn add_multiple(to: &mut [f64], vector: &[f64], times: f64) {
    to.iter_mut().zip(vector).for_each(|(to, value)| *to += times * value);
}

#[cfg(test)]
mod tests {
    use super::*;

    const WEAK: Prior = Prior::new(0.0, 0.01);

    #[test]
    fn it_recovers_the_weights_that_drew_the_answers() {
        let truth = [3.0, -20.0, 0.1];
        let sizes = [1.0, 0.1, 30.0];
        let mut random = fastrand::Rng::with_seed(7);
        let mut examples = Examples::default();
        for _ in 0..8000 {
            let rows: [[f32; 3]; 3] = std::array::from_fn(|_| sizes.map(|size| size * random.f32()));
            let mut odds = rows.map(|row| row.iter().zip(truth).map(|(value, weight)| value * weight).sum());
            softmax(&mut odds);
            let draw = random.f32();
            let answer = usize::from(draw > odds[0]) + usize::from(draw > odds[0] + odds[1]);
            for (at, row) in rows.into_iter().enumerate() {
                examples.push_outcome((0..).zip(row), 0.0, (at == answer).into());
            }
            examples.end_example(1.0);
        }
        for (fitted, truth) in examples.fit(&[WEAK; 3]).unwrap().into_iter().zip(truth) {
            assert!((fitted / truth - 1.0).abs() < 0.1, "{fitted}, not {truth}");
        }
    }

    #[test]
    fn a_weight_stops_at_its_bound_and_the_others_make_up_for_it() {
        // The first feature alone wins 8 times in 10, and with the second only 4 times.
        let mut examples = Examples::default();
        for (second, wins) in [(0.0, 800.0), (1.0, 400.0)] {
            for (has_won, weight) in [(1.0, wins), (0.0, 1000.0 - wins)] {
                examples.push_outcome([(0, 1.0), (1, second)], 0.0, has_won);
                examples.push_outcome([], 0.0, 1.0 - has_won);
                examples.end_example(weight);
            }
        }
        let weights = examples.fit(&[WEAK, Prior { mean: 1.0, least: 0.0, ..WEAK }]).unwrap();
        assert_eq!(weights[1], 0.0);
        assert!((sigmoid(weights[0]) - 0.6).abs() < 0.01, "{weights:?}");
    }

    #[test]
    fn indirect_evidence_gives_the_share_of_a_mixture() {
        // Three in ten coins show heads nine times in ten, and the others one time in ten.
        let mut examples = Examples::default();
        for (likelihoods, weight) in [([0.9, 0.1], 340.0), ([0.1, 0.9], 660.0)] {
            examples.push_outcome([(0, 1.0)], 0.0, likelihoods[0]);
            examples.push_outcome([], 0.0, likelihoods[1]);
            examples.end_example(weight);
        }
        assert!((sigmoid(examples.fit(&[WEAK]).unwrap()[0]) - 0.3).abs() < 0.01);
    }

    #[test]
    fn no_examples_leave_the_weights_at_their_means() {
        assert_eq!(Examples::default().fit(&[Prior { mean: 2.5, ..WEAK }]).unwrap(), [2.5]);
    }
}
