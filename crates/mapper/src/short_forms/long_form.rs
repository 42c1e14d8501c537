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

const ENDS_CLAUSE: [char; 8] = [';', ':', '(', '[', '=', '<', '>', '\n'];

/// "Alzheimer's disease patients (AD)" has one word too many.
const MOST_TRAILING_WORDS: usize = 2;

pub(super) fn find<'a>(place: &Place<'a>, dictionary: &mut Dictionary) -> Result<Option<Meaning<'a>>> {
    let mut search =
        Search { short: place.short, letters: Letters::of(place.short), shape: place.shape, dictionary };
    let meaning = match place.shape {
        Shape::InBrackets => search.before_bracket(place.beside)?,
        Shape::Attached | Shape::AfterComma => search.at_end_of(place.beside)?,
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
        Ok(self.is_plausible(long, cost, senses).then_some((long, senses)))
    }

    fn before_bracket(&mut self, words: Phrase<'a>) -> Result<Option<Meaning<'a>>> {
        let by_letters = self.at_end_of(words)?;
        if by_letters.is_some_and(|(_, senses)| !senses.is_empty()) {
            return Ok(by_letters);
        }
        let fits_well = |&(long, _): &Meaning<'_>| self.cost_of(long) <= Some(self.letters.len() as u32);
        let words_to_cover = by_letters.filter(fits_well).map_or(0, |(long, _)| long.len());
        if let Some(by_name) = self.name_at_end_of(words, words_to_cover)? {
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
        let mut counted = 0;
        for start in (clause_start(words)..words.len()).rev() {
            counted += usize::from(!words.tokens[start].known.is_slight);
            if counted > self.letters.most_words() {
                break;
            }
            let long = words.slice(start..words.len());
            let Some(cost) = self.cost_of(long) else { continue };
            let (long, senses) = self.with_locants(words, start)?;
            let is_better =
                best.is_none_or(|(least, (_, held))| match (senses.is_empty(), held.is_empty()) {
                    (false, true) => true,
                    (true, false) => cost == 0 && least > 0,
                    _ => cost < least,
                });
            if is_better && self.is_plausible(long, cost, senses) {
                best = Some((cost, (long, senses)));
            }
        }
        Ok(best.map(|(_, meaning)| meaning))
    }

    /// The longest name that ends the words, if the vocabulary has the short form for it too, as with
    /// "serotonin (5-HT)", or if it has most of its letters and at least this many words.
    fn name_at_end_of(&mut self, words: Phrase<'a>, fewest_words: usize) -> Result<Option<Meaning<'a>>> {
        let has_word =
            |word: &str| word.len() > 3 && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
        let has_mark = self.short.written().contains(|mark: char| mark.is_uppercase() || mark.is_numeric());
        if !has_mark
            || self.letters.len() < 2
            || (0..self.short.len()).any(|index| has_word(self.short.word(index)))
        {
            return Ok(None);
        }
        let usual = self.dictionary.whole(self.short)?;
        for start in clause_start(words)..words.len() {
            let long = words.slice(start..words.len());
            let senses = self.dictionary.whole(long)?;
            if !senses.is_empty() && self.is_longer(long) {
                let is_meant = long.len() >= fewest_words && self.letters.are_scattered_in(long)
                    || !self.dictionary.store.shared_by(senses, usual).is_empty();
                return Ok(is_meant.then_some((long, senses)));
            }
        }
        Ok(None)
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
        // "(S)-ketamine" starts in a bracket, and "(group 1) and controls" leaves one.
        let is_in_one_clause =
            || long.unmatched_brackets()[0] == 0 || long.len() > 1 && long.gap_before(1).ends_with('-');
        (starts_well && self.is_longer(long) && is_in_one_clause()).then_some(cost)
    }

    fn is_longer(&self, long: Phrase<'_>) -> bool {
        let short = self.short.written();
        let repeats =
            |start: usize| long.slice(start..long.len().min(start + self.short.len())).written() == short;
        long.written().len() > self.letters.len() + 1 && !(0..long.len()).any(repeats)
    }

    /// The less a shape and a short form stand out, the better the letters must fit.
    fn is_plausible(&self, long: Phrase<'_>, cost: u32, senses: Senses) -> bool {
        let letters = self.letters.len() as u32;
        let is_named = !senses.is_empty();
        let written = self.short.written();
        let is_wordlike = !written.chars().skip(1).any(|next| next.is_uppercase() || next.is_numeric());
        let has_comma = long.tokens[1..].iter().any(|token| token.gap.separator() == ',');
        match self.shape {
            _ if letters == 1 => self.shape == Shape::InBrackets && is_named && cost == 0,
            _ if has_comma && !is_named => cost <= letters / 2,
            Shape::AfterComma | Shape::BeforeComma => cost == 0,
            Shape::Attached => cost <= letters || is_named && letters > 2,
            Shape::Explained if is_wordlike => cost == 0 || is_named && cost < 2 * letters,
            Shape::Explained => is_named || cost <= letters,
            Shape::InBrackets if is_wordlike => {
                is_named || cost < letters || letters <= 4 && cost < 2 * letters
            }
            Shape::InBrackets => is_named || cost <= 2 * letters + 4,
        }
    }
}

/// The first of the words that are in the same clause as the last.
fn clause_start(words: Phrase<'_>) -> usize {
    let starts_clause = |&index: &usize| {
        words.tokens[index].gap.separator() == ',' && words.gap_before(index).contains(ENDS_CLAUSE)
    };
    (1..words.len()).rfind(starts_clause).unwrap_or(0)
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
