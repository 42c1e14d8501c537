//! From a method's decisions to the figures that are reported.

mod confidence;
mod resampling;
mod tally;

pub use confidence::{Bin, Calibration, CoveragePoint};
pub use resampling::{Interval, Resampler, Unit};
pub use tally::{Measures, Tally};

/// What a method made of one instance.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The places of the best candidates: one, several if they tie, or none if the method abstains.
    pub best: Vec<usize>,
    /// The probability of each of them.
    pub confidence: f64,
}

impl Outcome {
    /// 1/k for a k-way tie that holds the right sense, and otherwise 0.
    pub fn credit(&self, sense: usize) -> f64 {
        if self.best.contains(&sense) { 1.0 / self.best.len() as f64 } else { 0.0 }
    }
}

/// A mean, with the sample standard deviation that the first paper calls SE.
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
