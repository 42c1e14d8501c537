//! Short forms that a document defines, as in "acute coronary syndrome (ACS)".
//!
//! [`shapes`] finds the places where a definition may stand, [`long_form`] decides which words the short form
//! stands for, and [`letters`] measures how well they give its letters.

mod letters;
mod long_form;
mod shapes;

use compact_str::CompactString;
use hashbrown::HashMap;
use sensemill_core::{Document, Result};
use sensemill_vocabulary::spelling::singular_short_form;

use crate::dictionary::{Dictionary, Match};
use crate::senses::Senses;
use crate::token::Phrase;

/// The short forms of one document. The first definition of each holds throughout.
#[derive(Debug, Default)]
pub(crate) struct Definitions {
    /// By their words run together, so that "Ang II" is "AngII". A long form that the vocabulary lacks has no
    /// senses, which keeps the short form from meaning something else.
    senses: HashMap<CompactString, Senses>,
    /// A bit for the first byte of each, which spares most words a lookup.
    starts: u128,
    most_words: usize,
}

fn start_bit(phrase: Phrase<'_>) -> u128 {
    1 << (phrase.text.as_bytes()[phrase.tokens[0].start as usize] % 128)
}

fn run_together(short: Phrase<'_>) -> CompactString {
    let words: CompactString = (0..short.len()).map(|index| short.word(index)).collect();
    singular_short_form(&words).into()
}

impl Definitions {
    pub(crate) fn clear(&mut self) {
        self.senses.clear();
        self.starts = 0;
        // "IL6" is also written "IL-6".
        self.most_words = 2;
    }

    /// The longest defined short form that the phrase starts with.
    #[inline]
    pub(crate) fn starting(&self, phrase: Phrase<'_>) -> Option<Match> {
        if self.starts & start_bit(phrase) == 0 {
            return None;
        }
        let rest = phrase.tokens[1..].iter().take(self.most_words - 1);
        let most = 1 + rest.take_while(|token| token.gap.separator() == ' ').count();
        (1..=most).rev().find_map(|words| {
            let senses = self.whole(phrase.slice(0..words))?;
            Some(Match { words, senses, ..Match::default() })
        })
    }

    /// The senses of the phrase, if all of it is a defined short form.
    pub(crate) fn whole(&self, phrase: Phrase<'_>) -> Option<Senses> {
        let written = run_together(phrase);
        if written.len() == 1 && !shapes::letter_stands_alone(phrase) {
            return None;
        }
        // "Mabs" and "Mab".
        let singular = || self.senses.get(written.strip_suffix('s').filter(|stem| stem.len() > 2)?);
        self.senses.get(&written).or_else(singular).copied()
    }

    /// Adds the definitions that a sentence makes.
    pub(crate) fn find(
        &mut self,
        sentence: Phrase<'_>,
        dictionary: &mut Dictionary,
        document: &mut Document,
    ) -> Result<()> {
        shapes::for_each(sentence, |place| {
            let written = run_together(place.short);
            if self.senses.contains_key(&written) {
                return Ok(true);
            }
            let Some((long, senses)) = long_form::find(&place, dictionary)? else { return Ok(false) };
            self.senses.insert(written, senses);
            self.starts |= start_bit(place.short);
            self.most_words = self.most_words.max(place.short.len());
            document.push_short_form(singular_short_form(place.short.written_whole()), long.written_whole());
            Ok(true)
        })
    }
}
