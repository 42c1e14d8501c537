//! The mentions that are most worth a label: uncertain, frequent, and spread over terms.
//!
//! A term's weight is the number of errors that the model expects to make on it. Its k-th most uncertain mention
//! is worth that weight times the mention's own doubt, over k², since each label teaches less than the last.

use hashbrown::{HashMap, HashSet};
use sensemill_core::{Document, stable_hash};
use sensemill_disambiguate::Answer;

use crate::table::sentence_around;

/// Past this many terms, the lighter half is forgotten.
const MOST_TERMS: usize = 1 << 18;
/// Rows are kept beyond those that are wanted, since a term's weight is known only at the end.
const SPARE_ROWS: usize = 4096;
const MOST_SPARE_BYTES: usize = 16 << 20;

/// What the shortlist needs to know of an answer.
#[derive(Clone, Copy, Debug)]
pub struct Doubt {
    term: u64,
    sentence: u64,
    chance_of_error: f64,
}

impl Doubt {
    /// `None` for an answer that is certain.
    pub fn of(answer: &Answer<'_>, document: &Document) -> Option<Self> {
        let chance_of_error = 1.0 - answer.confidence();
        (chance_of_error > 0.0).then(|| Self {
            term: stable_hash(answer.text.to_lowercase().as_bytes()),
            sentence: stable_hash(document.text()[sentence_around(document, answer.span)].as_bytes()),
            chance_of_error,
        })
    }
}

#[derive(Debug)]
struct Row {
    doubt: Doubt,
    worth: f64,
    bytes: Box<[u8]>,
}

/// The best rows so far. Its memory depends on how many are wanted, and not on how many are offered.
#[derive(Debug)]
pub struct Shortlist {
    wanted: usize,
    weights: HashMap<u64, f64>,
    rows: Vec<Row>,
    new_bytes: usize,
}

impl Shortlist {
    /// For this many rows.
    pub fn new(wanted: usize) -> Self {
        Self { wanted, weights: HashMap::new(), rows: Vec::new(), new_bytes: 0 }
    }

    /// Considers a mention, which would be written as `bytes`.
    pub fn offer(&mut self, doubt: Doubt, bytes: &[u8]) {
        *self.weights.entry(doubt.term).or_default() += doubt.chance_of_error;
        self.rows.push(Row { doubt, worth: 0.0, bytes: bytes.into() });
        self.new_bytes += bytes.len();
        if self.rows.len() >= 2 * (self.wanted + SPARE_ROWS) || self.new_bytes > MOST_SPARE_BYTES {
            self.rank();
            let mut spare_bytes = 0;
            let spare = self.rows.iter().skip(self.wanted).take(SPARE_ROWS).take_while(|row| {
                spare_bytes += row.bytes.len();
                spare_bytes <= MOST_SPARE_BYTES
            });
            let kept = self.wanted + spare.count();
            self.rows.truncate(kept);
            self.new_bytes = 0;
        }
        if self.weights.len() > MOST_TERMS {
            let mut weights: Vec<_> = self.weights.drain().collect();
            weights.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            self.weights.extend(&weights[..MOST_TERMS / 2]);
        }
    }

    /// The rows, most worthwhile first.
    pub fn finish(mut self) -> impl Iterator<Item = Box<[u8]>> {
        self.rank();
        self.rows.into_iter().take(self.wanted).map(|row| row.bytes)
    }

    fn rank(&mut self) {
        self.rows.sort_by(|a, b| {
            a.doubt.term.cmp(&b.doubt.term).then(b.doubt.chance_of_error.total_cmp(&a.doubt.chance_of_error))
        });
        // A sentence that recurs needs one label for a term.
        let mut seen = HashSet::new();
        self.rows.retain(|row| seen.insert((row.doubt.term, row.doubt.sentence)));
        for of_term in self.rows.chunk_by_mut(|a, b| a.doubt.term == b.doubt.term) {
            for (rank, row) in (1u32..).zip(of_term) {
                let weight = self.weights.get(&row.doubt.term).unwrap_or(&row.doubt.chance_of_error);
                row.worth = weight * row.doubt.chance_of_error / f64::from(rank).powi(2);
            }
        }
        self.rows.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frequent_and_uncertain_terms_lead_and_none_takes_every_place() {
        let mut shortlist = Shortlist::new(4);
        let mut offer = |term, sentence, chance_of_error| {
            shortlist.offer(Doubt { term, sentence, chance_of_error }, format!("{term}").as_bytes());
            assert!(shortlist.rows.len() <= 2 * (4 + SPARE_ROWS) && shortlist.weights.len() <= MOST_TERMS);
        };
        for number in 0..300_000 {
            offer(10 + number, number, 0.5);
            match number % 100 {
                0..5 => offer(1, number, 0.4),
                5 => offer(2, number, 0.4),
                6..20 => offer(3, number, 0.001),
                20..22 => offer(4, 0, 0.4),
                _ => {}
            }
        }
        assert_eq!(shortlist.finish().flatten().collect::<Vec<_>>(), b"1412");
    }
}
