//! Words of the text, with what is known about each.

use std::ops::Range;

use sensemill_core::words;
use sensemill_vocabulary::Prospect;
use sensemill_vocabulary::spelling::{self, Gap, Sign};

use crate::known::Known;

/// A word of the text.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Token {
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// The bytes before and after it that a span takes in, such as the sign of "CD8+".
    pub(crate) margins: [u16; 2],
    pub(crate) known: Known,
    /// What parts it from the word before.
    pub(crate) gap: Gap,
    /// The signs before and after it.
    pub(crate) signs: [Sign; 2],
    /// What the word before it and this one may be together.
    pub(crate) with_previous: Prospect,
    /// Whether it is in a given mention.
    pub(crate) is_given: bool,
    /// Whether a given mention runs from the word before it into this one.
    pub(crate) is_tied: bool,
}

impl Token {
    #[inline]
    pub(crate) fn new(place: Range<usize>) -> Self {
        Self { start: place.start as u32, end: place.end as u32, ..Self::default() }
    }

    #[inline]
    pub(crate) fn place(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub(crate) fn has_sign(&self) -> bool {
        self.signs != [Sign::None; 2]
    }

    pub(crate) fn with_margins(&self) -> Range<usize> {
        let [before, after] = self.margins.map(usize::from);
        self.start as usize - before..self.end as usize + after
    }
}

/// Calls `each` with the place of every word. One with a soft hyphen or the like in it is still one word.
#[inline]
pub(crate) fn for_each_word(text: &str, mut each: impl FnMut(Range<usize>)) {
    let mut places = words(text);
    let Some(mut word) = places.next() else { return };
    for next in places {
        let gap = &text[word.end..next.start];
        if gap.len() > 1 && gap.chars().all(spelling::is_invisible) {
            word.end = next.end;
        } else {
            each(std::mem::replace(&mut word, next));
        }
    }
    each(word);
}

/// Fills in the gaps and signs.
pub(crate) fn read_gaps(text: &str, tokens: &mut [Token]) {
    let mut previous_end = None;
    for token in tokens {
        let Range { start, end } = token.place();
        token.gap = previous_end.replace(end).map_or(Gap::Blank, |before| Gap::between(text, before, start));
        token.signs = [Sign::before(text, start).0, Sign::after(text, end).0];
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
    pub(crate) fn len(&self) -> usize {
        self.tokens.len()
    }

    #[inline]
    pub(crate) fn last(&self) -> &'a Token {
        &self.tokens[self.tokens.len() - 1]
    }

    #[inline]
    pub(crate) fn slice(&self, words: Range<usize>) -> Self {
        Self { tokens: &self.tokens[words], ..*self }
    }

    /// The text from its first word to its last.
    #[inline]
    pub(crate) fn written(&self) -> &'a str {
        &self.text[self.tokens[0].start as usize..self.last().end as usize]
    }

    /// The same with its [edges](Self::edges).
    pub(crate) fn written_whole(&self) -> &'a str {
        let [before, after] = self.edges();
        &self.text[self.tokens[0].start as usize - before..self.last().end as usize + after]
    }

    /// The bytes before and after it that complete it: the brackets of "vitamin B(12)" and "[Ca2+]i", and the
    /// last point of "i.v.".
    pub(crate) fn edges(&self) -> [usize; 2] {
        let [unopened, unclosed] = self.unmatched_brackets();
        let before = self.text[..self.tokens[0].start as usize].bytes().rev();
        let opening = before.take(unopened).take_while(|byte| b"([".contains(byte)).count();
        let after = self.after(self.len() - 1);
        let outside = after.trim_prefix(['+', '-']);
        let is_dotted = || self.len() > 1 && self.written().split('.').all(|letter| letter.len() == 1);
        match outside.bytes().take(unclosed).take_while(|byte| b")]".contains(byte)).count() {
            0 => [opening, usize::from(after.starts_with('.') && is_dotted())],
            closing => [opening, after.len() - outside.len() + closing],
        }
    }

    /// How many brackets it closes that it did not open, and how many it leaves open.
    pub(crate) fn unmatched_brackets(&self) -> [usize; 2] {
        self.written().bytes().fold([0, 0], |[unopened, open], byte| match byte {
            b'(' | b'[' => [unopened, open + 1],
            b')' | b']' if open > 0 => [unopened, open - 1],
            b')' | b']' => [unopened + 1, 0],
            _ => [unopened, open],
        })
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
