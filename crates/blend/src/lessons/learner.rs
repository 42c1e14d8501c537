//! Fitting one term's lesson to its examples.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use sensemill_core::Result;

use super::features::{BIAS, Feature};
use super::layer::Source;
use super::lesson::{Coefficients, Lesson, SenseLesson, offset};
use crate::logit::{Examples, Prior};

/// How common a sense is says more than any one word.
const BIAS_PRIOR: Prior = Prior::new(0.0, 0.1);
const WORD_PRIOR: Prior = Prior::new(0.0, 0.3);
/// The most weights that a sense keeps.
const WEIGHTS_A_SENSE: usize = 1024;
/// Among more examples than this, a feature that only one has is left out.
const MANY_EXAMPLES: usize = 200;

/// A mention whose answer is known.
pub struct Example<'e> {
    /// Each outcome's CUI, and the log of the probability that it had before.
    pub outcomes: Vec<(&'e str, f32)>,
    /// The CUI of the right one.
    pub answer: &'e str,
    pub features: &'e [Feature],
}

/// Fits weights for the senses in `counts`, which says how many examples each had before any cap.
///
/// Labels also tell how common each sense is. Indexing tells that only of headings, and indexers favour some
/// kinds of heading, so there each sense weighs the same.
pub fn fit_lesson<'e>(
    examples: &[Example<'e>],
    counts: &BTreeMap<&'e str, u64>,
    source: Source,
) -> Result<Lesson<'e>> {
    let features = common_features(examples);
    let columns: HashMap<u32, u32> = features.iter().copied().zip(0..).collect();
    let senses: Vec<&str> = counts.keys().copied().collect();
    let all: u64 = counts.values().sum();
    let mut shown = HashMap::<&str, f32>::new();
    examples.iter().for_each(|example| *shown.entry(example.answer).or_default() += 1.0);

    let mut problem = Examples::default();
    let mut row = Vec::new();
    for example in examples {
        row.clear();
        row.extend(
            example.features.iter().filter_map(|(feature, value)| Some((*columns.get(feature)?, *value))),
        );
        for &(cui, before) in &example.outcomes {
            let likelihood = (cui == example.answer).into();
            match senses.binary_search(&cui) {
                Ok(sense) => {
                    let first = (sense * features.len()) as u32;
                    let own = row.iter().map(|&(column, value)| (first + column, value));
                    problem.push_outcome(own, offset(before, all), likelihood);
                }
                Err(_) => problem.push_outcome([], offset(before, all), likelihood),
            }
        }
        problem.end_example(match source {
            Source::Indexing => examples.len() as f32 / senses.len() as f32 / shown[example.answer],
            Source::Labels => 1.0,
        });
    }
    let priors: Vec<_> =
        features.iter().map(|&feature| if feature == BIAS.0 { BIAS_PRIOR } else { WORD_PRIOR }).collect();
    let weights = problem.fit(&priors.repeat(senses.len()))?;
    let lesson = |((&cui, &examples), weights): ((&&'e str, &u64), &[f32])| {
        let weights = features.iter().copied().zip(weights.iter().copied());
        SenseLesson {
            cui,
            examples,
            places: Default::default(),
            coefficients: Coefficients::strongest(weights, WEIGHTS_A_SENSE),
        }
    };
    Ok(Lesson(counts.iter().zip(weights.chunks(features.len().max(1))).map(lesson).collect()))
}

/// The features that get weights, ascending.
fn common_features(examples: &[Example<'_>]) -> Vec<u32> {
    let mut all: Vec<u32> =
        examples.iter().flat_map(|example| example.features).map(|feature| feature.0).collect();
    all.sort_unstable();
    let least = if examples.len() > MANY_EXAMPLES { 2 } else { 1 };
    all.chunk_by(|a, b| a == b).filter(|uses| uses.len() >= least).map(|uses| uses[0]).collect()
}
