//! Fan and Friedman's two tables, from each method's precision on each term.

use serde::Serialize;

use crate::measures::Spread;
use crate::published::Column;
use crate::scores::Scores;

/// A column of Table 1.
#[derive(Clone, Debug, Serialize)]
pub struct Precisions {
    /// The precision on each term.
    #[serde(flatten)]
    pub column: Column,
    /// Their mean, and the paper's "SE".
    pub precision: Spread,
    /// The mean recall. Published columns have none.
    pub recall: Option<f64>,
    /// On how many terms no other column is higher.
    pub terms_won: usize,
}

impl From<Column> for Precisions {
    fn from(column: Column) -> Self {
        Self {
            precision: column.values.iter().flatten().copied().collect(),
            column,
            recall: None,
            terms_won: 0,
        }
    }
}

impl From<&Scores> for Precisions {
    fn from(scores: &Scores) -> Self {
        let values = scores.terms.iter().map(|term| term.measures.precision).collect();
        Self { recall: Some(scores.measures.recall), ..Column { name: scores.method.clone(), values }.into() }
    }
}

/// The two models of one window.
#[derive(Clone, Debug, Serialize)]
pub struct WindowResult {
    /// A number of terms, or `sentence`.
    pub window: String,
    /// With the terms in the window as features.
    pub terms: Precisions,
    /// With their types too.
    pub terms_and_types: Precisions,
    /// Table 2: what types add to precision, over the terms on which terms alone beat the baseline.
    pub gain_from_types: Spread,
}

/// Tables 1 and 2.
#[derive(Clone, Debug, Serialize)]
pub struct WindowStudy {
    /// The most frequent type.
    pub baseline: Precisions,
    /// Other people's figures.
    pub published: Vec<Precisions>,
    /// From the narrowest window.
    pub windows: Vec<WindowResult>,
    /// The terms won by any of the windows' models, which the paper counts as one method.
    pub terms_won_by_types: usize,
}

impl WindowStudy {
    /// Each window has its name, then its model with terms alone, then that with types too.
    pub fn new(
        baseline: Precisions,
        published: Vec<Precisions>,
        windows: Vec<(String, [Precisions; 2])>,
    ) -> Self {
        let window = |(window, [terms, terms_and_types]): (String, [Precisions; 2])| {
            let gain = |at: usize| {
                let [floor, without, with] =
                    [&baseline, &terms, &terms_and_types].map(|of| of.column.values[at]);
                (without? > floor?).then_some(with? - without?)
            };
            let gain_from_types = (0..baseline.column.values.len()).filter_map(gain).collect();
            WindowResult { window, terms, terms_and_types, gain_from_types }
        };
        let windows = windows.into_iter().map(window).collect();
        let mut tables = Self { baseline, published, windows, terms_won_by_types: 0 };

        let winners: Vec<_> =
            (0..tables.baseline.column.values.len()).map(|term| tables.winners(term)).collect();
        let ours = 1 + tables.published.len()..;
        tables.terms_won_by_types = winners.iter().filter(|won| won[ours.clone()].contains(&true)).count();
        let models =
            tables.windows.iter_mut().flat_map(|window| [&mut window.terms, &mut window.terms_and_types]);
        for (at, column) in
            [&mut tables.baseline].into_iter().chain(&mut tables.published).chain(models).enumerate()
        {
            column.terms_won = winners.iter().filter(|won| won[at]).count();
        }
        tables
    }

    /// In the paper's order.
    pub fn columns(&self) -> impl Iterator<Item = &Precisions> + Clone {
        let models = self.windows.iter().flat_map(|window| [&window.terms, &window.terms_and_types]);
        [&self.baseline].into_iter().chain(&self.published).chain(models)
    }

    /// Whether each column is highest on a term, to the three decimals that published figures have.
    pub fn winners(&self, term: usize) -> Vec<bool> {
        let rounded =
            self.columns().map(|of| of.column.values[term].map(|value| (value * 1000.0).round() as u32));
        let highest = rounded.clone().max().flatten();
        rounded.map(|value| value.is_some() && value == highest).collect()
    }
}
