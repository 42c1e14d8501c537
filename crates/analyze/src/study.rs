//! How the features of one kind of text go with accuracy.

use crate::features::Features;
use crate::regression::{Correlation, Fit};

/// The coverage paper's two models, each a range of [`Features::NAMES`].
const MODELS: [(&str, std::ops::Range<usize>); 2] =
    [("vocabulary variation", 0..2), ("informativeness", 2..6)];

/// A model of accuracy.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Regression {
    /// The paper's name for it.
    pub model: &'static str,
    /// Whether it has a constant term.
    pub intercept: bool,
    /// `None` where the senses are too few or too alike.
    pub fit: Option<Fit>,
}

/// The study of definitions, or of contexts. Each sense is one observation.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Study {
    /// How many senses have such a text.
    pub senses: usize,
    /// The mean over those.
    pub mean: Option<Features>,
    /// The rows and columns of `correlations`: the features, and then accuracy.
    pub variables: Vec<&'static str>,
    /// Pearson's coefficients.
    pub correlations: Vec<Vec<Option<Correlation>>>,
    /// Each model, with an intercept and without.
    pub regressions: Vec<Regression>,
}

impl Study {
    /// From each sense's features and accuracy.
    pub fn new(senses: impl IntoIterator<Item = (Features, f64)>) -> Self {
        let (features, accuracy): (Vec<_>, Vec<_>) = senses.into_iter().unzip();
        let column = |at: usize| features.iter().map(|features| features.values()[at]).collect();
        let columns: [Vec<f64>; 6] = std::array::from_fn(column);
        let named = Features::NAMES.into_iter().zip(columns.iter().map(Vec::as_slice));
        let named: Vec<_> = named.chain([("accuracy", &accuracy[..])]).collect();
        let row = |a: &(_, &[f64])| named.iter().map(|b| Correlation::between(a.1, b.1)).collect();
        let regressions = MODELS.iter().flat_map(|(model, range)| {
            let fit = |intercept| Fit::new(&named[range.clone()], &accuracy, intercept);
            [true, false].map(|intercept| Regression { model, intercept, fit: fit(intercept) })
        });
        Self {
            senses: features.len(),
            mean: Features::mean(&features),
            variables: named.iter().map(|column| column.0).collect(),
            correlations: named.iter().map(row).collect(),
            regressions: regressions.collect(),
        }
    }
}
