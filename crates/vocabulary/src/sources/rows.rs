//! What the readers of CSV and TSV share: finding the header, and going through the rows.

use std::io::{self, BufRead, Read};
use std::path::Path;

use csv::{ErrorKind, ReaderBuilder, StringRecord};
use sensemill_core::{Error, IoContext, Result, SemanticType};
use sensemill_disk::bytes::text;
use sensemill_disk::interrupt;

/// The bytes of one row of any source.
pub(super) const MAX_ROW: u64 = 1 << 20;

/// Read after the file. It is a row of its own unless a quotation was left open.
const END: &str = "\0";

/// A line near the start of a file, cut at one separator.
#[derive(Default)]
pub(super) struct Header {
    pub(super) fields: Vec<String>,
    pub(super) separator: u8,
    /// Whether only blank lines are above it.
    pub(super) is_first: bool,
    /// Its first byte in the file, and the number of lines before that.
    start: u64,
    lines_above: u64,
}

/// A row, with the place that an error should name.
pub(super) struct Row<'a> {
    pub(super) fields: &'a StringRecord,
    pub(super) line: u64,
    path: &'a Path,
}

impl Row<'_> {
    /// Nothing, for a column that the table or the row lacks.
    pub(super) fn get(&self, column: impl Into<Option<usize>>) -> &str {
        column.into().and_then(|column| self.fields.get(column)).unwrap_or_default().trim()
    }

    /// The items of a cell that has bars between them.
    pub(super) fn list(&self, column: impl Into<Option<usize>>) -> impl Iterator<Item = &str> {
        self.get(column).split('|').map(str::trim).filter(|item| !item.is_empty())
    }

    pub(super) fn fault(&self, cause: &str) -> Error {
        Error::at_line(self.path, self.line, cause)
    }
}

/// A type's stored name, or why there can be no such type.
pub(super) fn type_name(name: &str) -> Result<&'static str, String> {
    SemanticType::new(name).map(SemanticType::abbreviation).map_err(|cause| cause.to_string())
}

/// A heading without case, blanks or punctuation.
pub(super) fn plain_heading(field: &str) -> String {
    field.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

fn csv_reader(separator: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder
}

impl Header {
    /// Stands for the header of a TSV file whose columns are fixed.
    pub(super) fn of_fixed_columns() -> Self {
        Self { separator: b'\t', ..Self::default() }
    }

    /// Each line of `head` with each separator that it holds.
    pub(super) fn candidates(head: &[u8]) -> impl Iterator<Item = Self> {
        let mut start = 0;
        let mut lines_above = 0;
        let mut is_first = true;
        head.split_inclusive(|byte| b"\r\n".contains(byte)).flat_map(move |line| {
            let place = (is_first, start, lines_above);
            start += line.len() as u64;
            lines_above += u64::from(line.ends_with(b"\n"));
            is_first &= line.trim_ascii().is_empty();
            b"\t,;|".iter().filter(|separator| line.contains(separator)).filter_map(move |&separator| {
                let row = csv_reader(separator).from_reader(line).into_byte_records().next()?.ok()?;
                let fields = row.iter().map(|field| text(field).into_owned()).collect();
                let (is_first, start, lines_above) = place;
                Some(Self { fields, separator, is_first, start, lines_above })
            })
        })
    }

    /// The column with the first of these [plain](plain_heading) headings that there is.
    pub(super) fn column(&self, headings: &[&str]) -> Option<usize> {
        headings
            .iter()
            .find_map(|&wanted| self.fields.iter().position(|field| plain_heading(field) == wanted))
    }

    /// Calls `each` with every row that is not blank, from this line on. `file` is at its start.
    pub(super) fn for_each_row(
        &self,
        path: &Path,
        file: &mut dyn BufRead,
        has_quotes: bool,
        mut each: impl FnMut(Row<'_>) -> Result<()>,
    ) -> Result<()> {
        io::copy(&mut Read::take(&mut *file, self.start), &mut io::sink()).cannot("read", path)?;
        let ended = file.chain(&b"\n"[..]).chain(END.as_bytes());
        let mut rows = csv_reader(self.separator).quoting(has_quotes).from_reader(ended.take(MAX_ROW));
        let mut fields = StringRecord::new();
        let mut previous_line = 0;
        loop {
            interrupt::check()?;
            rows.get_mut().set_limit(MAX_ROW);
            let read = rows.read_record(&mut fields).map_err(csv::Error::into_kind);
            let line = self.lines_above + fields.position().map_or(0, csv::Position::line);
            let row = Row { fields: &fields, line, path };
            match read {
                _ if rows.get_ref().limit() == 0 => {
                    return Err(
                        row.fault("the row is longer than 1 MiB, or a quotation mark is never closed")
                    );
                }
                Ok(true) if &fields[0] == END => return Ok(()),
                Ok(true) if fields.iter().all(|field| field.trim().is_empty()) => {}
                Ok(true) => each(row)?,
                Ok(false) => {
                    return Err(Error::at_line(path, previous_line, "a quotation mark is never closed"));
                }
                Err(ErrorKind::Io(cause)) => return Err(cause).cannot("read", path),
                Err(_) => return Err(row.fault("the text is not UTF-8: save the table as UTF-8")),
            }
            previous_line = line;
        }
    }
}

/// Calls `each` with the number and text of every line, trimmed.
pub(super) fn for_each_line(
    path: &Path,
    file: &mut dyn BufRead,
    mut each: impl FnMut(u64, &str) -> Result<()>,
) -> Result<()> {
    let mut line = Vec::new();
    for number in 1.. {
        interrupt::check()?;
        line.clear();
        match Read::take(&mut *file, MAX_ROW).read_until(b'\n', &mut line).cannot("read", path)? as u64 {
            0 => break,
            MAX_ROW => return Err(Error::at_line(path, number, "the row is longer than 1 MiB")),
            _ => each(number, &text(line.trim_ascii()))?,
        }
    }
    Ok(())
}
