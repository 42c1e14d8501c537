//! The tables of an evaluation from raw text.

use sensemill_evaluate::{LinkError, LinkErrorKind, Linking, Matches};

use crate::table::{Shown, Table, row};

pub(crate) fn tables(linking: &Linking) -> [Table; 2] {
    let figures = |(matched, of): (&str, Matches)| {
        row![matched, of.annotations, of.predictions, of.right, of.precision, of.recall, of.f1]
    };
    let error = |of: &LinkError| {
        let kind = match of.kind {
            LinkErrorKind::Spurious => "spurious",
            LinkErrorKind::WrongConcept => "wrong concept",
            LinkErrorKind::NoChoice => "no choice",
            LinkErrorKind::Missed => "missed",
        };
        row![of.count, kind, &*of.text, &*of.cui, &*of.name]
    };
    let title = format!("From raw text: {}", linking.method);
    let figures = Table {
        note: "Spans must be exact. A mention for which nothing is chosen is no prediction.",
        rows: [("span and concept", linking.concepts), ("span", linking.spans)].map(figures).into(),
        ..Table::new("linking", title, "match|annotations|predictions|right|precision|recall|F1")
    };
    let errors = Table {
        note: "The concept is the one that was predicted, or else the one that was annotated.",
        rows: linking.errors.iter().map(error).collect(),
        shown: Shown::OnPage,
        ..Table::new("linking-errors", "Commonest errors", "count|kind|text|concept|name")
    };
    [figures, errors]
}

pub(crate) fn fact(linking: &Linking) -> String {
    let types: Vec<_> = linking.annotation_types.iter().map(|one| one.name()).collect();
    format!("Documents: {}. Annotation types: {}.", linking.documents, types.join(", "))
}
