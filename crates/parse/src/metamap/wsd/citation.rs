//! The text around the utterance. It comes without mappings, so it gives sentences of words and no spans.

use sensemill_core::{Document, Result, words};
use sensemill_mapper::Mapper;

use super::expansion::{Expanded, ShortForms};
use crate::metamap::tree::ShortForm;

/// The fields of a MEDLINE record that MetaMap reads as text, and a model was trained on.
const TEXT_FIELDS: [&str; 3] = ["TI", "AB", "TX"];
/// A field starts with its name in four columns, a hyphen and a blank.
const TAG_BYTES: usize = 6;

/// MetaMap's input record, read from front to back.
pub(super) struct Citation<'a> {
    text: String,
    short_forms: ShortForms<'a>,
    expanded: Expanded,
    /// How far it has been read, in bytes and in the characters that MetaMap's positions count.
    passed: (usize, u64),
}

/// An utterance in its citation.
pub(super) struct Found<'a> {
    /// The text since the last one.
    pub(super) before: &'a str,
    /// The utterance as it was written, which machine output would hold.
    pub(super) written: String,
    pub(super) position: u64,
}

impl<'a> Citation<'a> {
    pub(super) fn new(record: &str, short_forms: &'a [ShortForm]) -> Self {
        let is_medline = ["PMID-", "UI  -"].iter().any(|tag| record.trim_start().starts_with(tag));
        let text = if is_medline { without_other_fields(record) } else { record.into() };
        let short_forms = ShortForms::new(short_forms);
        Self { expanded: Expanded::new(&text, &short_forms), text, short_forms, passed: (0, 0) }
    }

    /// Moves past an utterance. Of several that read alike, it is the last that starts by the position of its
    /// first ev.
    pub(super) fn pass(&mut self, utterance: &str, first_ev: Option<u64>) -> Option<Found<'_>> {
        let lead = &utterance[..words(utterance).next()?.start];
        let wanted = Expanded::new(utterance, &self.short_forms).letters;
        let (from, mut position) = self.passed;
        let mut counted = from;
        let mut found = None;
        for place in self.expanded.find(&wanted, from).filter(|place| !place.is_empty()) {
            position += self.text[counted..place.start].chars().count() as u64;
            counted = place.start;
            if found.is_some() && first_ev.is_none_or(|first_ev| position > first_ev) {
                break;
            }
            found = Some((place, position));
        }
        let (place, position) = found?;
        let source = &self.text[place.clone()];
        self.passed = (place.end, position + source.chars().count() as u64);
        let is_as_written =
            words(source).map(|word| &source[word]).eq(words(utterance).map(|word| &utterance[word]));
        let written = if is_as_written {
            utterance.into()
        } else {
            let marks =
                self.text[place.end..].split(|c: char| !c.is_ascii_punctuation()).next().unwrap_or_default();
            [lead, &source.replace(['\r', '\n'], " "), marks].concat()
        };
        let position = position.saturating_sub(lead.chars().count() as u64);
        Some(Found { before: &self.text[from..place.start], written, position })
    }

    pub(super) fn rest(&self) -> &str {
        &self.text[self.passed.0..]
    }
}

/// Blanks out tags and the fields that are not text, character for character, so that positions still hold.
fn without_other_fields(record: &str) -> String {
    let mut text = String::with_capacity(record.len());
    let mut is_text = false;
    for mut line in record.split_inclusive('\n') {
        if let Some(name) =
            line.get(..TAG_BYTES).filter(|tag| tag.is_ascii()).and_then(|tag| tag.strip_suffix("- "))
            && !name.starts_with(' ')
        {
            is_text = TEXT_FIELDS.contains(&name.trim_end());
            line = &line[TAG_BYTES..];
            // An empty line ends the last field's sentence.
            text.push_str("\n\n    ");
        }
        if is_text { text.push_str(line) } else { text.extend(line.chars().map(|_| ' ')) }
    }
    text
}

/// Cuts text into sentences as the mapper does.
#[derive(Debug)]
pub(super) struct Splitter {
    mapper: Mapper,
    scratch: Document,
}

impl Default for Splitter {
    fn default() -> Self {
        // Each connection has one, so it remembers only a few thousand words.
        Self { mapper: Mapper::within(None, 1 << 20), scratch: Document::default() }
    }
}

impl Splitter {
    pub(super) fn push_sentences(&mut self, text: &str, document: &mut Document) -> Result<()> {
        self.scratch.clear();
        self.scratch.push_text(text);
        self.mapper.map(&mut self.scratch, &[], &[])?;
        let origin = document.text().len();
        document.push_text(text);
        for sentence in self.scratch.sentences() {
            for place in self.scratch.words()[sentence.words.clone()].iter().map(|word| word.place()) {
                document.push_word(origin + place.start..origin + place.end);
            }
            document.end_sentence();
        }
        Ok(())
    }
}
