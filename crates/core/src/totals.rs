//! How much a set of documents holds.

use std::collections::BTreeMap;

use crate::{Document, SemanticType};

/// Totals over documents, as `inspect` prints them.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
)]
pub struct Totals {
    /// Documents.
    pub citations: u64,
    /// Sentences.
    pub utterances: u64,
    /// Phrases, in input that has them.
    pub phrases: u64,
    /// Mapped spans.
    pub spans: u64,
    /// The spans that serve as training examples.
    pub unambiguous_spans: u64,
    /// Those spans by the abbreviation of each of their types.
    pub unambiguous_by_type: BTreeMap<String, u64>,
}

impl Totals {
    /// Adds `other`.
    pub fn add(&mut self, other: &Self) {
        self.combine(other, u64::saturating_add);
    }

    /// Takes away `other`, which was added before.
    pub fn subtract(&mut self, other: &Self) {
        self.combine(other, u64::saturating_sub);
        self.unambiguous_by_type.retain(|_, count| *count > 0);
    }

    fn combine(&mut self, other: &Self, operation: fn(u64, u64) -> u64) {
        self.citations = operation(self.citations, other.citations);
        self.utterances = operation(self.utterances, other.utterances);
        self.phrases = operation(self.phrases, other.phrases);
        self.spans = operation(self.spans, other.spans);
        self.unambiguous_spans = operation(self.unambiguous_spans, other.unambiguous_spans);
        for (name, &count) in &other.unambiguous_by_type {
            match self.unambiguous_by_type.get_mut(name) {
                Some(total) => *total = operation(*total, count),
                None => _ = self.unambiguous_by_type.insert(name.clone(), operation(0, count)),
            }
        }
    }
}

/// [`Totals`] in the making, cheap to add a document to.
#[derive(Clone, Debug)]
pub struct Tally {
    totals: Totals,
    by_type: Vec<Option<(SemanticType, u64)>>,
}

impl Default for Tally {
    fn default() -> Self {
        Self { totals: Totals::default(), by_type: vec![None; SemanticType::LIMIT] }
    }
}

impl Tally {
    /// Counts one document.
    pub fn add(&mut self, document: &Document) {
        self.totals.citations += 1;
        self.totals.utterances += document.sentences().len() as u64;
        self.totals.phrases += u64::from(document.phrases);
        self.totals.spans += document.spans().len() as u64;
        for span in document.spans() {
            self.totals.unambiguous_spans += u64::from(span.is_unambiguous);
            for &semantic_type in document.certain_types(span) {
                self.by_type[semantic_type.index()].get_or_insert((semantic_type, 0)).1 += 1;
            }
        }
    }

    /// The totals so far.
    pub fn totals(&self) -> Totals {
        let named = self.by_type.iter().flatten().map(|&(of, count)| (of.abbreviation().to_owned(), count));
        Totals { unambiguous_by_type: named.collect(), ..self.totals.clone() }
    }
}
