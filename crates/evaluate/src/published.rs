//! Per-term figures from elsewhere, to show beside ours.

use std::collections::BTreeMap;
use std::path::Path;

use sensemill_core::{Error, Result};
use sensemill_disk::input::for_each_line;
use serde::Serialize;

/// One figure for each term of a test set, in alphabetical order.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Column {
    /// Its heading.
    pub name: String,
    /// `None` where a term has no figure.
    pub values: Vec<Option<f64>>,
}

/// A table with a `term` column, and a column of figures from 0 to 1 for each method.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Published {
    /// The columns after `term`.
    pub columns: Vec<Column>,
    /// Its terms that the test set lacks.
    pub unmatched: Vec<String>,
}

impl Published {
    /// Reads CSV or TSV, and puts its rows in the order of `terms`. Lines above the header are passed over.
    pub fn read(path: &Path, terms: &[&str]) -> Result<Self> {
        // Case matters only where it tells two terms apart.
        let loose = |term: &str| term.to_lowercase().replace('_', " ");
        let places: BTreeMap<_, _> = terms.iter().map(|term| loose(term)).zip(0..).collect();
        let mut table = Self::default();
        let mut layout = None;
        for_each_line(path, |number, line| {
            let Some((separator, term_column)) = layout else {
                layout = b"\t,;|".iter().find_map(|&separator| {
                    let headings = fields(line, separator);
                    let at = headings.iter().position(|heading| heading.eq_ignore_ascii_case("term"))?;
                    let column =
                        |name: &String| Column { name: name.clone(), values: vec![None; terms.len()] };
                    table.columns = headings.iter().map(column).collect();
                    (headings.len() > 1).then_some((separator, at))
                });
                return Ok(());
            };
            let row = fields(line, separator);
            let Some(term) = row.get(term_column).filter(|term| !term.is_empty()) else { return Ok(()) };
            let fault = |cause: String| Error::at_line(path, number, cause);
            if row.iter().skip(table.columns.len()).any(|field| !field.is_empty()) {
                return Err(fault("the row has more fields than the header".into()));
            }
            let Some(at) = terms.binary_search(&&**term).ok().or(places.get(&loose(term)).copied()) else {
                table.unmatched.push(term.clone());
                return Ok(());
            };
            let cells = table.columns.iter_mut().zip(&row).enumerate();
            for (_, (column, field)) in
                cells.filter(|(at, (_, field))| *at != term_column && !is_missing(field))
            {
                let value = figure(field)
                    .ok_or_else(|| fault(format!("`{field:.40}` is not a figure from 0 to 1")))?;
                if column.values[at].replace(value).is_some_and(|earlier| earlier != value) {
                    return Err(fault(format!("an earlier row gives `{term:.40}` another figure")));
                }
            }
            Ok(())
        })?;
        let cause = "expected a table with a `term` column, and a column of figures for each method";
        table.columns.remove(layout.ok_or_else(|| Error::input(path, cause))?.1);
        table.columns.retain(|column| !column.name.is_empty());
        Ok(table)
    }
}

fn fields(line: &str, separator: u8) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new();
    let mut reader =
        reader.delimiter(separator).has_headers(false).trim(csv::Trim::All).from_reader(line.as_bytes());
    reader.records().flatten().flat_map(|row| row.iter().map(String::from).collect::<Vec<_>>()).collect()
}

fn is_missing(field: &str) -> bool {
    ["", "-", "–", "NA", "n/a", "NaN"].iter().any(|mark| mark.eq_ignore_ascii_case(field))
}

/// `0.75`, `0,75` or `75%`.
fn figure(field: &str) -> Option<f64> {
    let (number, scale) = field.strip_suffix('%').map_or((field, 1.0), |number| (number.trim(), 100.0));
    Some(number.replace(',', ".").parse::<f64>().ok()? / scale).filter(|value| (0.0..=1.0).contains(value))
}
