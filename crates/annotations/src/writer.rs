//! What every format does with one document.

use std::io;

use sensemill_disambiguate::{Answer, Candidate};

/// What stands for the concept of a mention with no choice, as in PubTator's own files.
pub(crate) const NO_CONCEPT: &str = "-";

/// Writes one document.
pub trait Writer {
    /// Appends the next answer. They must come in the order of the document's spans.
    fn push(&mut self, answer: &Answer<'_>, out: &mut Vec<u8>) -> io::Result<()>;

    /// Appends what follows the last answer.
    fn finish(&mut self, _out: &mut Vec<u8>) -> io::Result<()> {
        Ok(())
    }
}

/// A JSON line for each answer.
pub(crate) struct JsonLines;

impl Writer for JsonLines {
    fn push(&mut self, answer: &Answer<'_>, out: &mut Vec<u8>) -> io::Result<()> {
        serde_json::to_writer(&mut *out, answer)?;
        out.push(b'\n');
        Ok(())
    }
}

/// An item of a JSON list for each answer.
pub(crate) struct JsonItems;

impl Writer for JsonItems {
    fn push(&mut self, answer: &Answer<'_>, out: &mut Vec<u8>) -> io::Result<()> {
        out.push(b',');
        Ok(serde_json::to_writer(out, answer)?)
    }
}

/// A candidate's semantic types, with commas between them.
pub(crate) fn types_of(candidate: &Candidate<'_>) -> String {
    candidate.types.iter().map(|one| one.abbreviation()).collect::<Vec<_>>().join(",")
}

/// The type of an annotation, which other tools expect never to be empty.
pub(crate) fn annotation_type(answer: &Answer<'_>) -> String {
    answer.chosen().map(types_of).filter(|types| !types.is_empty()).unwrap_or_else(|| "Mention".into())
}

/// A probability to four places. Whole numbers are many times as fast to format.
pub(crate) fn rounded(probability: f64) -> String {
    let parts = (probability * 1e4).round() as u32;
    format!("{}.{:04}", parts / 10_000, parts % 10_000)
}
