//! The HTML page. It loads nothing, and every value in it is escaped.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use sensemill_evaluate::{Mistake, Side};

use crate::figures;
use crate::table::{Shown, Table};
use crate::tested::Tested;

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

pub(crate) struct Page<'a> {
    pub(crate) title: &'a str,
    pub(crate) facts: Vec<String>,
    pub(crate) warnings: Vec<String>,
    pub(crate) tested: Option<&'a Tested>,
    pub(crate) tables: &'a [Table],
}

pub(crate) fn html(report: &Page<'_>) -> Markup {
    let mut tables = report.tables.iter().filter(|table| table.shown != Shown::InCsv).map(Table::html);
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (report.title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (report.title) }
                @for fact in &report.facts { p .facts { (fact) } }
                @for warning in &report.warnings { p .warning { "Warning: " (warning) } }
                @if let Some(summary) = tables.next() { (summary) }
                @if let Some(tested) = report.tested { (figures::figures(tested)) }
                @for table in tables { (table) }
                @if let Some(tested) = report.tested.filter(|tested| !tested.worst_errors.is_empty()) {
                    section #worst-errors {
                        h2 { "Worst errors: " (tested.method) }
                        p .note { "The wrong answers with the highest probability, at most three for a term." }
                        @for (at, error) in tested.worst_errors.iter().enumerate() { (mistake(error, at < 3)) }
                    }
                }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    }
}

fn mistake(
    Mistake { term, document, context: [before, mention, after], chosen, right, notes }: &Mistake,
    is_open: bool,
) -> Markup {
    let name = |side: &Side| if side.name.is_empty() { side.cui.clone() } else { side.name.clone() };
    html! { details open[is_open] {
        summary { b { (term) } " in " (document) ": chose " i { (name(chosen)) } ", not " i { (name(right)) } }
        blockquote { (before) mark { (mention) } (after) }
        div .sides { @for (role, side) in [("Chosen", chosen), ("Right", right)] { div {
            b { (role) } (format!(": {} {}, probability {:.3}", side.cui, side.name, side.probability))
            ul { @for (feature, weight) in &side.evidence { li { (feature) (format!(": {weight:.3}")) } } }
        } } }
        @for note in notes { p .note { (note) } }
    } }
}
