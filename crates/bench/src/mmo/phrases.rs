//! Cuts a sentence into phrases by its function words and punctuation.

use std::ops::Range;

use sensemill_core::{Document, Sentence, Span};

/// A phrase ends before its mappings would multiply past this.
const MOST_MAPPINGS: usize = 32;

const FUNCTION_WORDS: [(&str, &str); 4] = [
    ("prep", "after among as at between by during for from in into of on than through to with without"),
    ("det", "a an each the these this those"),
    ("conj", "and but or that whereas while"),
    ("aux", "are be been can had has have is may was were"),
];

/// A span, or a word outside any.
pub struct Unit<'a> {
    pub words: Range<usize>,
    pub span: Option<&'a Span>,
    /// MetaMap's type for a function word.
    pub function: Option<&'static str>,
}

/// From 2011 on, a prepositional phrase with "of" joins the phrase before it.
pub fn phrases<'a>(document: &'a Document, sentence: &Sentence, joins_of: bool) -> Vec<Vec<Unit<'a>>> {
    let mut phrases = Vec::<Vec<Unit>>::new();
    let mut spans = document.spans()[sentence.spans.clone()].iter().peekable();
    let mut mappings = 1;
    let mut at = sentence.words.start;
    while at < sentence.words.end {
        let word = &document.words()[at];
        let spelling = document.spelling(word).to_lowercase();
        let span = spans.next_if(|span| document.words_of(span)[0] as usize == at);
        let class = FUNCTION_WORDS.iter().find(|(_, words)| words.split(' ').any(|one| one == spelling));
        let function = class.filter(|_| span.is_none()).map(|(function, _)| *function);
        let senses = span.map_or(1, |span| document.senses(span).len());
        let goes_on = phrases.last().and_then(|phrase| phrase.last()).is_some_and(|last| {
            let gap = &document.text()[document.words()[at - 1].place().end..word.place().start];
            let may_follow = match (last.function, function) {
                (Some("conj" | "aux"), _) => false,
                (Some("prep"), Some("det")) | (_, None) => true,
                (None, Some("prep")) => joins_of && spelling == "of",
                _ => false,
            };
            may_follow && !gap.contains([',', ';', ':', '(', ')']) && mappings * senses <= MOST_MAPPINGS
        });
        if !goes_on {
            phrases.push(Vec::new());
            mappings = 1;
        }
        mappings *= senses;
        let words = at..at + span.map_or(1, |span| document.words_of(span).len());
        at = words.end;
        phrases.last_mut().expect("a phrase is open").push(Unit { words, span, function });
    }
    phrases
}
