//! The weights that senses share, by which labels help terms that have none.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use sensemill_core::Result;

use super::features::Kind;
use super::layer::Question;
use super::lesson::Coefficients;
use crate::logit::{Examples, Prior};

/// The method has weighed its signals already.
const SIGNAL_PRIOR: Prior = Prior::new(0.0, 1.5);
const WORD_PRIOR: Prior = Prior::new(0.0, 0.4);
const WEIGHTS_A_CLASS: usize = 2048;

/// A mention whose label is one of its several candidates.
pub struct Choice<'c, 'a> {
    pub question: Question<'c, 'a>,
    /// The log of each candidate's probability before.
    pub before: &'c [f32],
    pub answer: usize,
}

/// Weights by class.
pub struct SharedWeights(pub BTreeMap<u64, Coefficients<'static>>);

impl SharedWeights {
    pub fn fit(choices: &[Choice<'_, '_>]) -> Result<Self> {
        let mut labels = HashMap::<u64, f32>::new();
        choices.iter().for_each(|choice| *labels.entry(choice.question.term.key).or_default() += 1.0);
        let mut columns = HashMap::new();
        let mut names = Vec::new();
        let mut problem = Examples::default();
        let mut row = Vec::new();
        for Choice { question, before, answer } in choices {
            for (candidate, &before) in before.iter().enumerate() {
                question.for_each_class(candidate, |class, features| {
                    for &(feature, value) in features {
                        let column = *columns.entry((class, feature)).or_insert_with(|| {
                            names.push((class, feature));
                            names.len() as u32 - 1
                        });
                        row.push((column, value));
                    }
                    Ok(())
                })?;
                problem.push_outcome(row.drain(..), before, (candidate == *answer).into());
            }
            // What a term with many labels shows is mostly true of that term alone.
            problem.end_example(labels[&question.term.key].sqrt().recip());
        }
        let prior = |&(_, feature): &(u64, u32)| {
            if feature >= Kind::Signal.of(0) { SIGNAL_PRIOR } else { WORD_PRIOR }
        };
        let weights = problem.fit(&names.iter().map(prior).collect::<Vec<_>>())?;
        let mut classes = BTreeMap::<u64, Vec<_>>::new();
        for ((class, feature), weight) in names.into_iter().zip(weights) {
            classes.entry(class).or_default().push((feature, weight));
        }
        let strongest = |(class, weights): (u64, Vec<_>)| {
            (class, Coefficients::strongest(weights.into_iter(), WEIGHTS_A_CLASS))
        };
        Ok(Self(classes.into_iter().map(strongest).collect()))
    }

    pub fn apply(&self, question: Question<'_, '_>, outcomes: &mut [f32]) -> Result<()> {
        if self.0.is_empty() || question.term.candidates.len() < 2 {
            return Ok(());
        }
        let weights_of =
            |class| Ok(self.0.get(&class).map(|weights| Coefficients::from_bytes(weights.bytes())));
        question.apply_shared(weights_of, outcomes)
    }
}
