//! How names and text are reduced to keys. Both go through these functions, so they cannot disagree.
//!
//! A key is a row of [pieces], with a blank between two of one phrase and a comma between phrases. It is
//! blind to case, accents, inflection, British spelling and Roman numerals. The mapper then holds the text
//! against each name that has its key.

mod british;
mod gap;
mod pieces;

use std::borrow::Cow;

use compact_str::CompactString;
use sensemill_core::{Normaliser, WordKind, words};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub use gap::{Gap, Sign, is_invisible, separator};
pub use pieces::{is_greek, pieces};

/// A word of more letters is an ordinary word in capitals, such as "PNEUMONIA".
const LONGEST_SHORT_FORM: usize = 5;

/// From α on. Names spell these out, and text mostly does not.
const GREEK: [&str; 25] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu",
    "nu", "xi", "omicron", "pi", "rho", "sigma", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
];

/// Irregular past forms whose verb is also a noun.
const IRREGULAR_PASTS: [&str; 38] = [
    "bled", "borne", "bound", "bred", "broke", "broken", "built", "caught", "drawn", "drew", "driven",
    "drove", "fallen", "fed", "fell", "felt", "froze", "frozen", "gave", "given", "gone", "grown", "held",
    "kept", "led", "lost", "made", "met", "paid", "ran", "saw", "seen", "sent", "shown", "spent", "taken",
    "thought", "went",
];

/// The kind of inflection that may change a word's meaning: "nursing" is seldom "nurse". Number is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ending(pub(crate) u8);

impl Ending {
    /// That of "led", which is too far from "lead" to be that name.
    pub const IRREGULAR_PAST: Self = Self(5);

    /// The ending of a word in lower case that differs from its lemma.
    fn of(inflected: &str) -> Self {
        match inflected.as_bytes() {
            [.., b's'] => Self::default(),
            _ if IRREGULAR_PASTS.binary_search(&inflected).is_ok() => Self::IRREGULAR_PAST,
            [.., b'i', b'n', b'g'] => Self(1),
            [.., b'e', b'd'] => Self(2),
            [.., b'e', b'r'] => Self(3),
            [.., b'e', b's', b't'] => Self(4),
            _ => Self::default(),
        }
    }
}

/// Reduces words to their part of a key.
#[derive(Clone, Debug, Default)]
pub struct Speller(Normaliser);

impl Speller {
    /// Appends the key of one word. Gives its kind, and the ending of its last piece.
    pub fn push_key(&self, word: &str, out: &mut String) -> (WordKind, Ending) {
        let mut last = (WordKind::Content, Ending::default());
        for (index, piece) in pieces(singular_short_form(word)).enumerate() {
            if index == 0 {
                last = self.push_piece(piece, out);
            } else {
                out.push(' ');
                last = (WordKind::Content, self.push_piece(piece, out).1);
            }
        }
        last
    }

    /// Appends the key of a whole name, and gives the ending of its last word.
    pub fn push_name_key(&self, name: &str, out: &mut String) -> Ending {
        let name = without_invisible(name);
        let mut ending = Ending::default();
        let mut previous_end = None;
        for word in words(&name) {
            if let Some(end) = previous_end.replace(word.end) {
                out.push(Gap::between(&name, end, word.start).separator());
            }
            ending = self.push_key(&name[word], out).1;
        }
        ending
    }

    fn push_piece(&self, piece: &str, out: &mut String) -> (WordKind, Ending) {
        let start = out.len();
        // A sharp s on its own is a common stand-in for beta.
        push_plain(if piece == "ß" { "β" } else { piece }, out);
        let plain = CompactString::new(&out[start..]);
        out.truncate(start);
        let kind = self.0.push_lemma(&plain, out);
        let ending = if out[start..] == *plain { Ending::default() } else { Ending::of(&plain) };
        if let Some(number) = pieces::roman_numeral(&plain) {
            out.replace_range(start.., number);
        } else if let Some(american) = british::respell(&out[start..]) {
            out.replace_range(start.., &american);
        }
        (kind, ending)
    }
}

/// Appends text in lower case, without accents, and with Greek letters spelt out.
pub fn push_plain(text: &str, out: &mut String) {
    let start = out.len();
    if text.is_ascii() {
        out.push_str(text);
        return out[start..].make_ascii_lowercase();
    }
    // A few letters decompose into something with a blank or a comma, which part the pieces of a key.
    let is_kept = |&c: &char| !is_combining_mark(c) && !is_invisible(c) && c != ' ' && c != ',';
    for letter in text.nfkd().filter(is_kept).flat_map(char::to_lowercase) {
        match GREEK.get((letter as usize).wrapping_sub('α' as usize)) {
            Some(name) => out.push_str(name),
            None => out.push(letter),
        }
    }
}

/// Text without its soft hyphens and zero-width characters.
pub fn without_invisible(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || !text.contains(is_invisible) {
        text.into()
    } else {
        text.replace(is_invisible, "").into()
    }
}

/// Whether a word is a short form by its shape, like "AIDS", "mRNA", "pH" or "CD4": it has up to five letters,
/// not counting a plural s, and a capital after its first character.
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

/// Whether a name is several ordinary words, so that its key says all that the mapper needs.
pub(crate) fn is_ordinary(name: &str) -> bool {
    let is_ordinary_word = |word: &str| {
        let word = word.trim_suffix(',');
        word.len() > 1
            && word.starts_with(|first: char| first.is_ascii_alphabetic())
            && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
            && pieces::roman_numeral(&word.to_ascii_lowercase()).is_none()
    };
    name.contains(' ') && name.split(' ').all(is_ordinary_word)
}

fn letters(word: &str) -> usize {
    word.chars().filter(|c| c.is_alphabetic()).count()
}

#[test]
fn irregular_pasts_are_sorted_for_binary_search() {
    assert!(IRREGULAR_PASTS.is_sorted());
}
