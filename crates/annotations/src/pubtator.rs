//! PubTator: a title line, an abstract line, and a line for each mention.

use std::io::{self, Write};
use std::ops::Range;

use sensemill_core::{Document, Offsets};
use sensemill_disambiguate::Answer;

use crate::passages::{blanked, offsets_in_text};
use crate::writer::{NO_CONCEPT, Writer, annotation_type};

pub(crate) struct PubTator<'d> {
    document: &'d Document,
    id: String,
    offsets: Offsets<'d>,
    /// The place of the last line, if it has a concept. That line is not ended yet.
    last: Option<Range<u64>>,
}

fn one_line(text: &str) -> String {
    blanked(text, |character| !character.is_control() && !['\u{2028}', '\u{2029}'].contains(&character))
}

impl<'d> PubTator<'d> {
    pub(crate) fn start(document: &'d Document, out: &mut Vec<u8>) -> io::Result<Self> {
        let id = one_line(&document.id).replace('|', "_");
        let (title, rest) = split_title(document);
        write!(out, "{id}|t|{}\n{id}|a|{}", one_line(title), one_line(rest))?;
        Ok(Self { document, id, offsets: offsets_in_text(document), last: None })
    }
}

/// Readers join the two with one blank. A text with no title gives its first sentence for one.
fn split_title(document: &Document) -> (&str, &str) {
    let text = document.text();
    let second_sentence = || {
        let first_word = document.sentences().get(1)?.words.start;
        Some(document.words().get(first_word)?.place().start)
    };
    let start = document.passages.get(1).copied().or_else(second_sentence).unwrap_or(0);
    // Some readers drop the blanks that end a line, so all but one go to the abstract.
    let Some(last_blank) = text[..start].rfind(char::is_whitespace) else { return (text, "") };
    let title = text[..last_blank].trim_end();
    let mut rest = text[title.len()..].chars();
    rest.next();
    (title, rest.as_str())
}

impl Writer for PubTator<'_> {
    fn push(&mut self, answer: &Answer<'_>, out: &mut Vec<u8>) -> io::Result<()> {
        let offsets = self.offsets.of(self.document.place(&self.document.spans()[answer.span]));
        // A concept that MetaMap found by no word of the text has no place to stand.
        if offsets.is_empty() {
            return Ok(());
        }
        let [text, types, concept] =
            [answer.text, &annotation_type(answer), answer.choice.unwrap_or(NO_CONCEPT)].map(one_line);
        let previous = std::mem::replace(&mut self.last, answer.choice.map(|_| offsets.clone()));
        // Two lines for one span would be rivals, and these are both meant.
        if previous.is_some() && previous == self.last {
            return write!(out, ";{concept}");
        }
        write!(out, "\n{}\t{}\t{}\t{text}\t{types}\t{concept}", self.id, offsets.start, offsets.end)
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        write!(out, "\n\n")
    }
}
