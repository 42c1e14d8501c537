//! CSV and TSV as people and spreadsheets save them.

use std::borrow::Cow;

use crate::bytes::text;

/// A title, a few notes or a licence may stand above the header.
const MOST_LINES_ABOVE: usize = 100;

/// The line of a table that names its columns.
#[derive(Clone, Debug)]
pub struct Header {
    /// What parts its fields.
    pub separator: u8,
    /// The byte at which the line after it starts.
    pub end: usize,
    /// In lower case, with only letters and digits.
    pub headings: Vec<String>,
}

impl Header {
    /// The first of a file's first lines that, parted by commas, tabs, semicolons or bars, `is_wanted`.
    pub fn find(head: &[u8], is_wanted: impl Fn(&Self) -> bool) -> Option<Self> {
        let mut end = 0;
        for line in head.split_inclusive(|byte| b"\r\n".contains(byte)).take(2 * MOST_LINES_ABOVE) {
            end += line.len();
            // A header of one column holds no separator, and is read with the first.
            let separators =
                b",\t;|".iter().filter(|&separator| *separator == b',' || line.contains(separator));
            let headers = separators.filter_map(|&separator| {
                let row = rows(separator, line).byte_records().next()?.ok()?;
                Some(Self { separator, end, headings: row.iter().map(plain_heading).collect() })
            });
            // Of equals, this takes the first.
            let widest =
                headers.filter(&is_wanted).min_by_key(|header| std::cmp::Reverse(header.headings.len()));
            if widest.is_some() {
                return widest;
            }
        }
        None
    }

    /// The column with the first of these [headings](Self::headings) that the table has.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.headings.iter().position(|heading| heading == name))
    }
}

/// A field in the form of [`Header::headings`].
pub fn plain_heading(field: &[u8]) -> String {
    text(field).chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Reads rows of any width, and takes none for a header.
pub fn rows<R: std::io::Read>(separator: u8, content: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(content)
}

/// Whether text starts a comment with `#`, and is not a spreadsheet's error such as `#N/A` or `#REF!`.
pub fn starts_comment(text: &[u8]) -> bool {
    const ERRORS: [&str; 7] = ["n/a", "ref!", "value!", "div/0!", "name?", "num!", "null!"];
    let is_error = |rest: &[u8], error: &str| {
        rest.get(..error.len()).is_some_and(|start| start.eq_ignore_ascii_case(error.as_bytes()))
    };
    text.strip_prefix(b"#").is_some_and(|rest| !ERRORS.iter().any(|error| is_error(rest, error)))
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
pub fn escape_formula(cell: &str) -> Cow<'_, str> {
    if is_like_formula(cell) { format!("'{cell}").into() } else { cell.into() }
}

/// Undoes [`escape_formula`].
pub fn unescape_formula(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_like_formula(rest)).unwrap_or(cell)
}

/// Text that already looks escaped is escaped again, so that unescaping gives it back.
fn is_like_formula(cell: &str) -> bool {
    let cell = cell.trim_start_matches('\'');
    cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@'])
}
