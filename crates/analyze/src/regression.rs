//! Pearson's correlation and ordinary least squares, with their t tests.

use statrs::function::beta::checked_beta_reg;

/// A column that keeps less than this share of its length is a combination of the others.
const DEPENDENT: f64 = 1e-9;

/// Pearson's coefficient.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Correlation {
    /// From -1 to 1.
    pub r: f64,
    /// Two-sided.
    pub p: f64,
}

impl Correlation {
    /// `None` for fewer than three pairs, or where either side is constant.
    pub fn between(a: &[f64], b: &[f64]) -> Option<Self> {
        let centred = |values: &[f64]| {
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            let centred: Vec<_> = values.iter().map(|value| value - mean).collect();
            (length(&centred) > DEPENDENT * length(values)).then_some(centred)
        };
        let a = centred(a)?;
        let b = centred(b)?;
        let r = (dot(&a, &b) / (length(&a) * length(&b))).clamp(-1.0, 1.0);
        let freedom = a.len() as f64 - 2.0;
        Some(Self { r, p: two_sided(r * (freedom / (1.0 - r * r)).sqrt(), freedom)? })
    }
}

/// One variable of a [`Fit`].
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Coefficient {
    /// A feature, or `intercept`.
    pub variable: &'static str,
    /// Its estimate.
    pub coefficient: f64,
    /// The estimate ÷ its standard error.
    pub t: f64,
    /// Two-sided.
    pub p: Option<f64>,
}

/// A least-squares model.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Fit {
    /// About the mean with an intercept. With none it is about zero, and so is much higher.
    pub r_squared: f64,
    /// The intercept, if there is one, comes first.
    pub coefficients: Vec<Coefficient>,
}

impl Fit {
    /// `None` unless there are more rows than variables, the variables are independent and `response` varies.
    pub fn new(variables: &[(&'static str, &[f64])], response: &[f64], has_intercept: bool) -> Option<Self> {
        let ones = vec![1.0; response.len()];
        let intercept = has_intercept.then_some(("intercept", &ones[..]));
        let (names, columns): (Vec<_>, Vec<_>) =
            intercept.into_iter().chain(variables.iter().copied()).unzip();
        let freedom = response.len().checked_sub(columns.len()).filter(|&freedom| freedom > 0)? as f64;

        let centre = if has_intercept { dot(response, &ones) / response.len() as f64 } else { 0.0 };
        let total = response.iter().map(|value| (value - centre).powi(2)).sum::<f64>();
        let unexplained = length(&residual(response, &columns)?).powi(2);
        // A coefficient is the slope on the part of its variable that the others do not explain.
        let coefficient = |(at, variable)| {
            let own = residual(columns[at], &[&columns[..at], &columns[at + 1..]].concat())?;
            let coefficient = dot(&own, response) / dot(&own, &own);
            let t = coefficient * length(&own) / (unexplained / freedom).sqrt();
            Some(Coefficient { variable, coefficient, t, p: two_sided(t, freedom) })
        };
        let coefficients = names.into_iter().enumerate().map(coefficient).collect::<Option<_>>()?;
        let varies = total.sqrt() > DEPENDENT * length(response);
        varies.then(|| Self { r_squared: 1.0 - unexplained / total, coefficients })
    }
}

/// What is left of `values` outside the span of `columns`, by modified Gram-Schmidt.
fn residual(values: &[f64], columns: &[&[f64]]) -> Option<Vec<f64>> {
    let reduced = |values: &[f64], basis: &[Vec<f64>]| {
        basis.iter().fold(values.to_vec(), |values, axis| {
            let along = dot(&values, axis) / dot(axis, axis);
            values.iter().zip(axis).map(|(value, axis)| value - along * axis).collect()
        })
    };
    let mut basis = Vec::new();
    for column in columns {
        basis.push(Some(reduced(column, &basis)).filter(|axis| length(axis) > DEPENDENT * length(column))?);
    }
    Some(reduced(values, &basis))
}

/// The chance of so extreme a value of Student's t.
fn two_sided(t: f64, freedom: f64) -> Option<f64> {
    checked_beta_reg(freedom / 2.0, 0.5, freedom / (freedom + t * t)).ok()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn length(values: &[f64]) -> f64 {
    dot(values, values).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_variable_with_an_intercept_agrees_with_its_correlation() {
        let x = [1.0, 2.0, 3.0, 4.0, 5.0];
        let y = [2.0, 4.0, 5.0, 4.0, 5.0];
        let fit = Fit::new(&[("x", &x)], &y, true).unwrap();
        let correlation = Correlation::between(&x, &y).unwrap();
        let [intercept, slope] = &fit.coefficients[..] else { panic!("{fit:?}") };
        let pairs =
            [(intercept.coefficient, 2.2), (slope.coefficient, 0.6), (fit.r_squared, correlation.r.powi(2))];
        assert!(pairs.iter().all(|(got, expected)| (got - expected).abs() < 1e-12), "{pairs:?}");
        assert!((slope.p.unwrap() - correlation.p).abs() < 1e-12);
    }

    #[test]
    fn what_cannot_be_fitted_is_not() {
        let x = [1.0, 2.0, 3.0, 4.0];
        let constant = [0.1; 4];
        assert_eq!(Fit::new(&[("x", &x), ("again", &x)], &[1.0, 3.0, 2.0, 5.0], false), None);
        assert_eq!(Fit::new(&[("x", &x)], &constant, true), None);
        assert_eq!(Fit::new(&[("x", &x[..2])], &x[..2], true), None);
        assert_eq!(Correlation::between(&x, &constant), None);
        assert_eq!(Correlation::between(&[], &[]), None);
    }
}
