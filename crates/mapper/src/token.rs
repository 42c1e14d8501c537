//! Words of the text, with what is known about each.

use std::ops::Range;

use sensemill_vocabulary::spelling;

use crate::dictionary::Known;

/// A word of the text.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Token {
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// The bytes before and after it that a mention takes in, such as the sign of "CD8+".
    pub(crate) margins: [u32; 2],
    pub(crate) known: Known,
    /// Whether it is in a given mention.
    pub(crate) is_given: bool,
    /// Whether a given mention runs from the word before it into this one.
    pub(crate) is_tied: bool,
}

impl Token {
    pub(crate) fn new(place: Range<usize>) -> Self {
        Self { start: place.start as u32, end: place.end as u32, ..Self::default() }
    }

    #[inline]
    pub(crate) fn place(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(crate) fn with_margins(&self) -> Range<usize> {
        (self.start - self.margins[0]) as usize..(self.end + self.margins[1]) as usize
    }
}

/// Consecutive words of one sentence.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Phrase<'a> {
    /// The whole document's.
    pub(crate) text: &'a str,
    pub(crate) tokens: &'a [Token],
    /// Whether the sentence is in capitals throughout, as old titles and some clinical notes are.
    pub(crate) is_in_capitals: bool,
}

impl<'a> Phrase<'a> {
    pub(crate) fn part(text: &'a str, tokens: &'a [Token]) -> Self {
        Self { text, tokens, is_in_capitals: false }
    }

    pub(crate) fn sentence(text: &'a str, tokens: &'a [Token]) -> Self {
        let phrase = Self::part(text, tokens);
        Self { is_in_capitals: spelling::is_in_capitals(phrase.written()), ..phrase }
    }

    #[inline]
    pub(crate) fn slice(&self, words: Range<usize>) -> Self {
        Self { tokens: &self.tokens[words], ..*self }
    }

    /// The text from its first word to its last.
    #[inline]
    pub(crate) fn written(&self) -> &'a str {
        &self.text[self.tokens[0].start as usize..self.tokens[self.tokens.len() - 1].end as usize]
    }

    #[inline]
    pub(crate) fn word(&self, index: usize) -> &'a str {
        &self.text[self.tokens[index].place()]
    }

    /// What stands between a word and the one before it.
    #[inline]
    pub(crate) fn gap_before(&self, index: usize) -> &'a str {
        &self.text[self.tokens[index - 1].end as usize..self.tokens[index].start as usize]
    }

    /// The rest of the document after a word.
    #[inline]
    pub(crate) fn after(&self, index: usize) -> &'a str {
        &self.text[self.tokens[index].end as usize..]
    }
}
