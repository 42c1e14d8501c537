//! Indexing as a table of PMID and concept, such as NCBI's gene2pubmed.

use csv::ByteRecord;
use sensemill_core::{Identity, Pmid, Result};
use sensemill_disk::bytes::text;
use sensemill_disk::delimited::{Header, rows, starts_comment};
use sensemill_vocabulary::ids::{MESH, NCBI_GENE};

use crate::lines::LineNumbers;
use crate::{Batch, Chunk, Reader};

const PMID_HEADINGS: [&str; 3] = ["pmid", "pmids", "pubmedid"];
/// Each heading of a column of concepts, and the prefix that its bare ids lack.
const CONCEPT_HEADINGS: [(&str, &str); 7] = [
    ("concept", ""),
    ("conceptid", ""),
    ("cui", ""),
    ("geneid", NCBI_GENE),
    ("mesh", MESH),
    ("meshid", MESH),
    ("id", ""),
];
const MAX_ID_BYTES: usize = 200;

/// Where a table has its PMIDs and concepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    separator: u8,
    pmid: usize,
    concept: usize,
    prefix: &'static str,
    header_end: usize,
}

impl Layout {
    /// Goes by the header. A table of two columns, PMID and then concept, needs none.
    pub(crate) fn of(head: &[u8]) -> Option<Self> {
        let by_header = Header::find(head, |header| Self::of_header(header).is_some());
        by_header
            .as_ref()
            .and_then(Self::of_header)
            .or_else(|| b",\t;|".iter().find_map(|&separator| Self::of_pairs(head, separator)))
    }

    fn of_header(header: &Header) -> Option<Self> {
        let pmid = header.column(&PMID_HEADINGS)?;
        let (concept, prefix) =
            CONCEPT_HEADINGS.iter().find_map(|&(name, prefix)| Some((header.column(&[name])?, prefix)))?;
        Some(Self { separator: header.separator, pmid, concept, prefix, header_end: header.end })
    }

    /// Two numbers could be a PMID and a gene in either order.
    fn of_pairs(head: &[u8], separator: u8) -> Option<Self> {
        let first = rows(separator, head).into_byte_records().flatten().find(|row| !is_comment(row))?;
        let is_number = |column: usize| Pmid::parse_as_written(&text(&first[column])).is_some();
        let is_pair = first.len() == 2 && is_number(0) && !is_number(1);
        is_pair.then_some(Self { separator, pmid: 0, concept: 1, prefix: "", header_end: 0 })
    }
}

fn is_comment(row: &ByteRecord) -> bool {
    let written = row.as_slice().trim_ascii();
    written.is_empty() || starts_comment(written)
}

impl Reader for Layout {
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        memchr::memrchr(b'\n', bytes).map(|newline| newline + 1)
    }

    /// A row of a few bytes becomes a document.
    fn expansion(&self) -> usize {
        40
    }

    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()> {
        let skipped = if chunk.is_first { self.header_end } else { 0 };
        let mut reader = rows(self.separator, chunk.bytes().get(skipped..).unwrap_or_default());
        let mut numbers = LineNumbers::new(chunk);
        let mut row = ByteRecord::new();
        let mut id = String::new();
        // Reading bytes of any width from memory cannot fail.
        while reader.read_byte_record(&mut row).unwrap_or(false) {
            if is_comment(&row) {
                continue;
            }
            let [pmid, concept] =
                [self.pmid, self.concept].map(|at| text(row.get(at).unwrap_or_default().trim_ascii()));
            let mut line = || numbers.at(skipped + reader.position().byte() as usize - 1);
            if Pmid::parse_as_written(&pmid).is_none() {
                batch.reject(line(), row.as_slice().len(), format_args!("`{pmid:.40}` is not a PMID"));
            } else if concept.is_empty() || concept.len() > MAX_ID_BYTES || concept.contains(['\t', '\n']) {
                batch.reject(line(), row.as_slice().len(), "the row does not name one concept");
            } else {
                id.clear();
                id.extend([if concept.contains(':') { "" } else { self.prefix }, &concept]);
                // As citations, the rows of one PMID would replace each other.
                let document = batch.start();
                document.identify(Identity::PartOfFile { id: &pmid, text: 0 });
                document.push_indexing(&id);
                batch.keep();
            }
        }
        Ok(())
    }
}
