//! MEDLINE text, which PubMed saves as its "PubMed" format: tagged fields, wrapped with an indent.

use std::sync::Arc;

use sensemill_core::Result;

use super::mapping::{EXPANSION, Identity, Mappers, Passages, keep};
use crate::lines::{LineNumbers, last_record, records};
use crate::{Batch, Chunk, Reader};

pub(crate) fn starts_record(line: &[u8]) -> bool {
    line.starts_with(b"PMID-")
}

pub(crate) struct MedlineReader(pub(crate) Arc<Mappers>);

impl Reader for MedlineReader {
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        last_record(bytes, starts_record)
    }

    fn expansion(&self) -> usize {
        EXPANSION
    }

    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()> {
        let mut numbers = LineNumbers::new(chunk);
        self.0.with(|mapper| {
            for place in records(chunk.bytes(), starts_record) {
                match read(&sensemill_disk::bytes::text(&chunk.bytes()[place.clone()])) {
                    Ok((id, passages)) => keep(batch, mapper, Identity::of_citation(id), &passages, None)?,
                    Err(cause) => batch.reject(numbers.at(place.start), cause),
                }
            }
            Ok(())
        })
    }
}

/// The tag and the rest of a line that starts a field.
fn field(line: &str) -> Option<(&str, &str)> {
    let (tag, rest) = line.split_once('-')?;
    let is_tag = tag.len() == 4 && !tag.starts_with(' ') || tag.len() == 3 && tag.ends_with(' ');
    (is_tag && !tag.contains(char::is_lowercase)).then(|| (tag.trim_end(), rest))
}

fn read(record: &str) -> Result<(&str, Passages), &'static str> {
    let (mut id, mut tag, mut titles) = ("", "", 0);
    let [mut title, mut book_title, mut summary] = [const { String::new() }; 3];
    for mut line in record.lines() {
        if let Some(start) = field(line) {
            (tag, line) = start;
            titles += usize::from(tag == "TI");
        }
        let text = match tag {
            "PMID" if id.is_empty() => {
                id = line.trim();
                continue;
            }
            "TI" => &mut title,
            "BTI" => &mut book_title,
            "AB" => &mut summary,
            _ => continue,
        };
        if !text.is_empty() && !line.trim().is_empty() {
            text.push(' ');
        }
        text.push_str(line.trim());
    }
    if id.is_empty() {
        return Err("the PMID line holds no identifier");
    } else if titles > 1 {
        return Err("the citation has two titles, so the next one has lost its PMID line");
    }
    Ok((
        id,
        Passages::of([if title.is_empty() { &book_title } else { &title }, &summary].map(String::as_str)),
    ))
}
