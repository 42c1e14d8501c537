//! Fitting the three tables of weights to pseudo-labelled cases, one after another.

use hashbrown::HashMap;
use sensemill_core::Result;

use crate::formula::Scores;
use crate::logit::{Examples, Prior};
use crate::pseudo::case::Case;
use crate::signal::{Direction, Regime, Signal};
use crate::weights::{Column, Table, Weights, mixture_columns, signal_columns};

/// The weights under which the cases' answers are likeliest. `pull` draws them to `start`, and is about as
/// strong as that many close cases.
pub fn fit(cases: &[Case], start: &Weights, pull: f32) -> Result<Weights> {
    let mut repeats = HashMap::<_, f32>::new();
    cases.iter().for_each(|case| *repeats.entry((case.recipe, case.meaning)).or_default() += 1.0);
    let weighed = cases.iter().map(|case| (case, case.weight_among(repeats[&(case.recipe, case.meaning)])));
    let with_rivals = weighed.clone().filter(|(case, _)| case.is_contest());
    let mut scores = Scores::default();

    let mut problem = Problem::new(signal_columns(Signal::OF_CHOICE));
    for (case, weight) in with_rivals.clone().filter(|(case, _)| !case.is_for_mixture) {
        let seen = case.fairly_seen();
        for (candidate, &is_right) in case.is_right.iter().enumerate() {
            let evidence = &seen.document[candidate];
            let values = Signal::OF_CHOICE.iter().map(|&signal| evidence[signal]);
            problem.push_outcome(values, 0.0, case.seen.regime, is_right);
        }
        problem.examples.end_example(weight);
    }
    let choice = problem.solve(&start.choice, pull)?;

    let mut problem = Problem::new(mixture_columns());
    for (case, weight) in with_rivals {
        scores.weigh_contexts(&case.fairly_seen(), &choice);
        // Only differences matter, and the optimiser judges a column's scale by its values.
        for verdict in [&mut scores.by_sentence, &mut scores.by_document] {
            let mean = verdict.iter().sum::<f32>() / verdict.len() as f32;
            verdict.iter_mut().for_each(|score| *score -= mean);
        }
        for (candidate, &is_right) in case.is_right.iter().enumerate() {
            problem.push_outcome(
                scores.mixture_values(candidate, case.seen.cohesion),
                scores.prior[candidate],
                case.seen.regime,
                is_right,
            );
        }
        problem.examples.end_example(weight);
    }
    let mixture = problem.solve(&start.mixture, pull)?;

    let mut problem = Problem::new(signal_columns(Signal::OF_FIT));
    for (case, weight) in weighed.filter(|(case, _)| case.recipe.teaches_none()) {
        scores.weigh_contexts(&case.seen, &choice);
        scores.mix(&case.seen, &mixture);
        scores.expect(&case.seen);
        let has_answer = case.is_right.contains(&true);
        let values = Signal::OF_FIT.iter().map(|&signal| scores.expected[signal]);
        problem.push_outcome(values, 0.0, scores.expected_regime, has_answer);
        problem.push_outcome([], 0.0, scores.expected_regime, !has_answer);
        problem.examples.end_example(weight);
    }
    Ok(Weights { fit: problem.solve(&start.fit, pull)?, choice, mixture })
}

/// The examples for one table.
struct Problem {
    columns: Vec<Column>,
    /// For each column, the sum of the squares of its values, and how many were not zero.
    sizes: Vec<(f32, f32)>,
    examples: Examples,
}

impl Problem {
    fn new(columns: Vec<Column>) -> Self {
        Self { sizes: vec![(0.0, 0.0); columns.len()], columns, examples: Examples::default() }
    }

    fn push_outcome(
        &mut self,
        values: impl IntoIterator<Item = f32>,
        offset: f32,
        regime: Regime,
        is_right: bool,
    ) {
        let values = values.into_iter().enumerate().filter(|&(_, value)| value != 0.0);
        let features = values.flat_map(|(at, value)| {
            let (squares, count) = &mut self.sizes[at];
            *squares += value * value;
            *count += 1.0;
            Table::slots_of(at, self.columns[at].sharing, regime)
                .map(|(slot, share)| (slot as u32, value * share))
        });
        self.examples.push_outcome(features, offset, is_right.into());
    }

    fn solve(self, start: &Table, pull: f32) -> Result<Table> {
        let prior = |(slot, &mean): (usize, &f32)| {
            let at = slot / Regime::NAMES.len();
            let (squares, count) = self.sizes[at];
            let prior = Prior::new(mean, if count > 0.0 { pull * squares / count } else { pull });
            match self.columns[at].direction {
                Direction::For => Prior { least: 0.0, ..prior },
                Direction::Against => Prior { most: 0.0, ..prior },
                Direction::Either => prior,
            }
        };
        let mut table = start.clone();
        table.slots = self.examples.fit(&start.slots.iter().enumerate().map(prior).collect::<Vec<_>>())?;
        Ok(table)
    }
}
