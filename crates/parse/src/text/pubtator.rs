//! PubTator: a title line, an abstract line, and a line for each annotation.

use std::collections::BTreeMap;
use std::sync::Arc;

use sensemill_core::{Result, SemanticType};
use sensemill_mapper::{Candidate, Mention, byte_positions};

use super::mapping::{EXPANSION, Identity, Mappers, Passages, keep};
use crate::lines::{LineNumbers, last_record, records};
use crate::{Batch, Chunk, Reader};

/// One document.
#[derive(Debug)]
pub struct Record<'a> {
    /// Mostly a PMID.
    pub id: &'a str,
    /// The title, a blank and the abstract.
    pub passages: Passages,
    /// One for each annotated span, in the order of the text. Its candidates are the concepts that its
    /// lines name, without `UMLS:`.
    pub mentions: Vec<Mention>,
}

/// The id, letter and text of `id|t|text` or `id|a|text`.
fn passage(line: &[u8]) -> Option<(&[u8], u8, &[u8])> {
    let bar = line.iter().position(|byte| b"|\t\n".contains(byte))?;
    match &line[bar..] {
        [b'|', letter @ (b't' | b'a'), b'|', text @ ..] if bar > 0 => Some((&line[..bar], *letter, text)),
        _ => None,
    }
}

/// Whether a line is the first of a record.
pub fn starts_record(line: &[u8]) -> bool {
    matches!(passage(line), Some((_, b't', _)))
}

/// Relations have a word where annotations have their start.
pub(crate) fn is_annotation(line: &[u8]) -> bool {
    let start = line.split(|&byte| byte == b'\t').nth(1);
    passage(line).is_none() && start.is_some_and(|start| start.first().is_some_and(u8::is_ascii_digit))
}

impl<'a> Record<'a> {
    /// Reads the lines from one title to the next. An error gives the line among those, from 0, and the cause.
    pub fn parse(lines: &'a str) -> Result<Self, (u64, String)> {
        // Only the offsets can tell whether blanks after the title are the corpus's or an editor's.
        Self::read(lines.lines()).or_else(|fault| Self::read(lines.lines().map(str::trim_end)).or(Err(fault)))
    }

    fn read(lines: impl Iterator<Item = &'a str>) -> Result<Self, (u64, String)> {
        let (mut id, mut passages, mut annotations) = ("", Passages::default(), Vec::new());
        for (number, line) in (0..).zip(lines).filter(|(_, line)| !line.trim().is_empty()) {
            let owner = line.split(['|', '\t']).next().unwrap_or_default().trim();
            if passages.starts.is_empty() {
                id = owner;
            }
            match passage(line.as_bytes()) {
                _ if owner != id => {
                    return Err((number, format!("the line does not start with the id {id:.40}")));
                }
                Some((_, _, text)) => passages.start().push_str(&line[line.len() - text.len()..]),
                None if is_annotation(line.as_bytes()) => annotations.push((number, line)),
                None if line.contains('\t') => {}
                None => return Err((number, "an annotation's fields must be parted by tabs".into())),
            }
        }
        let (positions, mut mentions) = (byte_positions(&passages.text), BTreeMap::<_, Mention>::new());
        for (number, line) in annotations {
            let mut mention =
                read_annotation(line, &passages.text, &positions).map_err(|cause| (number, cause))?;
            let known = mentions.entry((mention.place.start, mention.place.end));
            known.and_modify(|known| add_candidates(known, &mut mention)).or_insert(mention);
        }
        Ok(Self { id, passages, mentions: mentions.into_values().collect() })
    }
}

/// Lines for one span give it rival concepts, or more types for one concept.
fn add_candidates(known: &mut Mention, more: &mut Mention) {
    for candidate in more.candidates.drain(..) {
        match known.candidates.last_mut().filter(|last| last.cui == candidate.cui) {
            Some(last) => last.types.extend(candidate.types),
            None => known.candidates.push(candidate),
        }
    }
}

/// `id TAB start TAB end TAB text TAB types TAB concepts`.
fn read_annotation(
    line: &str,
    text: &str,
    positions: impl Fn(std::ops::Range<usize>) -> Option<std::ops::Range<usize>>,
) -> Result<Mention, String> {
    let mut fields = line.split('\t').map(str::trim).skip(1);
    let [start, end, written, types, concepts] = std::array::from_fn(|_| fields.next().unwrap_or_default());
    let fault = |cause: &str| format!("the annotation at {start:.20}..{end:.20} {cause}");
    let place = start.parse().ok().zip(end.parse().ok()).and_then(|(start, end)| positions(start..end));
    let mut mention =
        Mention { place: place.ok_or_else(|| fault("is not within the text"))?, candidates: vec![] };
    if let Some(cause) = mention.fault(text) {
        return Err(fault(cause));
    }
    let found = &text[mention.place.clone()];
    if !reads_alike(found, written) {
        return Err(fault(&format!("is {written:.60} but the text there is {found:.60}")));
    }
    mention.candidates = candidates(types, concepts)?;
    Ok(mention)
}

/// Corpora respell quotation marks and Greek letters in one place and not the other.
pub(super) fn reads_alike(one: &str, other: &str) -> bool {
    one.bytes().filter(u8::is_ascii_alphanumeric).eq(other.bytes().filter(u8::is_ascii_alphanumeric))
}

/// From an annotation's two fields, here or in BioC.
pub(super) fn candidates(types: &str, concepts: &str) -> Result<Vec<Candidate>, String> {
    let mut candidates = Vec::new();
    // A variant's identifier has bars and semicolons of its own.
    let is_variant = ["Mutation", "SNP", "Variant"].iter().any(|kind| types.contains(kind));
    let types = SemanticType::find(types).map_or_else(
        || types.split(',').map(str::trim).filter(|name| !name.is_empty()).map(SemanticType::new).collect(),
        |whole| Ok(vec![whole]),
    );
    let types: Vec<_> = types.map_err(|cause| cause.to_string())?;
    for concept in concepts.split(|c| !is_variant && "|;,".contains(c)).map(str::trim) {
        if !["", "-", "-1"].contains(&concept) {
            let cui = concept.strip_prefix("UMLS:").unwrap_or(concept);
            candidates.push(Candidate { types: types.clone(), ..Candidate::new(cui) });
        }
    }
    Ok(candidates)
}

pub(crate) struct PubTatorReader(pub(crate) Arc<Mappers>);

impl Reader for PubTatorReader {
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
                match Record::parse(&sensemill_disk::bytes::text(&chunk.bytes()[place.clone()])) {
                    Ok(Record { id, passages, mentions }) => {
                        let mentions = Some(&mentions[..]).filter(|mentions| !mentions.is_empty());
                        keep(batch, mapper, Identity::of_citation(id), &passages, mentions)?;
                    }
                    Err((line, cause)) => batch.reject(numbers.at(place.start) + line, cause),
                }
            }
            Ok(())
        })
    }
}
