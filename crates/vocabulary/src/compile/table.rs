//! Reading a user's table of concept, name, type and definition.

use std::io::{BufRead, Cursor, Read};
use std::path::Path;

use csv::{ErrorKind, ReaderBuilder, StringRecord};
use sensemill_core::{Error, IoContext, Result, SemanticType};
use sensemill_disk::bytes::text;
use sensemill_disk::{Workspace, input, interrupt};

use super::MAX_ROW;
use super::facts::{Fact, FactWriter, Facts, List};

/// What each column may be called, without case, blanks or punctuation, best first.
const HEADINGS: [&[&str]; 4] = [
    &["cui", "conceptid", "concept", "id", "identifier", "code"],
    &["name", "conceptname", "term", "label", "synonym", "str", "string"],
    &["type", "types", "semantictype", "semantictypes", "semtype", "tui", "sty", "category"],
    &["definition", "def", "description"],
];

/// The header must start within this many bytes.
const HEAD: u64 = 64 << 10;

/// Read after the file. It is a row of its own unless a quotation was left open.
const END: &str = "\0";

/// Where the rows start and how they are laid out.
struct Layout {
    start: usize,
    separator: u8,
    columns: [Option<usize>; 4],
    width: usize,
}

pub(super) fn read(path: &Path, space: &Workspace) -> Result<Facts> {
    let (mut file, mut head) = (input::open(path)?, Vec::new());
    file.by_ref().take(HEAD).read_to_end(&mut head).cannot("read", path)?;
    let layout = Layout::find(&head).ok_or_else(|| {
        let cause = "not a vocabulary: expected a file from `sensemill index`, a folder of RRF files, or a CSV \
                     or TSV table with the columns concept, name, type and definition";
        Error::input(path, cause)
    })?;
    let skipped = head[..layout.start].lines().count() as u64;
    let rows = Cursor::new(&head[layout.start..]).chain(file).chain(&b"\n"[..]).chain(END.as_bytes());
    let mut rows = csv_reader(layout.separator).from_reader(rows.take(MAX_ROW));
    let (mut out, mut row, mut line) = (FactWriter::new(space)?, StringRecord::new(), 0);
    loop {
        interrupt::check()?;
        rows.get_mut().set_limit(MAX_ROW);
        let read = rows.read_record(&mut row).map_err(csv::Error::into_kind);
        let this_line = skipped + row.position().map_or(0, csv::Position::line);
        match read {
            _ if rows.get_ref().limit() == 0 => {
                let cause = "the row is longer than 1 MiB, or a quotation mark is never closed";
                return Err(Error::at_line(path, this_line, cause));
            }
            Ok(true) if &row[0] == END => return Ok(Facts { runs: out.finish()?, ..Facts::default() }),
            Ok(true) => line = this_line,
            Ok(false) => return Err(Error::at_line(path, line, "a quotation mark is never closed")),
            Err(ErrorKind::Io(cause)) => return Err(cause).cannot("read", path),
            Err(_) => {
                return Err(Error::at_line(
                    path,
                    this_line,
                    "the text is not UTF-8: save the table as UTF-8",
                ));
            }
        }
        let fault = |cause: &str| Error::at_line(path, line, cause);
        let fields =
            layout.columns.map(|column| column.and_then(|at| row.get(at)).unwrap_or_default().trim());
        let [cui, name, types, definition] = fields;
        if fields == [""; 4] || is_header(&fields) {
            continue;
        } else if row.iter().skip(layout.width).any(|field| !field.trim().is_empty()) {
            return Err(fault("more fields than the header has: quote a field that holds the separator"));
        } else if [cui, name, types].iter().any(|field| field.contains('\n')) {
            return Err(fault("a quotation mark is not closed on its line"));
        } else if cui.is_empty() {
            return Err(fault("the row has no concept"));
        } else if fields[1..] == [""; 3] {
            return Err(fault("the row has no name"));
        }
        let mut add = |list, item: &str| match item {
            "" => Ok(()),
            _ => out.push(cui.as_bytes(), Fact { list, item: item.as_bytes(), rank: line }),
        };
        add(List::Names, name)?;
        add(List::Definitions, &definition.replace("\r\n", "\n"))?;
        for name in type_names(types) {
            add(
                List::Types,
                SemanticType::new(name).map_err(|cause| fault(&cause.to_string()))?.abbreviation(),
            )?;
        }
    }
}

fn csv_reader(separator: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder
}

fn plain_heading(field: &str) -> String {
    field.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// Tables that were joined repeat their header.
fn is_header(fields: &[&str; 4]) -> bool {
    (0..2).all(|column| HEADINGS[column].contains(&plain_heading(fields[column]).as_str()))
}

/// A cell's types. Commas part them only in a list of known ones, since names such as
/// "Amino Acid, Peptide, or Protein" hold commas too.
fn type_names(cell: &str) -> impl Iterator<Item = &str> {
    let parts = cell.split([';', '|']).flat_map(|part| {
        let is_list = part.contains(',') && part.split(',').all(is_in_network);
        part.split(move |c| is_list && c == ',')
    });
    parts.map(str::trim).filter(|name| !name.is_empty())
}

fn is_in_network(name: &str) -> bool {
    SemanticType::find(name.trim()).is_some_and(|found| found.tui().is_some())
}

impl Layout {
    /// The first line that is a header, or a first row whose third field is a type of the Semantic Network.
    fn find(head: &[u8]) -> Option<Self> {
        let (mut start, mut is_first) = (0, true);
        for line in head.split_inclusive(|byte| b"\r\n".contains(byte)) {
            for separator in *b"\t,;|" {
                let Some(Ok(row)) = csv_reader(separator).from_reader(line).byte_records().next() else {
                    continue;
                };
                let headings: Vec<_> = row.iter().map(|field| plain_heading(&text(field))).collect();
                let column = |name: &&str| headings.iter().position(|heading| heading == name);
                let columns = HEADINGS.map(|names| names.iter().find_map(column));
                if columns[..3].iter().all(Option::is_some) {
                    return Some(Self { start, separator, columns, width: row.len() });
                }
                if is_first && (3..=4).contains(&row.len()) && type_names(&text(&row[2])).any(is_in_network) {
                    return Some(Self { start, separator, columns: [0, 1, 2, 3].map(Some), width: 4 });
                }
            }
            start += line.len();
            is_first &= line.trim_ascii().is_empty();
        }
        None
    }
}
