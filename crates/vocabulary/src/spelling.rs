//! How names and text are reduced to keys. Both go through these functions, so they cannot disagree.

use compact_str::CompactString;
use sensemill_core::{Normaliser, WordKind};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A word of more letters is an ordinary word in capitals, such as "PNEUMONIA".
const LONGEST_SHORT_FORM: usize = 5;

/// From α on. Names spell these out, and text mostly does not.
const GREEK: [&str; 25] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu",
    "nu", "xi", "omicron", "pi", "rho", "sigma", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
];

/// The kind of inflection that may change a word's meaning: "nursing" is seldom "nurse". Number is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ending(pub(crate) u8);

/// Reduces words to their part of a key.
#[derive(Clone, Debug, Default)]
pub struct Speller(Normaliser);

impl Speller {
    /// Appends the word without case, accents or inflection.
    pub fn push_key(&self, word: &str, out: &mut String) -> (WordKind, Ending) {
        let start = out.len();
        push_plain(singular_short_form(word), out);
        let plain = CompactString::new(&out[start..]);
        out.truncate(start);
        let kind = self.0.push_lemma(&plain, out);
        let ending = ["ing", "ed", "er", "est"].iter().position(|ending| plain.ends_with(ending));
        (kind, Ending(ending.filter(|_| out[start..] != *plain).map_or(0, |at| at as u8 + 1)))
    }
}

/// Appends text in lower case, without accents, and with Greek letters spelt out.
pub fn push_plain(text: &str, out: &mut String) {
    let start = out.len();
    if text.is_ascii() {
        out.push_str(text);
        return out[start..].make_ascii_lowercase();
    }
    // A few letters decompose into something with a blank or a comma, which part the words of a key.
    for letter in
        text.nfkd().filter(|&c| !is_combining_mark(c) && c != ' ' && c != ',').flat_map(char::to_lowercase)
    {
        match GREEK.get((letter as usize).wrapping_sub('α' as usize)) {
            Some(name) => out.push_str(name),
            None => out.push(letter),
        }
    }
}

/// Whether a word is shaped like "AIDS", "mRNA" or "CD4": short, with a capital after its first letter.
pub fn is_short_form(word: &str) -> bool {
    word.chars().skip(1).any(char::is_uppercase) && letters(singular_short_form(word)) <= LONGEST_SHORT_FORM
}

/// "RCT" for "RCTs". Any other word is left as it is.
#[inline]
pub fn singular_short_form(word: &str) -> &str {
    match word.as_bytes() {
        [_, .., b'A'..=b'Z', b's'] => &word[..word.len() - 1],
        _ => word,
    }
}

/// Whether text is written in capitals throughout, so that their use says nothing.
pub fn is_in_capitals(text: &str) -> bool {
    if text.chars().any(char::is_lowercase) {
        return false;
    }
    let lengths = || text.split_whitespace().map(letters).filter(|&length| length > 1);
    text.chars().any(char::is_uppercase) && lengths().count() > 1 && lengths().any(|length| length > 3)
}

/// What stands in a key for the characters between two words: a comma where they part phrases, as
/// " (" does and the comma of "1,25" does not, and otherwise a blank.
#[inline]
pub fn separator(gap: &str) -> char {
    let parts_phrases = gap.len() > 1
        && gap.contains([',', ';', ':', '(', ')', '[', ']', '{', '}', '=', '<', '>'])
        && gap.contains(char::is_whitespace);
    if parts_phrases { ',' } else { ' ' }
}

/// Whether the word at `index` of a name of `count` words matches only in its own case.
pub(crate) fn keeps_case(word: &str, index: usize, count: usize) -> bool {
    let is_symbol = count == 1 && matches!(word.as_bytes(), [b'A'..=b'Z', b'a'..=b'z']);
    // "Protein A" is not in "gives the protein a charge".
    is_short_form(word) || is_symbol || index > 0 && word == "A"
}

/// A key with the words of a [`Reading::case`](crate::Reading::case) put back.
pub(crate) fn restore_case(key: &str, case: &str) -> String {
    let words = key.split([' ', ',']).zip(case.split(' ').chain(std::iter::repeat("")));
    words.map(|(plain, kept)| if kept.is_empty() { plain } else { kept }).collect::<Vec<_>>().join(" ")
}

fn letters(word: &str) -> usize {
    word.chars().filter(|c| c.is_alphabetic()).count()
}
