//! Which of the names under a key the text may mean.

use sensemill_vocabulary::{Entry, Reading, spelling};
use smallvec::SmallVec;

use crate::token::Phrase;

/// One reading for each concept that the phrase may mean, given its case and inflection.
pub(crate) fn choose<'v>(entry: Entry<'v>, phrase: Phrase<'_>) -> SmallVec<[Reading<'v>; 4]> {
    let Phrase { tokens, is_in_capitals, .. } = phrase;
    let mut readings = SmallVec::<[Reading<'v>; 4]>::new();
    if tokens.iter().any(|token| token.known.can_name(is_in_capitals)) {
        readings.extend(entry.readings().filter(|reading| has_case(phrase, reading.case)));
    }
    if tokens.len() == 1 && tokens[0].known.is_short_form && !is_in_capitals {
        // "COLD" may be "cold" with emphasis, unless it is a short form itself. "CAT" hardly is "cat".
        let may_be_a_word = spelling::singular_short_form(phrase.word(0)).len() > 3;
        if !may_be_a_word || readings.iter().any(|reading| !reading.case.is_empty()) {
            readings.retain(|reading| !reading.case.is_empty());
        }
    }
    let ending = tokens[tokens.len() - 1].known.ending;
    if readings.iter().any(|reading| reading.ending == ending) {
        readings.retain(|reading| reading.ending == ending);
    }
    readings.sort_unstable_by_key(|reading| reading.cui);
    readings.dedup_by_key(|reading| reading.cui);
    readings
}

/// Whether the phrase spells a name's short forms as the name does.
fn has_case(phrase: Phrase<'_>, case: &str) -> bool {
    let agrees = |(index, kept): (usize, &str)| {
        let word = spelling::singular_short_form(phrase.word(index));
        kept.is_empty() || kept == word || phrase.is_in_capitals && kept.eq_ignore_ascii_case(word)
    };
    case.is_empty() || (0..phrase.tokens.len()).zip(case.split(' ')).all(agrees)
}

/// Whether a match runs over a comma and stops inside the next item, as the name "Pain, Abdominal" does
/// in "pain, abdominal cramps".
pub(crate) fn cuts_a_list(phrase: Phrase<'_>, length: usize) -> bool {
    let is_parted = |index| spelling::separator(phrase.gap_before(index)) == ',';
    phrase.tokens.get(length).is_some_and(|next| !next.known.is_function_word && !is_parted(length))
        && (1..length).any(is_parted)
}
