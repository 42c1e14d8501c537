//! MEDLINE text, which PubMed saves as its "PubMed" format: tagged fields, wrapped with an indent.

use std::sync::Arc;

use sensemill_core::{Identity, Result};

use super::headings;
use super::mapping::{EXPANSION, Mappers, Passages, keep};
use crate::lines::{LineNumbers, last_record, records, report_lines_above};
use crate::{Batch, Chunk, Reader};

pub(crate) fn starts_record(line: &[u8]) -> bool {
    line.starts_with(b"PMID-")
}

/// Whether these lines, from a `PMID-` line on, are a record and not prose that cites one.
pub(crate) fn recognises<'a>(lines: impl Iterator<Item = &'a [u8]>) -> bool {
    let mut later = lines.filter(|line| !starts_record(line)).map(sensemill_disk::bytes::text);
    later.next().is_some_and(|line| field(&line).is_some())
}

pub(crate) struct MedlineReader {
    pub(crate) mappers: Arc<Mappers>,
    /// Whether only the indexing is wanted.
    pub(crate) skips_text: bool,
}

impl Reader for MedlineReader {
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        last_record(bytes, starts_record)
    }

    fn expansion(&self) -> usize {
        EXPANSION
    }

    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()> {
        let mut numbers = LineNumbers::new(chunk);
        report_lines_above(chunk, starts_record, batch);
        self.mappers.with(|mapper| {
            for place in records(chunk.bytes(), starts_record) {
                let record = sensemill_disk::bytes::text(&chunk.bytes()[place.clone()]);
                match read(&record) {
                    Ok(Citation { id, passages, headings }) => {
                        let passages = if self.skips_text { Passages::default() } else { passages };
                        let document = keep(batch, mapper, Identity::of_citation(id), &passages, None)?;
                        for name in headings {
                            headings::push_by_name(&name, self.mappers.vocabulary.as_ref(), document)?;
                        }
                    }
                    Err(cause) => batch.reject(numbers.at(place.start), place.len(), cause),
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

struct Citation<'a> {
    id: &'a str,
    passages: Passages,
    /// MEDLINE text gives names, and no ids.
    headings: Vec<String>,
}

/// The fields that matter, unwrapped.
fn fields(record: &str) -> Vec<(&str, String)> {
    let mut fields = Vec::new();
    let mut is_wanted = false;
    for mut line in record.lines() {
        if let Some((tag, rest)) = field(line) {
            is_wanted = ["TI", "BTI", "TT", "AB", "MH", "RN", "NM"].contains(&tag);
            fields.extend(is_wanted.then_some((tag, String::new())));
            line = rest;
        }
        if let Some((_, text)) = fields.last_mut().filter(|_| is_wanted && !line.trim().is_empty()) {
            text.extend([if text.is_empty() { "" } else { " " }, line.trim()]);
        }
    }
    fields
}

fn read(record: &str) -> Result<Citation<'_>, &'static str> {
    let id = record.lines().next().and_then(field).map_or("", |(_, id)| id.trim());
    let fields = fields(record);
    let all = |wanted| fields.iter().filter(move |(tag, _)| *tag == wanted).map(|(_, text)| text.as_str());
    if id.is_empty() {
        return Err("the PMID line holds no identifier");
    } else if all("TI").count() > 1 {
        return Err("the citation has two titles, so the next one has lost its PMID line");
    } else if ["TI", "BTI", "TT", "AB"].into_iter().flat_map(all).next().is_none() {
        return Err("the citation has no title or abstract");
    }
    let title = all("TI").chain(all("BTI")).find(|title| !title.is_empty()).unwrap_or_default();
    let summary = all("AB").collect::<Vec<_>>().join(" ");
    // `*Common Cold/drug therapy`, and `0 (Antiviral Agents)`.
    let descriptors = all("MH").filter_map(|heading| heading.trim_start_matches('*').split('/').next());
    let substances = all("RN").filter_map(|number| number.split_once('(')?.1.strip_suffix(')'));
    let headings = descriptors.chain(substances).chain(all("NM")).map(String::from).collect();
    Ok(Citation { id, passages: Passages::of([title, &summary]), headings })
}
