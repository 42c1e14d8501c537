//! Whether a method's probabilities can be believed, and what abstaining would buy.

use super::spread::ratio;

const BINS: usize = 10;
const COVERAGE_STEPS: usize = 20;

/// The answers whose confidence lies in one tenth of the scale.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Bin {
    /// How many.
    pub instances: usize,
    /// Their mean confidence.
    pub confidence: f64,
    /// Their mean credit.
    pub accuracy: f64,
}

/// What one `--min-confidence` would give.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct CoveragePoint {
    /// The threshold.
    pub min_confidence: f64,
    /// The share of all instances that are answered.
    pub coverage: f64,
    /// The accuracy of those.
    pub accuracy: f64,
}

/// Confidence against credit, over the answers that a method gives with no threshold.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Calibration {
    /// The expected calibration error: the bins' gaps between confidence and accuracy, weighted by size.
    pub calibration_error: f64,
    /// The bins that hold an answer.
    pub reliability: Vec<Bin>,
    /// From the highest threshold to none.
    pub accuracy_by_coverage: Vec<CoveragePoint>,
}

impl Calibration {
    /// From the (confidence, credit) of each answer, out of so many `instances`. `None` for no answers.
    pub fn new(mut answers: Vec<(f64, f64)>, instances: usize) -> Option<Self> {
        answers.sort_by(|a, b| b.0.total_cmp(&a.0));
        let bin_of = |confidence: f64| ((confidence * BINS as f64) as usize).min(BINS - 1);
        let bins = answers.chunk_by(|a, b| bin_of(a.0) == bin_of(b.0));
        let reliability: Vec<_> = bins.rev().map(Bin::new).collect();
        let gaps = reliability.iter().map(|bin| bin.instances as f64 * (bin.confidence - bin.accuracy).abs());
        let calibration_error = ratio(gaps.sum(), answers.len() as f64)?;

        // A threshold cannot part answers of equal confidence.
        let steps =
            (1..=COVERAGE_STEPS).map(|step| answers[(step * answers.len()).div_ceil(COVERAGE_STEPS) - 1].0);
        let point = |min_confidence| {
            let kept = Bin::new(&answers[..answers.partition_point(|answer| answer.0 >= min_confidence)]);
            CoveragePoint {
                min_confidence,
                coverage: kept.instances as f64 / instances as f64,
                accuracy: kept.accuracy,
            }
        };
        let mut accuracy_by_coverage: Vec<_> = steps.map(point).collect();
        accuracy_by_coverage.dedup();
        Some(Self { calibration_error, reliability, accuracy_by_coverage })
    }
}

impl Bin {
    fn new(answers: &[(f64, f64)]) -> Self {
        let mean =
            |part: fn(&(f64, f64)) -> f64| answers.iter().map(part).sum::<f64>() / answers.len() as f64;
        Self {
            instances: answers.len(),
            confidence: mean(|answer| answer.0),
            accuracy: mean(|answer| answer.1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_are_weighted_by_the_size_of_their_bin() {
        let answers = vec![(1.0, 1.0), (0.55, 0.0), (0.9, 0.0), (0.95, 1.0)];
        let calibration = Calibration::new(answers, 5).unwrap();
        assert!((calibration.calibration_error - (0.55 + 3.0 * (0.95 - 2.0 / 3.0)) / 4.0).abs() < 1e-12);
        let points = calibration.accuracy_by_coverage.iter().map(|point| (point.coverage, point.accuracy));
        assert_eq!(points.collect::<Vec<_>>(), [(0.2, 1.0), (0.4, 1.0), (0.6, 2.0 / 3.0), (0.8, 0.5)]);
        assert_eq!(Calibration::new(Vec::new(), 5), None);
    }
}
