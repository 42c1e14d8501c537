//! Means and ratios that may be undefined.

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
pub(super) fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole + 0.0)
}
