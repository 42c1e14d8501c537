//! A document's parts, for the formats that write its text.

use std::ops::Range;

use sensemill_core::{Document, Offsets};

/// Counts in the text itself. MetaMap's own offsets count in a record that holds more.
pub(crate) fn offsets_in_text(document: &Document) -> Offsets<'_> {
    Offsets::within(document.text())
}

/// The bytes of each part, less the blanks that join it to the next.
pub(crate) fn passages(document: &Document) -> Vec<Range<usize>> {
    let text = document.text();
    let mut passages = Vec::new();
    let mut start = document.passages.first().copied().unwrap_or(0);
    for &next in document.passages.iter().skip(1) {
        passages.push(start..start + text[start..next].trim_end_matches(' ').len());
        start = next;
    }
    passages.push(start..text.len());
    passages
}

/// Each character that `is_allowed` refuses becomes a blank, so that offsets hold.
pub(crate) fn blanked(text: &str, is_allowed: fn(char) -> bool) -> String {
    text.replace(|character| !is_allowed(character), " ")
}
