//! A BioC document, whichever way it was written.

use std::collections::BTreeMap;
use std::ops::Range;

use sensemill_core::{Identity, Result};
use sensemill_mapper::{Mapper, Mention, byte_positions};
use serde::Deserialize;
use serde_json::Value;

use crate::Batch;
use crate::text::mapping::{Passages, keep};
use crate::text::pubtator;

/// The keys under which corpora and NCBI's tools give an annotation's concepts, in lower case.
const CONCEPT_KEYS: [&str; 7] =
    ["identifier", "concept_id", "cui", "mesh", "ncbi gene identifier", "ncbi gene", "id"];
/// Gaps between passages that would add up to more than the text and this much are closed, and offsets move.
const SPARE_BLANKS: usize = 1 << 16;

/// A document, a passage or a sentence.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Part {
    pub(super) id: Value,
    pub(super) offset: usize,
    pub(super) text: Option<String>,
    pub(super) passages: Vec<Part>,
    pub(super) sentences: Vec<Part>,
    pub(super) annotations: Vec<Annotation>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Annotation {
    pub(super) infons: BTreeMap<String, Value>,
    pub(super) locations: Vec<Location>,
    pub(super) text: Option<String>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Location {
    pub(super) offset: usize,
    pub(super) length: usize,
}

/// A passage or a sentence that has text.
struct Placed<'a, F> {
    offset: usize,
    text: &'a str,
    /// Its first byte in the document's text.
    start: usize,
    positions: F,
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().into(),
        other => other.to_string(),
    }
}

impl Part {
    /// Itself, its passages and their sentences, in the order of the text.
    fn parts(&self) -> impl Iterator<Item = &Self> {
        let below =
            self.passages.iter().flat_map(|passage| std::iter::once(passage).chain(&passage.sentences));
        std::iter::once(self).chain(below)
    }

    /// Maps a document that starts on `line`. An annotation that is not in the text costs only itself.
    pub(super) fn keep(&self, line: u64, batch: &mut Batch, mapper: &mut Mapper) -> Result<()> {
        let mut passages = Passages::default();
        let mut placed = Vec::new();
        let mut length = 0;
        let mut spare_blanks = SPARE_BLANKS;
        for part in self.parts().filter(|part| part.sentences.is_empty()) {
            let Some(text) = part.text.as_deref().filter(|text| !text.is_empty()) else { continue };
            // Blanks fill the gaps, so that offsets in the text are the file's own.
            let gap = part.offset.checked_sub(length).filter(|&gap| gap <= spare_blanks);
            let gap = gap.unwrap_or(usize::from(length > 0));
            spare_blanks = spare_blanks.saturating_sub(gap) + text.len();
            passages.text.extend(std::iter::repeat_n(' ', gap));
            let start = passages.text.len();
            passages.starts.push(start);
            passages.text.push_str(text);
            length += gap + text.chars().count();
            placed.push(Placed { offset: part.offset, text, start, positions: byte_positions(text) });
        }
        placed.sort_by_key(|part| part.offset);

        let mut mentions = Vec::new();
        for annotation in self.parts().flat_map(|part| &part.annotations) {
            match annotation.read(&placed, &passages.text) {
                Ok(read) => mentions.extend(read),
                Err(cause) => batch.reject_line(line, cause),
            }
        }
        let is_annotated = self.parts().any(|part| !part.annotations.is_empty());
        let id = as_text(&self.id);
        let place = line.to_string();
        let identity = Identity::of_fields(Some(&id), None, &place);
        let mentions = is_annotated.then_some(&mentions[..]);
        keep(batch, mapper, identity, &passages, mentions).map(drop)
    }
}

impl Annotation {
    fn infon(&self, key: &str) -> Option<String> {
        self.infons.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| as_text(value))
    }

    /// One with several locations runs from its first to its last. One with none is about the whole document.
    fn read<F: Fn(Range<usize>) -> Option<Range<usize>>>(
        &self,
        placed: &[Placed<F>],
        text: &str,
    ) -> Result<Vec<Mention>, String> {
        let ranges = self.locations.iter().map(|at| at.offset..at.offset.saturating_add(at.length));
        let Some(offsets) = ranges.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end))
        else {
            return Ok(Vec::new());
        };
        let fault = |cause: &str| format!("the annotation at {}..{} {cause}", offsets.start, offsets.end);
        let part = placed[..placed.partition_point(|part| part.offset <= offsets.start)].last();
        let part = part.ok_or_else(|| fault("is not within a passage"))?;
        let within = offsets.start - part.offset..offsets.end - part.offset;
        let written = self.text.as_deref().filter(|_| self.locations.len() == 1);
        let is_there = |place: &Range<usize>| {
            part.text
                .get(place.clone())
                .is_some_and(|found| written.is_none_or(|written| pubtator::reads_alike(found, written)))
        };
        // Some tools count characters, and others bytes.
        let place = [(part.positions)(within.clone()), Some(within)].into_iter().flatten().find(is_there);
        let place = place.ok_or_else(|| fault("is not the text that stands there"))?;
        let concepts = CONCEPT_KEYS.iter().find_map(|key| self.infon(key)).unwrap_or_default();
        let place = part.start + place.start..part.start + place.end;
        let mentions = pubtator::at_once(place, &self.infon("type").unwrap_or_default(), &concepts)?;
        mentions[0].fault(text).map_or(Ok(mentions), |cause| Err(fault(cause)))
    }
}
