//! Cutting a word where writers may or may not put a hyphen or a blank.

/// Greek letters that are written out and joined to a symbol, as in "TNFalpha".
const JOINED_GREEK: [&str; 6] = ["alpha", "beta", "gamma", "delta", "epsilon", "kappa"];

/// The symbol before such a letter is no longer than this.
const LONGEST_SYMBOL: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Digit,
    Greek,
    Letter,
}

impl Class {
    fn of(character: char) -> Self {
        match character {
            'µ' | 'Α'..='ω' => Self::Greek,
            _ if character.is_numeric() => Self::Digit,
            _ => Self::Letter,
        }
    }
}

/// The pieces of a word: "IL", "1" and "β" for "IL1β". Most words are one piece.
pub fn pieces(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (piece, rest) = word.split_at(first_piece(word)?);
        word = rest;
        Some(piece)
    })
}

/// Whether a piece is a Greek letter, as such or written out.
pub fn is_greek(piece: &str) -> bool {
    piece == "ß"
        || piece.starts_with(|first| Class::of(first) == Class::Greek)
        || JOINED_GREEK.iter().any(|name| name.eq_ignore_ascii_case(piece))
}

/// The number that a piece in lower case may stand for.
pub(super) fn roman_numeral(piece: &str) -> Option<&'static str> {
    Some(match piece {
        "i" => "1",
        "ii" => "2",
        "iii" => "3",
        "iv" => "4",
        "v" => "5",
        "vi" => "6",
        "vii" => "7",
        "viii" => "8",
        "ix" => "9",
        "x" => "10",
        "xi" => "11",
        "xii" => "12",
        "xiii" => "13",
        _ => return None,
    })
}

/// The length of the first piece in bytes.
fn first_piece(word: &str) -> Option<usize> {
    let first = word.chars().next()?;
    let class = Class::of(first);
    let mut previous = first;
    let ends_run = |&(_, next): &(usize, char)| {
        let is_beta = next == 'ß' && !previous.is_lowercase();
        previous = next;
        is_beta || Class::of(next) != class
    };
    let run = &word[..word.char_indices().skip(1).find(ends_run).map_or(word.len(), |(at, _)| at)];
    Some(match class {
        // A longer run is a word of Greek.
        Class::Greek if run.chars().count() == 2 => first.len_utf8(),
        Class::Letter if run.is_ascii() => {
            cut_at_greek_name(run).or_else(|| cut_after_numeral(run)).unwrap_or(run.len())
        }
        _ => run.len(),
    })
}

/// Where to cut "TNFalpha", "NFkappaB" and then "kappaB".
fn cut_at_greek_name(letters: &str) -> Option<usize> {
    let before_name = |letters: &str| {
        // Most words are spared the comparisons.
        letters.ends_with(['a', 'A', 'n', 'N']).then_some(())?;
        JOINED_GREEK.iter().find_map(|name| {
            let start = letters.len().checked_sub(name.len())?;
            (start <= LONGEST_SYMBOL && letters[start..].eq_ignore_ascii_case(name)).then_some(start)
        })
    };
    if let Some(start) = before_name(letters) {
        return (start > 0).then_some(start);
    }
    let stem = letters.strip_suffix(|last: char| last == 'b' || last.is_ascii_uppercase())?;
    before_name(stem).map(|start| if start > 0 { start } else { stem.len() })
}

/// Where to cut "IIa" and "Ib".
fn cut_after_numeral(letters: &str) -> Option<usize> {
    let numeral = letters.strip_suffix(['a', 'b', 'A', 'B'])?;
    let is_numeral = (1..=3).contains(&numeral.len()) && numeral.bytes().all(|byte| b"iI".contains(&byte));
    is_numeral.then_some(numeral.len())
}
