//! CSV: a row for each mention, with an empty column in which a person writes the right sense.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use sensemill_core::Document;
use sensemill_disambiguate::{Answer, Candidate};
use sensemill_disk::delimited::escape_formula;

use crate::writer::{Writer, rounded, types_of};

/// The headings, in order.
pub const COLUMNS: [&str; 16] = [
    "document",
    "start",
    "end",
    "text",
    "choice",
    "name",
    "types",
    "probability",
    "none",
    "sense",
    "sentence",
    "candidates",
    "candidate_names",
    "candidate_types",
    "candidate_probabilities",
    "start_in_sentence",
];

/// What parts the items of the columns that list candidates.
pub const LIST_SEPARATOR: &str = " | ";

/// So many bytes of a sentence are kept on each side of the mention. A spreadsheet's cell holds 32,767 characters.
const MOST_CONTEXT: usize = 2000;

pub(crate) struct Table<'d> {
    document: &'d Document,
}

impl<'d> Table<'d> {
    pub(crate) fn new(document: &'d Document) -> Self {
        Self { document }
    }
}

/// The bytes of the sentence that holds a span, with the marks that cling to its first and last words.
pub(crate) fn sentence_around(document: &Document, span: usize) -> Range<usize> {
    let text = document.text();
    let mention = document.place(&document.spans()[span]);
    let number = document.sentences().partition_point(|sentence| sentence.spans.end <= span);
    let words = &document.words()[document.sentences()[number].words.clone()];
    let first = words.first().map_or(mention.start, |word| word.place().start.min(mention.start));
    let last = words.last().map_or(mention.end, |word| word.place().end.max(mention.end));

    let from = text.ceil_char_boundary(mention.start.saturating_sub(MOST_CONTEXT));
    let to = text.floor_char_boundary(mention.end + MOST_CONTEXT);
    let is_closing = |character: char| !character.is_whitespace() && !character.is_alphanumeric();
    let start = from + text[from..first.max(from)].trim_end_matches(['(', '[', '"', '“', '\'', '‘']).len();
    let end = to - text[last.min(to)..to].trim_start_matches(is_closing).len();
    start..end
}

/// Spreadsheets rewrite a line break in a cell, which would move the mention.
fn one_line(sentence: &str) -> Cow<'_, str> {
    let has_control = sentence.bytes().fold(false, |found, byte| found | (byte < b' '));
    if has_control { sentence.replace(|character| character < ' ', " ").into() } else { sentence.into() }
}

impl Writer for Table<'_> {
    fn push(&mut self, answer: &Answer<'_>, out: &mut Vec<u8>) -> io::Result<()> {
        let text = self.document.text();
        let sentence = sentence_around(self.document, answer.span);
        let before = &text[sentence.start..self.document.place(&self.document.spans()[answer.span]).start];
        // The likeliest first, for the person who reads them.
        let mut candidates: Vec<_> = answer.candidates.iter().collect();
        candidates.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        let list = |item: &dyn Fn(&Candidate<'_>) -> String| {
            candidates.iter().map(|candidate| item(candidate)).collect::<Vec<_>>().join(LIST_SEPARATOR)
        };
        let chosen = answer.chosen();
        let row: [&str; COLUMNS.len()] = [
            answer.document,
            &answer.start.to_string(),
            &answer.end.to_string(),
            answer.text,
            answer.choice.unwrap_or_default(),
            chosen.map_or("", |chosen| chosen.name),
            &chosen.map(types_of).unwrap_or_default(),
            &chosen.map(|chosen| rounded(chosen.probability)).unwrap_or_default(),
            &answer.none.map(rounded).unwrap_or_default(),
            "",
            &one_line(&text[sentence]),
            &list(&|candidate| candidate.cui.into()),
            &list(&|candidate| candidate.name.replace(LIST_SEPARATOR, " / ")),
            &list(&types_of),
            &list(&|candidate| rounded(candidate.probability)),
            &before.chars().count().to_string(),
        ];
        let mut writer = csv::WriterBuilder::new().buffer_capacity(1024).from_writer(out);
        for cell in row {
            writer.write_field(escape_formula(cell).as_bytes())?;
        }
        writer.write_record(None::<&[u8]>)?;
        writer.flush()
    }
}
