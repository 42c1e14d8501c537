//! The text around the utterance. It comes without mappings, so it gives sentences of words and no spans.

use memchr::memmem;
use sensemill_core::{Document, Result};
use sensemill_mapper::Mapper;

/// The fields of a MEDLINE record that MetaMap reads as text, and a model was trained on.
const TEXT_FIELDS: [&str; 3] = ["TI", "AB", "TX"];
/// A field starts with its name in four columns, a hyphen and a blank.
const TAG_BYTES: usize = 6;

/// MetaMap's input record, read from front to back.
pub(super) struct Citation {
    text: String,
    /// The text without white space, which MetaMap changes in an utterance, and where each byte came from.
    squeezed: Vec<u8>,
    sources: Vec<u32>,
    /// How far it has been read, in bytes and in the characters that MetaMap's positions count.
    passed: (usize, u64),
}

fn is_solid(byte: &u8) -> bool {
    !byte.is_ascii_whitespace()
}

impl Citation {
    pub(super) fn new(record: &str) -> Self {
        let is_medline = ["PMID-", "UI  -"].iter().any(|tag| record.trim_start().starts_with(tag));
        let text = if is_medline { without_other_fields(record) } else { record.into() };
        let (sources, squeezed) = (0..).zip(text.bytes()).filter(|(_, byte)| is_solid(byte)).unzip();
        Self { text, squeezed, sources, passed: (0, 0) }
    }

    /// Moves past an utterance, and gives the text before it and its position. Of several that read alike,
    /// it is the last that starts by the position of its first ev.
    pub(super) fn pass(&mut self, utterance: &str, first_ev: Option<u64>) -> Option<(&str, u64)> {
        let wanted =
            Some(utterance.bytes().filter(is_solid).collect::<Vec<_>>()).filter(|bytes| !bytes.is_empty())?;
        let (from, mut position) = self.passed;
        let skipped = self.sources.partition_point(|&source| (source as usize) < from);
        let (mut counted, mut found) = (from, None);
        for at in memmem::find_iter(&self.squeezed[skipped..], &wanted).map(|at| skipped + at) {
            let place = self.sources[at] as usize..self.sources[at + wanted.len() - 1] as usize + 1;
            position +=
                self.text[std::mem::replace(&mut counted, place.start)..place.start].chars().count() as u64;
            if found.is_some() && first_ev.is_none_or(|first_ev| position > first_ev) {
                break;
            }
            found = Some((place, position));
        }
        let (place, position) = found?;
        self.passed = (place.end, position + self.text[place.clone()].chars().count() as u64);
        let indent = utterance.len() - utterance.trim_ascii_start().len();
        Some((&self.text[from..place.start], position.saturating_sub(indent as u64)))
    }

    pub(super) fn rest(&self) -> &str {
        &self.text[self.passed.0..]
    }
}

/// Blanks out tags and the fields that are not text, character for character, so that positions still hold.
fn without_other_fields(record: &str) -> String {
    let (mut text, mut is_text) = (String::with_capacity(record.len()), false);
    for mut line in record.split_inclusive('\n') {
        if let Some(name) =
            line.get(..TAG_BYTES).filter(|tag| tag.is_ascii()).and_then(|tag| tag.strip_suffix("- "))
            && !name.starts_with(' ')
        {
            (is_text, line) = (TEXT_FIELDS.contains(&name.trim_end()), &line[TAG_BYTES..]);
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
