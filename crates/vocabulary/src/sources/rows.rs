//! What the readers of CSV and TSV share: going through the rows, within limits.

use std::io::{self, BufRead, Read};
use std::path::Path;

use csv::{ErrorKind, ReaderBuilder, StringRecord};
use sensemill_core::{Error, IoContext, Result, SemanticType};
use sensemill_disk::bytes::text;
use sensemill_disk::delimited::{Header, plain_heading};
use sensemill_disk::interrupt;

/// The bytes of one row of any source.
pub(super) const MAX_ROW: u64 = 1 << 20;

/// Read after the file. It is a row of its own unless a quotation was left open.
const END: &str = "\0";

/// Where the rows of a file start, and how they are cut.
pub(super) struct Rows {
    separator: u8,
    has_quotes: bool,
    /// The byte at which they start, and the number of lines before it.
    start: usize,
    lines_above: u64,
}

/// A row, with the place that an error should name.
pub(super) struct Row<'a> {
    pub(super) fields: &'a StringRecord,
    line: u64,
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

    /// Whether a cell is one of these plain headings. Tables that were joined repeat their header.
    pub(super) fn is_heading(&self, column: usize, headings: &[&str]) -> bool {
        let cell = self.get(column);
        !cell.ends_with(|last: char| last.is_ascii_digit())
            && headings.contains(&&*plain_heading(cell.as_bytes()))
    }

    /// Its place among the rows.
    pub(super) fn number(&self) -> u64 {
        self.fields.position().map_or(0, csv::Position::record)
    }

    pub(super) fn fault(&self, cause: &str) -> Error {
        Error::at_line(self.path, self.line, cause)
    }
}

/// A type's stored name, or why there can be no such type.
pub(super) fn type_name(name: &str) -> Result<&'static str, String> {
    SemanticType::new(name).map(SemanticType::abbreviation).map_err(|cause| cause.to_string())
}

impl Rows {
    pub(super) fn from_start(separator: u8, has_quotes: bool) -> Self {
        Self { separator, has_quotes, start: 0, lines_above: 0 }
    }

    /// Those below a header that was found in `head`.
    pub(super) fn below(header: &Header, head: &[u8]) -> Self {
        let lines_above = memchr::memchr_iter(b'\n', &head[..header.end]).count() as u64;
        Self { separator: header.separator, has_quotes: true, start: header.end, lines_above }
    }

    /// For a publisher whose TSV never quotes, so that a quotation mark is text. A spreadsheet that quotes the
    /// cells quotes the header too.
    pub(super) fn unquoted(self, head: &[u8]) -> Self {
        let is_quoted = head[..self.start].trim_ascii_end().ends_with(b"\"");
        Self { has_quotes: self.separator != b'\t' || is_quoted, ..self }
    }

    /// Calls `each` with every row that is not blank. `file` is at its start.
    pub(super) fn for_each(
        &self,
        path: &Path,
        file: &mut dyn BufRead,
        mut each: impl FnMut(Row<'_>) -> Result<()>,
    ) -> Result<()> {
        io::copy(&mut Read::take(&mut *file, self.start as u64), &mut io::sink()).cannot("read", path)?;
        let ended = file.chain(&b"\n"[..]).chain(END.as_bytes());
        let mut rows = ReaderBuilder::new()
            .delimiter(self.separator)
            .quoting(self.has_quotes)
            .has_headers(false)
            .flexible(true)
            .from_reader(ended.take(MAX_ROW));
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
