//! Words, cut as MetaMap cuts them, so that text gives the same words from any reader.

use std::num::NonZeroU32;
use std::ops::Range;

/// How a word is attached to the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Joint {
    /// By white space or syntactic punctuation.
    #[default]
    Blank,
    /// By a hyphen alone, as in "insulin-dependent".
    Hyphen,
    /// By a point between digits, as in "0.05".
    Point,
}

impl Joint {
    /// The joint between a word that ends at `end` and one that starts at `start`.
    #[inline]
    pub fn between(text: &str, end: usize, start: usize) -> Self {
        let bytes = text.as_bytes();
        let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
        match bytes.get(end..start) {
            // U+2010 and U+2011 are the typographer's hyphens.
            Some(b"-" | [0xE2, 0x80, 0x90 | 0x91]) => Self::Hyphen,
            Some(b".") if is_digit(end.wrapping_sub(1)) && is_digit(start) => Self::Point,
            _ => Self::Blank,
        }
    }

    /// What stands for it inside a term.
    #[inline]
    pub fn as_char(self) -> char {
        match self {
            Self::Blank => ' ',
            Self::Hyphen => '-',
            Self::Point => '.',
        }
    }
}

/// A run of letters and digits in a document's text.
#[derive(Clone, Debug)]
pub struct Word {
    pub(crate) place: Range<u32>,
    /// Empty unless the word is spelt otherwise than its place, as in an expanded short form.
    pub(crate) spelling: Range<u32>,
    pub(crate) number: Option<NonZeroU32>,
    /// How it is attached to the word before it.
    pub joint: Joint,
}

impl Word {
    /// Its bytes in the document's text.
    #[inline]
    pub fn place(&self) -> Range<usize> {
        self.place.start as usize..self.place.end as usize
    }
}

/// The byte ranges of the words of `text`: runs of letters and digits, less a possessive "'s".
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = skip_while(text, at, false);
        let end = skip_while(text, start, true);
        at = end + possessive_length(&text[end..]);
        (start < end).then_some(start..end)
    })
}

#[inline]
fn skip_while(text: &str, mut at: usize, in_word: bool) -> usize {
    while let Some(byte) = text.as_bytes().get(at) {
        let (is_in_word, width) = match byte.is_ascii() {
            true => (byte.is_ascii_alphanumeric(), 1),
            false => text[at..].chars().next().map_or((false, 1), |c| (is_word_character(c), c.len_utf8())),
        };
        if is_in_word != in_word {
            break;
        }
        at += width;
    }
    at
}

/// Combining accents and undecodable bytes stay inside their word.
fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '\u{300}'..='\u{36F}' | char::REPLACEMENT_CHARACTER)
}

#[inline]
fn possessive_length(after_word: &str) -> usize {
    let length = match after_word.as_bytes() {
        [b'\'', b's' | b'S', ..] => 2,
        [0xE2, 0x80, 0x99, b's' | b'S', ..] => 4,
        _ => return 0,
    };
    if after_word[length..].starts_with(is_word_character) { 0 } else { length }
}
