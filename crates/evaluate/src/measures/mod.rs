//! From a method's decisions to the figures that are reported.

mod confidence;
mod none;
mod resampling;
mod tally;

pub use confidence::{Bin, Calibration, CoveragePoint};
pub use none::NoneMeasures;
pub use resampling::{Interval, Resampler, Unit};
pub use tally::{Measures, Tally};

/// What a method made of one instance.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The places of the best candidates: one, several if they tie, or none if the method abstains.
    pub best: Vec<usize>,
    /// Whether "none of these" beat them.
    pub is_none: bool,
    /// The probability of what was chosen.
    pub confidence: f64,
}

impl Outcome {
    /// An answer with at least this probability counts as confident.
    pub const CONFIDENT: f64 = 0.9;

    /// What was chosen, with `None` for "none of these".
    pub fn chosen(&self) -> impl Iterator<Item = Option<usize>> + Clone {
        let candidates = self.best.iter().filter(|_| !self.is_none).map(|&candidate| Some(candidate));
        candidates.chain(self.is_none.then_some(None))
    }

    /// 1/k for a k-way tie that holds the right answer, and otherwise 0.
    pub fn credit(&self, sense: Option<usize>) -> f64 {
        match sense {
            None => f64::from(self.is_none),
            Some(_) if self.is_none => 0.0,
            Some(sense) => self.forced_credit(sense),
        }
    }

    /// The credit that the best candidates would earn, whatever "none of these" got.
    pub fn forced_credit(&self, sense: usize) -> f64 {
        if self.best.contains(&sense) { 1.0 / self.best.len() as f64 } else { 0.0 }
    }

    /// Whether something was chosen, and the right answer is not among it.
    pub fn is_wrong(&self, sense: Option<usize>) -> bool {
        !self.best.is_empty() && self.credit(sense) == 0.0
    }
}

/// A mean, with the sample standard deviation that Fan and Friedman call SE.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Spread {
    /// How many values there were.
    pub count: usize,
    /// `None` for no values.
    pub mean: Option<f64>,
    /// `None` for fewer than two.
    pub sd: Option<f64>,
}

impl FromIterator<f64> for Spread {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let values: Vec<_> = values.into_iter().collect();
        let count = values.len();
        let mean = ratio(values.iter().sum(), count as f64);
        let squares = values.iter().map(|value| (value - mean.unwrap_or(0.0)).powi(2)).sum();
        Self { count, mean, sd: ratio(squares, count as f64 - 1.0).map(f64::sqrt) }
    }
}

/// Adding zero turns the negative zero of an empty sum into a plain one.
fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole + 0.0)
}
