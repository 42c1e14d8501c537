//! BioC's JSON. Tools wrap the documents in a collection, in a list of collections, under a key of their own or
//! not at all, so a document is any object that has `passages`.

use std::ops::Range;
use std::sync::Arc;

use memchr::{memchr2, memmem};
use sensemill_core::{Error, Result};
use sensemill_disk::bytes::text;

use super::record::Part;
use crate::lines::LineNumbers;
use crate::text::mapping::{EXPANSION, Mappers};
use crate::{Batch, Chunk, Reader};

const PASSAGES: &[u8] = b"\"passages\"";

pub(crate) fn recognises(head: &[u8]) -> bool {
    let has = |key: &[u8]| memmem::find(head, key).is_some();
    let is_json = matches!(head.trim_ascii_start(), [b'{' | b'[', ..]);
    is_json && (has(PASSAGES) && has(b"\"offset\"") || has(b"\"documents\"") && has(b"\"infons\""))
}

/// What a pass over bytes that start between two documents finds.
struct Outline {
    documents: Vec<Range<usize>>,
    /// Whether the bytes stop within an object or a string that they start.
    is_open: bool,
}

impl Outline {
    fn of(bytes: &[u8]) -> Self {
        let mut documents = Vec::new();
        let mut depth = 0usize;
        // Where each of the outermost objects started. A document lies no deeper.
        let mut starts = [0; 4];
        let mut document_depth = None;
        let mut at = 0;
        while let Some(next) = memchr::memchr3(b'{', b'}', b'"', &bytes[at..]).map(|next| at + next) {
            at = next + 1;
            match bytes[next] {
                b'{' => {
                    depth += 1;
                    if let Some(start) = starts.get_mut(depth) {
                        *start = next;
                    }
                }
                b'}' => {
                    if document_depth.take_if(|document| *document == depth).is_some() {
                        documents.push(starts[depth]..at);
                    }
                    depth = depth.saturating_sub(1);
                }
                _ => {
                    let Some(end) = end_of_string(bytes, at) else {
                        return Self { documents, is_open: true };
                    };
                    at = end;
                    let is_passages =
                        &bytes[next..at] == PASSAGES && bytes[at..].trim_ascii_start().starts_with(b":");
                    if is_passages && (1..starts.len()).contains(&depth) {
                        document_depth.get_or_insert(depth);
                    }
                }
            }
        }
        Self { documents, is_open: depth > 0 }
    }
}

fn end_of_string(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

pub(crate) struct BiocJsonReader(pub(crate) Arc<Mappers>);

impl Reader for BiocJsonReader {
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        Outline::of(bytes).documents.last().map(|document| document.end)
    }

    fn expansion(&self) -> usize {
        EXPANSION
    }

    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()> {
        let bytes = chunk.bytes();
        let mut numbers = LineNumbers::new(chunk);
        let outline = Outline::of(bytes);
        if chunk.is_last && (outline.is_open || bytes.trim_ascii_end().ends_with(b",")) {
            let line = numbers.at(bytes.trim_ascii_end().len());
            return Err(Error::at_line(chunk.path(), line, "the file is truncated: it ends within its JSON"));
        }
        self.0.with(|mapper| {
            for place in outline.documents {
                let line = numbers.at(place.start);
                match serde_json::from_str::<Part>(&text(&bytes[place.clone()])) {
                    Ok(document) => document.keep(line, batch, mapper)?,
                    Err(cause) => batch.reject(
                        line,
                        place.len(),
                        format_args!("{:.200} of the document", cause.to_string()),
                    ),
                }
            }
            Ok(())
        })
    }
}
