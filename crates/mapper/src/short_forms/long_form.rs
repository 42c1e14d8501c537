//! Which of the words beside a short form it stands for, and what they mean.

use sensemill_core::Result;
use sensemill_vocabulary::spelling::{Gap, is_greek};

use super::letters::Letters;
use super::shapes::{Place, Shape};
use crate::dictionary::Dictionary;
use crate::senses::Senses;
use crate::token::Phrase;

/// A long form and its senses, which are none if the vocabulary lacks it.
type Meaning<'a> = (Phrase<'a>, Senses);

/// "Alzheimer's disease patients (AD)" has one word too many.
const MOST_TRAILING_WORDS: usize = 2;

pub(super) fn find<'a>(place: &Place<'a>, dictionary: &mut Dictionary) -> Result<Option<Meaning<'a>>> {
    let mut search =
        Search { short: place.short, letters: Letters::of(place.short), shape: place.shape, dictionary };
    let meaning = match place.shape {
        Shape::InBrackets => search.before_bracket(place.beside)?,
        Shape::AfterComma => search.at_end_of(place.beside)?,
        Shape::Explained | Shape::BeforeComma => search.all_of(place.beside)?,
    };
    let Some((long, senses)) = meaning else { return Ok(None) };
    let usual = dictionary.whole(place.short)?;
    if !senses.is_empty() {
        let shared = dictionary.store.shared_by(senses, usual);
        return Ok(Some((long, if shared.is_empty() { senses } else { shared })));
    }
    // "idiopathic Parkinson's disease (PD)" keeps the usual sense that a name within it has.
    for start in (0..long.len()).filter(|_| !usual.is_empty()) {
        let within = dictionary.longest(long.slice(start..long.len()))?.senses;
        let shared = dictionary.store.shared_by(within, usual);
        if !shared.is_empty() {
            return Ok(Some((long, shared)));
        }
    }
    Ok(Some((long, senses)))
}

struct Search<'a, 'd> {
    short: Phrase<'a>,
    letters: Letters,
    shape: Shape,
    dictionary: &'d mut Dictionary,
}

impl<'a> Search<'a, '_> {
    fn all_of(&mut self, words: Phrase<'a>) -> Result<Option<Meaning<'a>>> {
        let long = words.slice(usize::from(words.len() > 1 && words.word(0) == "the")..words.len());
        let Some(cost) = self.cost_of(long.slice(locants(long)..long.len())).or_else(|| self.cost_of(long))
        else {
            return Ok(None);
        };
        let senses = self.dictionary.whole(long)?;
        Ok(self.is_plausible(cost, senses).then_some((long, senses)))
    }

    fn before_bracket(&mut self, words: Phrase<'a>) -> Result<Option<Meaning<'a>>> {
        let by_letters = self.at_end_of(words)?;
        if by_letters.is_some_and(|(_, senses)| !senses.is_empty()) {
            return Ok(by_letters);
        }
        if let Some(by_name) = self.name_at_end_of(words, by_letters.is_none())? {
            return Ok(Some(by_name));
        }
        let Some((long, _)) = by_letters else { return Ok(None) };
        for end in (1..long.len()).rev().take(MOST_TRAILING_WORDS) {
            let shorter = long.slice(0..end);
            if self.cost_of(shorter).is_some_and(|cost| Some(cost) < self.cost_of(long)) {
                let senses = self.dictionary.whole(shorter)?;
                if !senses.is_empty() {
                    return Ok(Some((shorter, senses)));
                }
            }
        }
        Ok(by_letters)
    }

    /// The last words that give the letters best. A name is preferred, unless initials show that it is too short.
    fn at_end_of(&mut self, words: Phrase<'a>) -> Result<Option<Meaning<'a>>> {
        let mut best: Option<(u32, Meaning<'a>)> = None;
        for start in self.starts(words) {
            let long = words.slice(start..words.len());
            let Some(cost) = self.cost_of(long) else { continue };
            let (long, senses) = self.with_locants(words, start)?;
            let is_better =
                best.is_none_or(|(least, (_, held))| match (senses.is_empty(), held.is_empty()) {
                    (false, true) => true,
                    (true, false) => cost == 0 && least > 0,
                    _ => cost < least,
                });
            if is_better && self.is_plausible(cost, senses) {
                best = Some((cost, (long, senses)));
            }
        }
        Ok(best.map(|(_, meaning)| meaning))
    }

    /// The longest name that ends the words, if the vocabulary has the short form for it too, as with
    /// "serotonin (5-HT)", or if nothing better has its letters, as with "fluorouracil (5-FU)".
    fn name_at_end_of(&mut self, words: Phrase<'a>, takes_scattered: bool) -> Result<Option<Meaning<'a>>> {
        let is_shaped = self.short.tokens.iter().any(|token| token.known.is_short_form);
        let usual = self.dictionary.whole(self.short)?;
        if !is_shaped && (usual.is_empty() || self.letters.len() > 3) {
            return Ok(None);
        }
        for start in self.starts(words).rev() {
            let long = words.slice(start..words.len());
            let senses = self.dictionary.whole(long)?;
            if !senses.is_empty() && self.is_longer(long) {
                let is_scattered = takes_scattered && is_shaped && self.letters.are_scattered_in(long);
                let is_meant = is_scattered || !self.dictionary.store.shared_by(senses, usual).is_empty();
                return Ok(is_meant.then_some((long, senses)));
            }
        }
        Ok(None)
    }

    /// Where a long form may start, nearest first.
    fn starts(&self, words: Phrase<'_>) -> std::iter::Rev<std::ops::Range<usize>> {
        let mut first = words.len().saturating_sub(1);
        let mut counted = 1;
        while first > 0 && counted < self.letters.most_words() {
            let gap = words.tokens[first].gap;
            if gap == Gap::Break
                || gap == Gap::Comma && words.gap_before(first).contains([';', ':', '(', '['])
            {
                break;
            }
            first -= 1;
            counted += usize::from(!words.tokens[first].known.is_slight);
        }
        (first..words.len()).rev()
    }

    /// The words from `start`, with the "2,4-" before "dinitrophenol" unless only the rest is a name.
    fn with_locants(&mut self, words: Phrase<'a>, start: usize) -> Result<Meaning<'a>> {
        let is_attached = |&index: &usize| {
            matches!(words.tokens[index + 1].gap, Gap::Hyphen | Gap::Mark) && is_locant(words, index)
        };
        let first = start - (0..start).rev().take_while(is_attached).count();
        for from in first..=start {
            let long = words.slice(from..words.len());
            let senses = self.dictionary.whole(long)?;
            if !senses.is_empty() {
                return Ok((long, senses));
            }
        }
        Ok((words.slice(first..words.len()), Senses::default()))
    }

    /// "in the IL-2 group (IL-2)" and "and controls (AC)" define nothing.
    fn cost_of(&self, long: Phrase<'_>) -> Option<u32> {
        let cost = self.letters.cost_in(long)?;
        let first = long.tokens[0].known;
        let is_prefix = long.tokens.get(1).is_some_and(|next| next.gap == Gap::Hyphen);
        let starts_well =
            !first.is_function_word || first.is_short_form || is_prefix || cost == 0 && long.len() > 2;
        (starts_well && self.is_longer(long)).then_some(cost)
    }

    fn is_longer(&self, long: Phrase<'_>) -> bool {
        let short = self.short.written();
        let repeats =
            |start: usize| long.slice(start..long.len().min(start + self.short.len())).written() == short;
        long.written().len() > self.letters.len() + 1 && !(0..long.len()).any(repeats)
    }

    /// The less a shape and a short form stand out, the better the letters must fit.
    fn is_plausible(&self, cost: u32, senses: Senses) -> bool {
        let letters = self.letters.len() as u32;
        let is_named = !senses.is_empty();
        let written = self.short.written();
        let is_wordlike = !written.chars().skip(1).any(|next| next.is_uppercase() || next.is_numeric());
        match self.shape {
            _ if letters == 1 => self.shape == Shape::InBrackets && is_named && cost == 0,
            Shape::AfterComma | Shape::BeforeComma => cost == 0 || is_named && letters > 2 && cost <= letters,
            Shape::Explained if is_wordlike => cost == 0 || is_named && letters <= 4 && cost < 2 * letters,
            Shape::Explained => is_named || cost <= letters,
            Shape::InBrackets if is_wordlike => {
                is_named || cost < letters || letters <= 4 && cost < 2 * letters
            }
            Shape::InBrackets => is_named || cost <= 2 * letters + 4,
        }
    }
}

fn is_locant(words: Phrase<'_>, index: usize) -> bool {
    let word = words.word(index);
    words.tokens[index].known.is_slight
        || is_greek(word)
        || word.starts_with(|first: char| first.is_ascii_digit())
}

/// How many locants the words start with, short of all of them.
fn locants(words: Phrase<'_>) -> usize {
    (0..words.len() - 1).take_while(|&index| is_locant(words, index)).count()
}
