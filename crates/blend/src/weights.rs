//! The weights, by name.

use std::sync::LazyLock;

use crate::signal::{Direction, Evidence, Regime, Sharing, Signal};

/// What `examples/defaults.rs` printed.
const DEFAULTS: &str = include_str!("weights.tsv");

/// One thing that a table weighs.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub name: &'static str,
    pub direction: Direction,
    pub sharing: Sharing,
}

/// How the verdicts of the sentence and of the document are mixed, as cohesion is low and as it is high.
pub const MIXTURE: [&str; 4] = ["sentence-apart", "sentence-cohesive", "document-apart", "document-cohesive"];

/// The weights of one step of scoring. Each column has a slot for each regime, or uses the first for all.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    name: &'static str,
    pub slots: Vec<f32>,
}

const REGIMES: usize = Regime::NAMES.len();

impl Table {
    /// The slots that a column's value is spread over in a regime, each with its share.
    #[inline]
    pub fn slots_of(at: usize, sharing: Sharing, regime: Regime) -> [(usize, f32); 2] {
        match sharing {
            Sharing::Always => [(at * REGIMES, 1.0), (at * REGIMES, 0.0)],
            Sharing::ByRegime => regime.mixture().map(|(pure, share)| (at * REGIMES + pure, share)),
        }
    }

    /// A column's weight in a regime.
    #[inline]
    pub fn weight(&self, at: usize, sharing: Sharing, regime: Regime) -> f32 {
        Self::slots_of(at, sharing, regime).iter().map(|&(slot, share)| self.slots[slot] * share).sum()
    }

    /// The weight of each of the table's signals in a regime.
    #[inline]
    pub fn for_signals(&self, signals: &[Signal], regime: Regime) -> Evidence {
        let mut weights = Evidence::default();
        for (at, &signal) in signals.iter().enumerate() {
            weights[signal] = self.weight(at, signal.sharing(), regime);
        }
        weights
    }

    fn new(name: &'static str, columns: &[Column], named: &[(String, f32)]) -> Self {
        let mut table = Self { name, slots: vec![0.0; columns.len() * REGIMES] };
        for (slot, name) in table.names(columns).collect::<Vec<_>>() {
            let stored = named.iter().find(|(held, weight)| *held == name && weight.is_finite());
            table.slots[slot] = stored.map_or(0.0, |(_, weight)| *weight);
        }
        table
    }

    fn names(&self, columns: &[Column]) -> impl Iterator<Item = (usize, String)> {
        columns.iter().enumerate().flat_map(|(at, column)| {
            let name = format!("{}/{}", self.name, column.name);
            match column.sharing {
                Sharing::Always => vec![(at * REGIMES, name)],
                Sharing::ByRegime => {
                    (at * REGIMES..).zip(Regime::NAMES.map(|regime| format!("{name}/{regime}"))).collect()
                }
            }
        })
    }
}

/// All the weights of the method.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    /// For [`Signal::OF_CHOICE`].
    pub choice: Table,
    /// For [`MIXTURE`].
    pub mixture: Table,
    /// For [`Signal::OF_FIT`].
    pub fit: Table,
}

pub fn signal_columns(signals: &[Signal]) -> Vec<Column> {
    let column = |signal: &Signal| Column {
        name: signal.name(),
        direction: signal.direction(),
        sharing: signal.sharing(),
    };
    signals.iter().map(column).collect()
}

pub fn mixture_columns() -> Vec<Column> {
    MIXTURE.map(|name| Column { name, direction: Direction::For, sharing: Sharing::ByRegime }).into()
}

impl Weights {
    /// A weight that is not named is zero, and a name that this release does not know is passed over.
    pub fn from_named(named: &[(String, f32)]) -> Self {
        Self {
            choice: Table::new("choice", &signal_columns(Signal::OF_CHOICE), named),
            mixture: Table::new("mixture", &mixture_columns(), named),
            fit: Table::new("fit", &signal_columns(Signal::OF_FIT), named),
        }
    }

    /// Each weight that is not zero, with its name.
    pub fn to_named(&self) -> Vec<(String, f32)> {
        let tables = [
            (&self.choice, signal_columns(Signal::OF_CHOICE)),
            (&self.mixture, mixture_columns()),
            (&self.fit, signal_columns(Signal::OF_FIT)),
        ];
        let named = tables
            .iter()
            .flat_map(|(table, columns)| table.names(columns).map(|(slot, name)| (name, table.slots[slot])));
        named.filter(|(_, weight)| *weight != 0.0).collect()
    }

    /// What a build's fit is pulled towards, and what a corpus that is too small to fit gets.
    pub fn defaults() -> &'static Self {
        static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| Weights::from_named(&named_defaults()));
        &WEIGHTS
    }
}

fn named_defaults() -> Vec<(String, f32)> {
    let rows = DEFAULTS.lines().filter_map(|line| line.split_once('\t'));
    rows.filter_map(|(name, weight)| Some((name.into(), weight.parse().ok()?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shipped_weight_has_a_signal() {
        assert_eq!(Weights::defaults().to_named().len(), DEFAULTS.lines().count());
    }

    #[test]
    fn weights_are_found_by_name_in_any_order_and_among_unknown_ones() {
        let mut named = named_defaults();
        named.reverse();
        named.push(("choice/of-a-later-release".into(), 3.0));
        assert_eq!(Weights::from_named(&named), *Weights::defaults());
    }
}
