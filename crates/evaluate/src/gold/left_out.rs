//! What a test set holds besides its instances, counted by reason.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

const MOST_PLACES: usize = 20;

/// Records that were left out for one reason.
#[derive(Clone, Debug, serde::Serialize)]
pub struct LeftOut {
    /// Why.
    pub reason: String,
    /// Whether something is wrong with them. Otherwise the set's own rules drop them.
    pub is_fault: bool,
    /// How many.
    pub count: u64,
    /// The first few, as `file:line`.
    pub places: Vec<String>,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} left out: {}", self.count, self.reason)?;
        match &self.places[..] {
            [place] if self.is_fault => write!(f, " ({place})"),
            [place, ..] if self.is_fault => write!(f, " (first at {place})"),
            _ => Ok(()),
        }
    }
}

/// A file, and a line from 1, or 0 for an unknown one.
#[derive(Clone, Copy)]
pub(super) struct Place<'a>(pub &'a Path, pub u64);

#[derive(Default)]
pub(super) struct Ledger(BTreeMap<String, LeftOut>);

impl Ledger {
    pub fn fault(&mut self, place: Place, reason: impl fmt::Display) {
        self.note(place, reason.to_string(), true);
    }

    pub fn by_rule(&mut self, place: Place, reason: impl fmt::Display) {
        self.note(place, reason.to_string(), false);
    }

    /// Faults first, and the commonest first.
    pub fn finish(self) -> Vec<LeftOut> {
        let mut reasons: Vec<_> = self.0.into_values().collect();
        reasons.sort_by_key(|reason| std::cmp::Reverse((reason.is_fault, reason.count)));
        reasons
    }

    fn note(&mut self, Place(path, line): Place, reason: String, is_fault: bool) {
        let empty = || LeftOut { reason: reason.clone(), is_fault, count: 0, places: Vec::new() };
        let entry = self.0.entry(reason.clone()).or_insert_with(empty);
        entry.count += 1;
        if entry.places.len() < MOST_PLACES {
            let line = if line > 0 { format!(":{line}") } else { String::new() };
            entry.places.push(format!("{}{line}", path.display()));
        }
    }
}
