//! What a model has learnt, as `show` prints it.

use std::fmt;

use sensemill_blend::{ConceptReport, SenseReport, TermReport};
use serde::Serialize;

use crate::table::{Cell, Table, row};

/// The list of terms names only so many senses of each.
const LISTED_SENSES: usize = 3;

/// One answer of `show`. It displays as tables.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Knowledge {
    /// A term's senses.
    Term(TermReport),
    /// A concept's names and profile.
    Concept(ConceptReport),
    /// The most frequent ambiguous terms.
    Commonest {
        /// The commonest first.
        terms: Vec<TermReport>,
    },
}

impl fmt::Display for Knowledge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Term(report) => term(report, f),
            Self::Concept(report) => concept(report).fmt(f),
            Self::Commonest { terms } => commonest(terms).fmt(f),
        }
    }
}

fn term(report: &TermReport, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let title = format!("{}, in {} sampled citations", Cell::from(&*report.term), report.citations);
    let mut senses =
        Table::new("senses", title, "id|name|share|unambiguous|corroborated|indexed|labels|doubt");
    let mut words = Table::new("words", "Words that tell them apart", "sense|words");
    for of in &report.senses {
        senses.rows.push(row![
            &*of.cui,
            &*of.name,
            of.share,
            of.unambiguous,
            of.corroborated,
            of.indexed,
            of.labels,
            of.doubt
        ]);
        words.rows.push(row![name_of(of), of.words.join(", ")]);
    }
    writeln!(f, "{senses}\n{words}")?;
    writeln!(
        f,
        "Unambiguous: citations with an unambiguous name of the sense. Corroborated: those with the term and \
         another of its names.\nIndexed: those with the term that are indexed with this sense alone. Doubt: the \
         chance that the term seldom means it."
    )?;
    if report.defined_otherwise > 0 {
        writeln!(f, "Citations that define it as none of these: {}.", report.defined_otherwise)?;
    }
    if report.labelled_none > 0 {
        writeln!(f, "Labels that say none of these: {}.", report.labelled_none)?;
    }
    Ok(())
}

fn name_of(sense: &SenseReport) -> &str {
    if sense.name.is_empty() { &sense.cui } else { &sense.name }
}

fn concept(report: &ConceptReport) -> Table {
    let rows = vec![
        row!["name", &*report.name],
        row!["names", report.names.join("; ")],
        row!["citations", report.citations.to_string()],
        row!["words", report.words.join(", ")],
        row!["neighbours", report.neighbours.join(", ")],
    ];
    let columns = vec!["id".into(), report.cui.clone()];
    Table { rows, columns, ..Table::new("concept", "Concept", "") }
}

fn commonest(terms: &[TermReport]) -> Table {
    let row = |of: &TermReport| {
        let listed = of.senses.iter().take(LISTED_SENSES);
        let shares: Vec<_> = listed.map(|sense| format!("{:.2} {}", sense.share, name_of(sense))).collect();
        row![&*of.term, of.citations, of.senses.len(), shares.join("; ")]
    };
    let empty =
        Table::new("terms", "The most frequent ambiguous terms", "term|citations|senses|largest shares");
    Table { rows: terms.iter().map(row).collect(), ..empty }
}
