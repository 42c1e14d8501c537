//! Suffix rules for regular English inflection and the Greek and Latin plurals of medicine.

/// Reduces the lower-case word that fills `text` from `start` on.
#[inline]
pub(super) fn reduce(text: &mut String, start: usize) {
    let word = &text.as_bytes()[start..];
    if word.len() < 4 {
        return;
    }
    let (cut, add) = match word {
        [.., b's'] => singular(word),
        [stem @ .., b'i', b'e', b'd'] if stem.len() > 1 => (3, "y"),
        [.., b'e', b'e', b'd'] => return,
        [stem @ .., b'e', b'd'] => infinitive(stem, 2),
        [stem @ .., b'i', b'n', b'g'] => infinitive(stem, 3),
        [.., b'd', b'a', b'e'] | [.., b'e', b'a', b'e'] => return, // taxonomic families
        [.., b'a', b'e'] => (1, ""),
        _ => return,
    };
    text.truncate(text.len() - cut);
    text.push_str(add);
}

/// How many bytes to cut from a word in -s, and what to add.
fn singular(word: &[u8]) -> (usize, &'static str) {
    let ends = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending.as_bytes()));
    match word {
        [.., b's' | b'u' | b'i', b's'] => (0, ""),
        [.., b'i', b'e', b's'] if word.len() > 4 => (3, "y"),
        [.., b's', b'e', b's'] => {
            if ends(&["sses", "ruses", "tuses", "nuses", "cuses", "puses"]) {
                (2, "")
            } else if ends(&[
                "yses", "theses", "stases", "noses", "moses", "choses", "roses", "toses", "boses",
            ]) {
                (2, "is")
            } else {
                (1, "")
            }
        }
        [.., b'x', b'e', b's'] | [.., b'c' | b's', b'h', b'e', b's'] => (2, ""),
        [.., b'o', b'e', b's'] if word.len() > 5 => (2, ""),
        _ => (1, ""),
    }
}

/// The same for a verb whose `stem` is followed by `suffix` bytes of -ed or -ing.
fn infinitive(stem: &[u8], suffix: usize) -> (usize, &'static str) {
    match stem {
        _ if !stem.iter().any(|&letter| is_vowel(letter) || letter == b'y') => (0, ""),
        [_, _, _, .., b'e' | b'o', b'l', b'l'] => (suffix + 1, ""), // labelled, controlled
        [_, _, .., a, b] if a == b && b"bdgmnprt".contains(a) => (suffix + 1, ""), // stopped
        _ if lost_an_e(stem) => (suffix, "e"),
        _ => (suffix, ""),
    }
}

fn lost_an_e(stem: &[u8]) -> bool {
    let is_one_syllable =
        || stem.chunk_by(|a, b| is_vowel(*a) == is_vowel(*b)).filter(|run| is_vowel(run[0])).count() == 1;
    match *stem {
        [.., b's', b's'] | [.., b'z', b'z'] => false,
        [.., b'c' | b's' | b'u' | b'v' | b'z'] => true,
        [.., b'a' | b'e', b'n', b'g'] => stem.len() > 4,
        [.., before, b'g'] => before != b'n',
        [.., before, b'l'] if b"bcdfgkptyz".contains(&before) => true,
        [.., b'i' | b'u', b'a', b't'] | [.., b'q' | b'g', b'u', b'i' | b'o', _] => true,
        [.., b'y', b'p'] => true,
        [.., before, vowel, last] if !is_vowel(before) && is_vowel(vowel) => match (vowel, last) {
            (_, b'a' | b'e' | b'i' | b'o' | b'w' | b'x' | b'y' | b'h') => false,
            _ if is_one_syllable() => true,
            (b'e', b'd') => true,
            (b'e', b't') => before == b'l' || before == b'r' && !stem.ends_with(b"pret"),
            (b'e', _) | (b'i', b't') | (b'o', b'n' | b'p' | b'm') | (b'a', b'l') => false,
            (b'o', b'r') => matches!(before, b'l' | b'n') || stem.ends_with(b"stor"),
            _ => true,
        },
        [vowel, last] => is_vowel(vowel) && !matches!(last, b'o' | b'x'),
        _ => false,
    }
}

fn is_vowel(letter: u8) -> bool {
    matches!(letter, b'a' | b'e' | b'i' | b'o' | b'u')
}
