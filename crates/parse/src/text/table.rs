//! CSV or TSV with a document in each row.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use csv::ByteRecord;
use sensemill_core::{Identity, Result};
use sensemill_disk::bytes::text;
use sensemill_disk::delimited::{Header, rows};

use super::mapping::{EXPANSION, Mappers, Passages, keep};
use crate::lines::LineNumbers;
use crate::{Batch, Chunk, Reader};

const IDS: [&str; 6] = ["id", "noteid", "docid", "documentid", "document", "rowid"];
const TEXTS: [&str; 5] = ["text", "notetext", "note", "body", "content"];

/// Where a table's fields are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Columns {
    separator: u8,
    header_end: usize,
    width: usize,
    id: Option<usize>,
    pmid: Option<usize>,
    /// The text, or else the title and the abstract.
    passages: [Option<usize>; 2],
}

impl Columns {
    /// Prose may hold a line that reads like a header, so the name must agree, or the header have an id too.
    pub(crate) fn find(head: &[u8], path: &Path) -> Option<Self> {
        let is_named_so = is_named_as_table(path);
        let head = if is_named_so { head } else { first_line_about_text(head)? };
        let is_wanted = |header: &Header| {
            let columns = Self::new(header);
            let has_id = columns.id.or(columns.pmid).is_some();
            // The table that `disambiguate` writes has a column of text too.
            let lists_mentions = header.column(&["start"]).and(header.column(&["end"])).is_some();
            columns.passages != [None, None] && !lists_mentions && (is_named_so || has_id)
        };
        Header::find(head, is_wanted).as_ref().map(Self::new)
    }

    fn new(header: &Header) -> Self {
        let passages = match (header.column(&TEXTS), header.column(&["abstract"])) {
            (Some(text), summary) if summary.is_none() || header.headings[text] == "text" => {
                [Some(text), None]
            }
            (_, summary) => [header.column(&["title"]), summary],
        };
        Self {
            separator: header.separator,
            header_end: header.end,
            width: header.headings.len(),
            id: header.column(&IDS),
            pmid: header.column(&["pmid"]),
            passages,
        }
    }

    fn fault(&self, row: &ByteRecord, written: &[u8]) -> Option<String> {
        let quotes = memchr::memchr_iter(b'"', written).count();
        if quotes % 2 == 1 && written.trim_ascii().contains(&b'\n') {
            return Some("a quotation mark opens a field and none closes it".into());
        }
        let has_more = row.iter().skip(self.width).any(|field| !field.trim_ascii().is_empty());
        let lacks_text = self.passages.iter().flatten().any(|&column| column >= row.len());
        (has_more || lacks_text).then(|| {
let found = row.len();
let width = self.width;
            format!("the row has {found} fields and the header {width}: text that holds the separator needs quotation marks")
        })
    }
}

/// Every note in a folder comes this way, and a reader of CSV takes longer to set up than a note to map.
fn first_line_about_text(head: &[u8]) -> Option<&[u8]> {
    let start = head.len() - head.trim_ascii_start().len();
    let line = &head[..start + memchr::memchr2(b'\r', b'\n', &head[start..])? + 1];
    let lower = text(line).to_ascii_lowercase();
    let names_text = TEXTS.iter().chain(&["title", "abstract"]).any(|heading| lower.contains(heading));
    (names_text && lower.contains([',', '\t', ';', '|'])).then_some(line)
}

pub(crate) fn is_named_as_table(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    name.ends_with(".csv") || name.ends_with(".tsv")
}

pub(crate) struct TableReader {
    pub(crate) mappers: Arc<Mappers>,
    pub(crate) columns: Columns,
    /// Names the rows that have no id.
    pub(crate) name: String,
}

impl Reader for TableReader {
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        let mut reader = rows(self.columns.separator, bytes);
        let mut row = ByteRecord::new();
        let mut last = None;
        while reader.read_byte_record(&mut row).ok()? {
            last = row.position().map(|position| position.byte() as usize);
        }
        // The first chunk holds all of the header.
        last.filter(|&start| start >= self.columns.header_end)
    }

    fn expansion(&self) -> usize {
        EXPANSION
    }

    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()> {
        let skipped = if chunk.is_first { self.columns.header_end } else { 0 };
        let bytes = chunk.bytes().get(skipped..).unwrap_or_default();
        let mut numbers = LineNumbers::new(chunk);
        let mut reader = rows(self.columns.separator, bytes);
        let mut row = ByteRecord::new();
        let mut end = 0;
        self.mappers.with(|mapper| {
            // Reading bytes of any width from memory cannot fail.
            while reader.read_byte_record(&mut row).unwrap_or(false) {
                let written = bytes[end..reader.position().byte() as usize].trim_ascii_start();
                end = reader.position().byte() as usize;
                let line = numbers.at(skipped + end - written.len());
                if row.iter().all(|field| field.trim_ascii().is_empty()) {
                    continue;
                }
                if let Some(cause) = self.columns.fault(&row, written) {
                    batch.reject(line, written.len(), cause);
                    continue;
                }
                let field = |column: Option<usize>| column.and_then(|column| row.get(column)).map(text);
                let label = |column| field(column).map(|id| id.trim().to_owned()).filter(|id| !id.is_empty());
                let pmid = label(self.columns.pmid);
                let id = label(self.columns.id);
                let by_line = format!("{}:{line}", self.name);
                let identity = Identity::of_fields(id.as_deref(), pmid.as_deref(), &by_line);
                let parts = self.columns.passages.map(field);
                let passages = Passages::of(parts.iter().flatten().map(Cow::as_ref));
                keep(batch, mapper, identity, &passages, None)?;
            }
            Ok(())
        })
    }
}
