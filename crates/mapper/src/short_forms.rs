//! Short forms that a document defines, as in "acute coronary syndrome (ACS)".
//!
//! As in Schwartz and Hearst's method (2003), the letters of the short form must occur in order in the long
//! form, the first at its start. Where several starts fit, initials decide, and then the dictionary.

use compact_str::CompactString;
use hashbrown::HashMap;
use sensemill_core::{Document, Result};
use sensemill_vocabulary::spelling::{push_plain, singular_short_form};

use crate::dictionary::Dictionary;
use crate::senses::Senses;
use crate::token::Phrase;

/// "TNF-α" has two words and "5-HT-2A" three.
const MOST_WORDS: usize = 3;
const MOST_CHARACTERS: usize = 12;

/// The short forms of one document. The first definition of each holds throughout.
#[derive(Debug, Default)]
pub(crate) struct Definitions {
    /// A long form that the vocabulary lacks has no senses, which keeps the short form from meaning
    /// something else.
    senses: HashMap<CompactString, Senses>,
    /// A bit for the first byte of each, which spares most words a lookup.
    starts: u128,
}

fn start_bit(word: &str) -> u128 {
    1 << (word.as_bytes()[0] % 128)
}

impl Definitions {
    pub(crate) fn clear(&mut self) {
        self.senses.clear();
        self.starts = 0;
    }

    /// The length and senses of the longest defined short form that the phrase starts with.
    #[inline]
    pub(crate) fn starting(&self, phrase: Phrase<'_>) -> Option<(usize, Senses)> {
        if self.starts & start_bit(phrase.word(0)) == 0 {
            return None;
        }
        (1..=unbroken_words(phrase)).rev().find_map(|length| {
            Some((length, *self.senses.get(singular_short_form(phrase.slice(0..length).written()))?))
        })
    }

    /// Adds the definitions that a sentence makes.
    pub(crate) fn find(
        &mut self,
        sentence: Phrase<'_>,
        dictionary: &mut Dictionary,
        document: &mut Document,
    ) -> Result<()> {
        let count = sentence.tokens.len();
        for open in 1..count {
            let gap = sentence.gap_before(open);
            if !gap.ends_with(['(', '[']) || !gap.contains(char::is_whitespace) {
                continue;
            }
            let (before, inside) = (sentence.slice(0..open), sentence.slice(open..count));
            let pair = match short_form_in_brackets(inside) {
                Some(short) => long_form_before(before, short, dictionary)?.map(|long| (short, long)),
                None => long_form_in_brackets(before, inside),
            };
            let Some((short, long)) = pair else { continue };
            let written = singular_short_form(short.written());
            if !self.senses.contains_key(written) {
                let (meant, usual) = (dictionary.whole(long)?, dictionary.whole(short)?);
                self.senses.insert(written.into(), dictionary.store.narrow(meant, usual));
                self.starts |= start_bit(written);
                document.push_short_form(written, long.written());
            }
        }
        Ok(())
    }
}

/// How many words the phrase starts with that have no blank between them.
fn unbroken_words(phrase: Phrase<'_>) -> usize {
    let is_joined = |&index: &usize| !phrase.gap_before(index).contains(char::is_whitespace);
    1 + (1..phrase.tokens.len().min(MOST_WORDS)).take_while(is_joined).count()
}

fn could_be_short(short: Phrase<'_>) -> bool {
    let written = short.written();
    (2..=MOST_CHARACTERS).contains(&written.chars().count())
        && written.contains(char::is_uppercase)
        && (short.tokens.len() > 1 || short.tokens[0].known.can_name(false))
}

/// "ACS" from "ACS)" or "ACS; n = 20)".
fn short_form_in_brackets(inside: Phrase<'_>) -> Option<Phrase<'_>> {
    let short = inside.slice(0..unbroken_words(inside));
    (inside.after(short.tokens.len() - 1).starts_with([')', ']', ';', ',']) && could_be_short(short))
        .then_some(short)
}

fn long_form_before<'a>(
    before: Phrase<'a>,
    short: Phrase<'_>,
    dictionary: &mut Dictionary,
) -> Result<Option<Phrase<'a>>> {
    let (letters, count) = (Letters::of(short), before.tokens.len());
    let (mut shortest, mut named) = (None, None);
    for start in (count.saturating_sub(letters.most_words())..count).rev() {
        let long = before.slice(start..count);
        if letters.are_in(long) {
            if letters.are_initials_of(long) {
                return Ok(Some(long));
            }
            shortest = shortest.or(Some(long));
            if named.is_none() && !dictionary.whole(long)?.is_empty() {
                named = Some(long);
            }
        }
        let gap = if start > 0 { before.gap_before(start) } else { "" };
        if gap.contains([';', ':', '(', ')', '[', ']']) && gap.contains(' ') {
            break;
        }
    }
    Ok(named.or(shortest))
}

/// "ACS (acute coronary syndrome)". Brackets hold many other things, so only initials count.
fn long_form_in_brackets<'a>(before: Phrase<'a>, inside: Phrase<'a>) -> Option<(Phrase<'a>, Phrase<'a>)> {
    let short = before.slice(before.tokens.len() - 1..before.tokens.len());
    if !short.tokens[0].known.is_short_form || !could_be_short(short) {
        return None;
    }
    let letters = Letters::of(short);
    let last = (0..inside.tokens.len().min(letters.most_words()))
        .find(|&at| inside.after(at).starts_with([')', ']']))?;
    let long = inside.slice(0..last + 1);
    letters.are_initials_of(long).then_some((short, long))
}

/// The letters and digits of a short form, in lower case.
struct Letters(String);

fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    push_plain(text, &mut plain);
    plain
}

impl Letters {
    fn of(short: Phrase<'_>) -> Self {
        let mut letters = plain(singular_short_form(short.written()));
        letters.retain(char::is_alphanumeric);
        Self(letters)
    }

    fn most_words(&self) -> usize {
        (self.0.len() + 5).min(2 * self.0.len())
    }

    fn are_in(&self, long: Phrase<'_>) -> bool {
        let first = long.word(0);
        if first.is_ascii() && !self.0.starts_with(char::from(first.as_bytes()[0].to_ascii_lowercase())) {
            return false;
        }
        let written = plain(long.written());
        let mut rest = written.chars();
        // "in the IL-2 group (IL-2)" and "and controls (AC)" define nothing.
        let is_repeated = (0..long.tokens.len()).any(|at| long.word(at).eq_ignore_ascii_case(&self.0));
        let starts_well = written.chars().next() == self.0.chars().next()
            && (!long.tokens[0].known.is_function_word
                || self.are_initials_of(long) && long.tokens.len() > 2);
        starts_well
            && !is_repeated
            && written.len() > self.0.len() + 2
            && self.0.chars().all(|letter| rest.any(|c| c == letter))
    }

    /// Function words may give a letter or not: "quality of life" is QL or QOL.
    fn are_initials_of(&self, long: Phrase<'_>) -> bool {
        let mut letters = self.0.chars().peekable();
        let gives_its_letter = |at: usize| {
            let initial = long.word(at).chars().next().and_then(|c| c.to_lowercase().next());
            letters.next_if(|&letter| Some(letter) == initial).is_some()
                || at > 0 && long.tokens[at].known.is_function_word
        };
        (0..long.tokens.len()).all(gives_its_letter) && letters.next().is_none()
    }
}
