//! Which of the names under a key the text may mean.
//!
//! A key ignores case, inflection, signs and how pieces are joined. Here each name is held against the text,
//! piece by piece. The result is remembered, so it may depend only on the words, their gaps and their signs.

use compact_str::CompactString;
use sensemill_core::words;
use sensemill_vocabulary::spelling::{self, Ending, Gap, Sign, is_greek, is_short_form};
use sensemill_vocabulary::{Entry, NameKind, Reading};
use smallvec::SmallVec;

use crate::token::Phrase;

#[derive(Default)]
pub(crate) struct Chosen<'v> {
    /// One for each concept, in the order of their ids.
    pub(crate) readings: SmallVec<Reading<'v>, 4>,
    /// Whether those names have the sign before the phrase's first word, and that after its last.
    pub(crate) takes_signs: [bool; 2],
}

/// A piece of a name or of the text. Those of an ordinary name have no text.
#[derive(Clone, Default)]
struct Piece {
    text: CompactString,
    gap: Gap,
    signs: [Sign; 2],
}

type Pieces = SmallVec<Piece, 8>;

fn push_pieces(word: &str, gap: Gap, signs: [Sign; 2], out: &mut Pieces) {
    let start = out.len();
    let word = spelling::without_invisible(word);
    let pieces = spelling::pieces(spelling::singular_short_form(&word));
    out.extend(pieces.map(|text| Piece { text: text.into(), gap: Gap::None, ..Piece::default() }));
    if let Some(first) = out.get_mut(start) {
        first.gap = gap;
        first.signs[0] = signs[0];
    }
    if let Some(last) = out[start..].last_mut() {
        last.signs[1] = signs[1];
    }
}

fn pieces_of_name(name: &str, count: usize) -> Pieces {
    let mut pieces = Pieces::new();
    let mut previous_end = None;
    for word in words(name) {
        let gap =
            previous_end.replace(word.end).map_or(Gap::Blank, |end| Gap::between(name, end, word.start));
        let signs = [Sign::before(name, word.start).0, Sign::after(name, word.end).0];
        push_pieces(&name[word], gap, signs, &mut pieces);
    }
    pieces.resize(count, Piece::default());
    pieces
}

/// The readings that the phrase may mean.
pub(crate) fn choose<'v>(entry: Entry<'v>, phrase: Phrase<'_>) -> Chosen<'v> {
    let mut chosen = Chosen::default();
    let can_name = phrase.tokens.iter().any(|token| token.known.can_name(phrase.is_in_capitals));
    if !can_name || entry.readings().next().is_none() {
        return chosen;
    }
    let mut text = Pieces::new();
    for (index, token) in phrase.tokens.iter().enumerate() {
        push_pieces(phrase.word(index), token.gap, token.signs, &mut text);
    }
    let Some(last) = text.len().checked_sub(1) else { return chosen };
    let ending = phrase.last().known.ending;
    let mut least_distance = usize::MAX;
    for reading in entry.readings() {
        let name = pieces_of_name(reading.written, text.len());
        let comparison = Comparison { phrase, text: &text, name: &name, reading };
        let Some(signs_missed) = comparison.signs_missed().filter(|_| comparison.agrees()) else { continue };
        let distance = 2 * signs_missed + usize::from(reading.ending != ending);
        if distance < least_distance {
            least_distance = distance;
            chosen.readings.clear();
            chosen.takes_signs = [name[0].signs[0] != Sign::None, name[last].signs[1] != Sign::None];
        }
        if distance == least_distance {
            chosen.readings.push(reading);
        }
    }
    if last == 0 && phrase.tokens[0].known.is_short_form && !phrase.is_in_capitals {
        // "COLD" may be "cold" with emphasis, unless it is a short form itself. "CAT" hardly is "cat".
        let is_short = |reading: &Reading<'_>| reading.is_short_form() || is_symbol(reading);
        if text[0].text.len() <= 3 || chosen.readings.iter().any(is_short) {
            chosen.readings.retain(|reading| is_short(reading));
        }
    }
    chosen.readings.sort_unstable_by_key(|reading| reading.cui);
    chosen.readings.dedup_by_key(|reading| reading.cui);
    chosen
}

fn is_symbol(reading: &Reading<'_>) -> bool {
    matches!(reading.kind, NameKind::Symbol | NameKind::Alias)
}

fn is_number(piece: &Piece) -> bool {
    piece.text.starts_with(|first: char| first.is_ascii_digit())
}

/// A name and a phrase with the same key.
struct Comparison<'a> {
    phrase: Phrase<'a>,
    text: &'a [Piece],
    name: &'a [Piece],
    reading: Reading<'a>,
}

impl Comparison<'_> {
    fn agrees(&self) -> bool {
        let count = self.text.len();
        let has_case = !spelling::is_in_capitals(self.reading.written);
        // "IV injection" is not in "4 injections".
        let starts_alike = is_number(&self.text[0]) == is_number(&self.name[0]);
        starts_alike
            && (count > 1 || self.ending_agrees())
            && (1..count).all(|index| self.gap_agrees(index))
            && (!has_case || (0..count).all(|index| self.case_agrees(index)))
    }

    /// "discharged" may be "Discharge", but neither "led" nor "leading" is the metal.
    fn ending_agrees(&self) -> bool {
        let ending = self.phrase.last().known.ending;
        ending == self.reading.ending || ending != Ending::IRREGULAR_PAST && !self.reading.is_chemical()
    }

    /// How many signs only one of the two has. `None` if they are opposite, or a minus is missed inside.
    fn signs_missed(&self) -> Option<usize> {
        let mut missed = 0;
        for (index, (text, name)) in self.text.iter().zip(self.name).enumerate() {
            for side in 0..2 {
                let is_inside = side == 1 && index + 1 < self.text.len();
                match (text.signs[side], name.signs[side]) {
                    (written, named) if written == named => {}
                    (Sign::Plus, Sign::Minus) | (Sign::Minus, Sign::Plus) => return None,
                    (Sign::Minus, _) | (_, Sign::Minus) if is_inside => return None,
                    _ => missed += 1,
                }
            }
        }
        Some(missed)
    }

    fn gap_agrees(&self, index: usize) -> bool {
        let before = &self.text[index - 1].text;
        let piece = &self.text[index].text;
        match (self.text[index].gap, self.name[index].gap) {
            (Gap::Break, named) => named == Gap::Break,
            (Gap::Point, Gap::Point | Gap::Mark) => true,
            // "E. coli" and "St. John's wort" are written without the point too.
            (Gap::Point, Gap::Blank) if index == 1 => {
                before == "St" || before.len() == 1 && piece.starts_with(char::is_lowercase)
            }
            (Gap::Point, _) | (Gap::Mark, Gap::None) => false,
            // "CD 4" is "CD4", but "day 1" is not "Day1".
            (Gap::Blank, Gap::None) => {
                index > 1 && !is_number(&self.text[index - 1])
                    || is_short_form(before) && !self.phrase.is_in_capitals
                    || is_greek(piece)
                    || is_greek(before) && index > 1
            }
            // "In-patient" is not in "in patients".
            (Gap::Blank, Gap::Hyphen) => self.text.len() > 2 || !self.phrase.tokens[0].known.is_stop_word,
            _ => true,
        }
    }

    fn case_agrees(&self, index: usize) -> bool {
        let text = &self.text[index].text;
        let name = &self.name[index].text;
        // "Protein A" is not in "gives the protein a charge", nor "A Gene" in "a gene".
        let next_gap = self.text.get(index + 1).map_or(Gap::Blank, |next| next.gap);
        if text == "a" && next_gap == Gap::Blank && (index == 0 || self.text[index].gap == Gap::Blank) {
            return index > 0 && name != "A";
        }
        if text == name || self.phrase.is_in_capitals || self.is_numbered(index) {
            return true;
        }
        let is_alone = self.text.len() == 1;
        if is_alone && is_symbol(&self.reading) {
            // A protein is written in capitals, and a sentence starts with one.
            let is_capitalised =
                text.strip_prefix(char::is_uppercase) == name.strip_prefix(char::is_lowercase);
            return *text == name.to_uppercase() || is_capitalised && !is_short_form(name) && name.len() > 3;
        }
        let is_element = is_alone && matches!(name.as_bytes(), [b'A'..=b'Z', b'a'..=b'z']);
        let is_numeral = name.bytes().all(|byte| b"IVX".contains(&byte)) && index > 0;
        is_numeral || !is_short_form(name) && !is_element
    }

    /// Whether a piece has a number or a Greek letter attached, as in "Covid-19". That is no ordinary word,
    /// whatever its case.
    fn is_numbered(&self, index: usize) -> bool {
        let is_attached = |gap| matches!(gap, Gap::None | Gap::Hyphen);
        let is_index = |piece: &Piece| is_number(piece) || is_greek(&piece.text);
        let is_long = self.text[index].text.len() > 4;
        self.text.get(index + 1).is_some_and(|next| is_index(next) && (is_attached(next.gap) || is_long))
            || index > 0 && is_attached(self.text[index].gap) && is_index(&self.text[index - 1])
    }
}

/// Whether a match of several words stops inside a number, or runs over a comma and stops inside the next item,
/// as the name "Pain, Abdominal" does in "pain, abdominal cramps".
pub(crate) fn ends_badly(phrase: Phrase<'_>, words: usize) -> bool {
    let is_parted = |index: usize| phrase.tokens[index].gap.separator() == ',';
    let cuts_a_list =
        phrase.tokens.get(words).is_some_and(|next| !next.known.is_function_word && !is_parted(words))
            && (1..words).any(is_parted);
    let cuts_a_number = phrase.tokens[words - 1].known.is_slight
        && phrase.word(words - 1).ends_with(|last: char| last.is_ascii_digit())
        && matches!(phrase.after(words - 1).as_bytes(), [b'.', b'0'..=b'9', ..] | [b'%', ..]);
    cuts_a_list || cuts_a_number
}
