//! What answering "none of these" gains and costs.

use super::outcome::Outcome;
use super::spread::ratio;

/// A method's figures on a set in which some mentions have no right candidate.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct NoneMeasures {
    /// How many mentions have none.
    pub instances: usize,
    /// The share of those that were answered "none of these".
    pub caught: f64,
    /// The share of those that were given a candidate with a probability of 0.9 or more.
    pub answered_confidently: f64,
    /// Of the answers that a forced choice gets right, the share that became "none of these".
    pub right_answers_lost: f64,
}

impl NoneMeasures {
    /// From each outcome and its right answer. `None` if every mention has a right candidate.
    pub fn new<'a>(outcomes: impl Iterator<Item = (&'a Outcome, Option<usize>)>) -> Option<Self> {
        let mut instances = 0;
        let mut caught = 0.0;
        let mut confident = 0.0;
        let mut right = 0.0;
        let mut lost = 0.0;
        for (outcome, sense) in outcomes {
            match sense {
                Some(sense) => {
                    right += outcome.forced_credit(sense);
                    lost += outcome.forced_credit(sense) * f64::from(outcome.is_none);
                }
                None => {
                    instances += 1;
                    caught += f64::from(outcome.is_none);
                    confident +=
                        f64::from(outcome.is_wrong(None) && outcome.confidence >= Outcome::CONFIDENT);
                }
            }
        }
        Some(Self {
            instances,
            caught: ratio(caught, instances as f64)?,
            answered_confidently: ratio(confident, instances as f64)?,
            right_answers_lost: ratio(lost, right).unwrap_or(0.0),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_answers_that_would_have_been_right_can_be_lost() {
        let outcome = |best, is_none, confidence| Outcome { best: vec![best], is_none, confidence };
        let outcomes = [
            (outcome(0, true, 0.95), None),
            (outcome(0, false, 0.95), None),
            (outcome(0, false, 0.5), None),
            (outcome(0, true, 0.5), None),
            (outcome(0, true, 0.6), Some(0)),
            (outcome(1, true, 0.6), Some(0)),
            (outcome(0, false, 0.6), Some(0)),
        ];
        let measures = NoneMeasures::new(outcomes.iter().map(|(outcome, sense)| (outcome, *sense)));
        let expected =
            NoneMeasures { instances: 4, caught: 0.5, answered_confidently: 0.25, right_answers_lost: 0.5 };
        assert_eq!(measures, Some(expected));
    }
}
