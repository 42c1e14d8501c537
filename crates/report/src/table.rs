//! A table, and its three forms: aligned text, CSV and HTML.

use std::fmt;

use maud::{Markup, html};
use sensemill_disk::delimited::escape_formula;

/// One value.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Not defined here.
    Empty,
    /// Words, perhaps a user's.
    Text(String),
    /// A whole number.
    Count(u64),
    /// A measure. It is rounded everywhere but in CSV.
    Number(f64),
    /// The best measure of its row.
    Best(f64),
}

impl Cell {
    fn number(&self) -> Option<f64> {
        match *self {
            Self::Count(count) => Some(count as f64),
            Self::Number(number) | Self::Best(number) => Some(number),
            Self::Empty | Self::Text(_) => None,
        }
    }

    fn csv(&self) -> String {
        match self {
            Self::Text(text) => escape_formula(text).into(),
            other => other.number().map(|number| number.to_string()).unwrap_or_default(),
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Empty => f.write_str("-"),
            Self::Text(ref text) => f.write_str(&text.replace(char::is_control, " ")),
            Self::Count(count) => count.fmt(f),
            Self::Number(number) | Self::Best(number) if number != 0.0 && number.abs() < 0.0005 => {
                write!(f, "{number:.0e}")
            }
            Self::Number(number) | Self::Best(number) => write!(f, "{number:.3}"),
        }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<u64> for Cell {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Empty }
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// A row of cells, from values of any kinds.
macro_rules! row {
    ($($value:expr),* $(,)?) => { vec![$($crate::table::Cell::from($value)),*] };
}
pub(crate) use row;

/// Where a table is shown, besides its CSV file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shown {
    /// In the terminal and on the page.
    #[default]
    Everywhere,
    /// On the page.
    OnPage,
    /// Nowhere else.
    InCsv,
}

/// Rows under headings.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// Names its CSV file, and its element on the page.
    pub id: &'static str,
    /// Its heading.
    pub title: String,
    /// How to read it.
    pub note: &'static str,
    /// The headings of its columns.
    pub columns: Vec<String>,
    /// What may be sorted.
    pub rows: Vec<Vec<Cell>>,
    /// Totals, which stay at the bottom.
    pub footer: Vec<Vec<Cell>>,
    /// Where it appears.
    pub shown: Shown,
}

impl Table {
    /// A page with more would be slow to open. The CSV file has them all.
    const MOST_ROWS_ON_PAGE: usize = 5000;

    /// An empty table. `columns` are separated by `|`.
    pub fn new(id: &'static str, title: impl Into<String>, columns: &str) -> Self {
        Self {
            id,
            title: title.into(),
            columns: columns.split('|').map(String::from).collect(),
            ..Self::default()
        }
    }

    fn all_rows(&self) -> impl Iterator<Item = &Vec<Cell>> + Clone {
        self.rows.iter().chain(&self.footer)
    }

    fn is_text(&self, column: usize) -> bool {
        self.all_rows().any(|row| matches!(row.get(column), Some(Cell::Text(_))))
    }

    /// With a header row.
    pub fn csv(&self) -> csv::Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(self.columns.iter().map(|column| Cell::from(&column[..]).csv()))?;
        self.all_rows().try_for_each(|row| writer.write_record(row.iter().map(Cell::csv)))?;
        writer.into_inner().map_err(|error| error.into_error().into())
    }

    pub(crate) fn html(&self) -> Markup {
        let is_text: Vec<_> = (0..self.columns.len()).map(|column| self.is_text(column)).collect();
        let row = |cells: &Vec<Cell>| {
            html! { tr { @for (cell, &is_text) in cells.iter().zip(&is_text) {
                td .text[is_text] .best[matches!(cell, Cell::Best(_))] data-value=[cell.number()] { (cell) }
            } } }
        };
        html! {
            section #(self.id) {
                h2 { (self.title) }
                @if !self.note.is_empty() { p .note { (self.note) } }
                @if self.rows.len() > Self::MOST_ROWS_ON_PAGE {
                    p .note { "The first " (Self::MOST_ROWS_ON_PAGE) " rows. All are in " (self.id) ".csv." }
                }
                div .scroll { table {
                    thead { tr { @for (column, &is_text) in self.columns.iter().zip(&is_text) {
                        th .text[is_text] scope="col" { button type="button" { (column) } }
                    } } }
                    tbody { @for cells in self.rows.iter().take(Self::MOST_ROWS_ON_PAGE) { (row(cells)) } }
                    tfoot { @for cells in &self.footer { (row(cells)) } }
                } }
            }
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = self.columns.iter().map(|column| Cell::from(&column[..])).collect();
        let rows = std::iter::once(&header).chain(self.all_rows());
        let rows: Vec<Vec<_>> = rows.map(|row| row.iter().map(Cell::to_string).collect()).collect();
        let width =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(200);
        let layout: Vec<_> =
            (0..self.columns.len()).map(|column| (width(column), self.is_text(column))).collect();
        writeln!(f, "{}", self.title)?;
        for row in &rows {
            let pad = |(cell, &(width, is_text)): (&String, _)| match is_text {
                true => format!("  {cell:<width$}"),
                false => format!("  {cell:>width$}"),
            };
            writeln!(f, "{}", row.iter().zip(&layout).map(pad).collect::<String>().trim_end())?;
        }
        Ok(())
    }
}
