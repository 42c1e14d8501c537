//! Bootstrap intervals and a paired randomisation test. Both are seeded, so a rerun gives the same figures.

/// What is drawn as one: a document with its instances, or a term with its accuracy.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Unit {
    /// Its part of the numerator.
    pub credit: f64,
    /// Its part of the denominator.
    pub weight: f64,
}

/// The 2.5th and 97.5th percentiles.
pub type Interval = [f64; 2];

/// How many times to resample.
#[derive(Clone, Copy, Debug)]
pub struct Resampler(pub usize);

impl Resampler {
    /// The 95% interval of total credit ÷ total weight, drawing the units with replacement.
    pub fn interval(self, units: &[Unit]) -> Option<Interval> {
        if units.len() < 2 || self.0 == 0 {
            return None;
        }
        let mut rng = fastrand::Rng::with_seed(units.len() as u64);
        let mut draw = || {
            let drawn = units.iter().map(|_| units[rng.u32(..units.len() as u32) as usize]);
            let (credit, weight) =
                drawn.fold((0.0, 0.0), |sum, unit| (sum.0 + unit.credit, sum.1 + unit.weight));
            credit / weight
        };
        let mut means: Vec<f64> = (0..self.0).map(|_| draw()).collect();
        means.sort_unstable_by(f64::total_cmp);
        Some([means[self.0 / 40], means[self.0 - 1 - self.0 / 40]])
    }

    /// The two-sided chance of so large a difference in credit, were the two methods swapped at random on
    /// each unit.
    pub fn p_value(self, a: &[Unit], b: &[Unit]) -> Option<f64> {
        let differences = a.iter().zip(b).map(|(a, b)| a.credit - b.credit);
        let differences: Vec<_> = differences.filter(|difference| *difference != 0.0).collect();
        let observed = differences.iter().sum::<f64>().abs();
        let mut rng = fastrand::Rng::with_seed(differences.len() as u64);
        let mut shuffled = || {
            let swap = |chunk: &[f64]| {
                let signs = rng.u64(..);
                let signed =
                    |(at, value): (usize, &f64)| f64::from_bits(value.to_bits() ^ (signs >> at) << 63);
                chunk.iter().enumerate().map(signed).sum::<f64>()
            };
            differences.chunks(64).map(swap).sum::<f64>().abs()
        };
        let as_large = (0..self.0).filter(|_| shuffled() >= observed - 1e-9).count();
        (self.0 > 0).then(|| (as_large + 1) as f64 / (self.0 + 1) as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn units(right: usize, wrong: usize) -> Vec<Unit> {
        (0..right + wrong).map(|at| Unit { credit: f64::from(at < right), weight: 1.0 }).collect()
    }

    #[test]
    fn the_interval_is_close_to_the_normal_one() {
        let [low, high] = Resampler(4000).interval(&units(700, 300)).unwrap();
        let half_width = 1.96 * (0.7f64 * 0.3 / 1000.0).sqrt();
        assert!((low - (0.7 - half_width)).abs() < 0.003 && (high - (0.7 + half_width)).abs() < 0.003);
    }

    #[test]
    fn the_test_is_close_to_the_exact_sign_test() {
        let a = units(8, 2);
        let mut b = units(0, 10);
        b[8..].iter_mut().for_each(|unit| unit.credit = 1.0);
        let exact = 2.0 * (1.0 + 10.0 + 45.0) / 1024.0;
        assert!((Resampler(20_000).p_value(&a, &b).unwrap() - exact).abs() < 0.01);
        assert_eq!(Resampler(100).p_value(&a, &a), Some(1.0));
    }
}
