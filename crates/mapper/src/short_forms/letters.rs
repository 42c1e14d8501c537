//! How well some words give the letters of a short form.
//!
//! As in Schwartz and Hearst's method (2003), the letters must occur in order, the first at the start. Of the ways
//! in which they do, the cheapest counts, so that initials beat letters from inside words.

use sensemill_vocabulary::spelling::{is_greek, pieces, push_plain, singular_short_form};
use smallvec::SmallVec;

use crate::token::Phrase;

/// The cost of a letter that follows the one before in its word, and of one from elsewhere in a word.
const NEXT_LETTER: u32 = 1;
const INNER_LETTER: u32 = 2;
/// The cost of a word that gives no letter. A function word, a number or a lone letter is free.
const UNUSED_WORD: u32 = 4;

const IMPOSSIBLE: u32 = 1 << 20;

/// The letters and digits of a short form, in lower case.
pub(super) struct Letters(SmallVec<u8, 16>);

/// Calls `each` with every piece in lower case, and whether it may go unused. A Greek letter counts as one.
fn for_each_piece(phrase: Phrase<'_>, mut each: impl FnMut(&[u8], bool)) {
    let mut plain = String::new();
    for (index, token) in phrase.tokens.iter().enumerate() {
        for piece in pieces(singular_short_form(phrase.word(index))) {
            plain.clear();
            push_plain(piece, &mut plain);
            let length = if is_greek(piece) { plain.len().min(1) } else { plain.len() };
            let is_free = token.known.is_function_word || token.known.is_slight || length < plain.len();
            each(&plain.as_bytes()[..length], is_free);
        }
    }
}

/// The least costs of having matched some letters, by how the current word has been used.
#[derive(Clone, Copy)]
struct Costs {
    unused: u32,
    used: u32,
    just_used: u32,
}

impl Costs {
    const NONE: Self = Self { unused: IMPOSSIBLE, used: IMPOSSIBLE, just_used: IMPOSSIBLE };
}

impl Letters {
    pub(super) fn of(short: Phrase<'_>) -> Self {
        let mut letters = SmallVec::new();
        for_each_piece(short, |piece, _| letters.extend(piece));
        Self(letters)
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// Schwartz and Hearst's limit, and a little more for the words that chemists cut a name into.
    pub(super) fn most_words(&self) -> usize {
        (self.len() + 5).min(2 * self.len()) + 1
    }

    /// Nothing for initials, and `None` if the words do not give the letters.
    pub(super) fn cost_in(&self, long: Phrase<'_>) -> Option<u32> {
        let first = long.word(0).as_bytes()[0];
        if first.is_ascii() && Some(&first.to_ascii_lowercase()) != self.0.first() {
            return None;
        }
        let mut costs: SmallVec<Costs, 16> = std::iter::repeat_n(Costs::NONE, self.len() + 1).collect();
        costs[0].unused = 0;
        for_each_piece(long, |piece, is_free| {
            for (place, &character) in piece.iter().enumerate() {
                for matched in (1..=self.len()).rev() {
                    let Costs { unused, used, just_used } = costs[matched - 1];
                    let cost = match place {
                        _ if self.0[matched - 1] != character => IMPOSSIBLE,
                        0 => unused,
                        _ => (just_used + NEXT_LETTER).min(unused.min(used) + INNER_LETTER),
                    };
                    costs[matched].used = costs[matched].used.min(costs[matched].just_used);
                    costs[matched].just_used = cost;
                }
                costs[0] = Costs::NONE;
            }
            for state in &mut costs {
                let skipped = state.unused + if is_free { 0 } else { UNUSED_WORD };
                *state = Costs { unused: skipped.min(state.used).min(state.just_used), ..Costs::NONE };
            }
        });
        let cost = costs[self.len()].unused;
        (cost < IMPOSSIBLE).then_some(cost)
    }

    /// Whether the words have the letters in one of three looser ways. Digits do not count.
    pub(super) fn are_scattered_in(&self, long: Phrase<'_>) -> bool {
        let letters: SmallVec<u8, 16> = self.0.iter().copied().filter(u8::is_ascii_alphabetic).collect();
        let mut written = SmallVec::<u8, 64>::new();
        let mut initials = SmallVec::<u8, 16>::new();
        for_each_piece(long, |piece, is_free| {
            written.extend(piece);
            initials.extend(piece.first().copied().filter(|_| !is_free));
        });
        // "EOP" for "immunoelectroosmophoresis".
        let mut rest = written.iter();
        let are_in_order = letters.len() > 2 && letters.iter().all(|letter| rest.any(|next| next == letter));
        // "DM2" for "type 2 diabetes mellitus".
        let are_initials = letters.len() > 1 && letters.iter().all(|letter| initials.contains(letter));
        // "DPH" for "phenytoin", and "T3" for "triiodothyronine", but not "p53" for "protein".
        let missing = letters.iter().filter(|letter| !written.contains(letter)).count();
        let has_start = initials.first().is_some_and(|first| letters.contains(first));
        let are_enough =
            if letters.len() == 1 { self.len() == 2 } else { missing <= usize::from(letters.len() > 2) };
        are_in_order || are_initials || has_start && are_enough
    }
}
