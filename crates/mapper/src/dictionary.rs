//! Which concepts a run of words names.

use std::cell::OnceCell;

use compact_str::CompactString;
use hashbrown::HashMap;
use sensemill_core::Result;
use sensemill_vocabulary::spelling::{Gap, Speller};
use sensemill_vocabulary::{Entry, Vocabulary};

use crate::known::Known;
use crate::readings::{Chosen, choose, ends_badly};
use crate::senses::{SenseStore, Senses};
use crate::token::{Phrase, Token};

/// What a remembered word may take: its slot and a run's while the tables double, and its share of the senses.
const BYTES_A_WORD: usize = 300;

/// The words that a phrase starts with, and what they name.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Match {
    pub(crate) words: usize,
    pub(crate) senses: Senses,
    /// Whether the name takes in the sign before its first word, and that after its last.
    pub(crate) takes_signs: [bool; 2],
}

/// What follows from the spelling of several words, or of one with a sign or in a sentence of capitals.
#[derive(Clone, Copy, Debug, Default)]
struct Run {
    number: u32,
    longest: u8,
    takes_signs: [bool; 2],
    senses: Senses,
}

/// The vocabulary, behind a memory of recent words and runs of words.
#[derive(Debug, Default)]
pub(crate) struct Dictionary {
    pub(crate) vocabulary: Option<Vocabulary>,
    /// For when there is no vocabulary to lend its own.
    speller: OnceCell<Speller>,
    memory: usize,
    words: HashMap<CompactString, Known>,
    /// By the number of the run before the last word, that of the word, and its gap and signs.
    runs: HashMap<(u32, u32, u8), Run>,
    keys: String,
    pub(crate) store: SenseStore,
    key: String,
}

impl Dictionary {
    pub(crate) fn new(vocabulary: Option<&Vocabulary>, memory: usize) -> Self {
        Self { vocabulary: vocabulary.cloned(), memory, ..Self::default() }
    }

    /// Keeps memory flat. Call it only between documents.
    pub(crate) fn trim(&mut self) {
        if self.words.len().max(self.runs.len()) > self.memory / BYTES_A_WORD
            || self.keys.len() + self.store.bytes() > self.memory / 6
        {
            self.words.clear();
            self.runs.clear();
            self.keys.clear();
            self.store.clear();
        }
    }

    #[inline]
    pub(crate) fn word(&mut self, word: &str) -> Result<Known> {
        match self.words.get(word) {
            Some(&known) => Ok(known),
            None => self.learn(word),
        }
    }

    fn learn(&mut self, word: &str) -> Result<Known> {
        let number = self.next_number();
        let speller = match &self.vocabulary {
            Some(vocabulary) => vocabulary.speller(),
            None => self.speller.get_or_init(Speller::default),
        };
        let mut known = Known::new(word, number, speller, &mut self.keys);
        let key = &self.keys[known.key.range()];
        if let Some(vocabulary) = &self.vocabulary
            && let Some(start) = vocabulary.entry(Entry::prefix(key))?
        {
            known.longest = start.longest as u8;
            let is_whole = usize::from(known.pieces) <= Entry::PREFIX_PIECES;
            if let Some(entry) = if is_whole { Some(start) } else { vocabulary.entry(key)? } {
                let token = [Token { known, ..Token::new(0..word.len()) }];
                known.senses =
                    self.store.add(vocabulary, &choose(entry, Phrase::part(word, &token)).readings)?;
            }
        }
        self.words.insert(word.into(), known);
        Ok(known)
    }

    /// The longest name that the phrase starts with, or one word and no senses.
    #[inline]
    pub(crate) fn longest(&mut self, phrase: Phrase<'_>) -> Result<Match> {
        let first = &phrase.tokens[0];
        let Known { pieces, longest, hash, senses, .. } = first.known;
        let may_go_on = |vocabulary: &Vocabulary| {
            let may_follow = |next: &Token| pieces > 1 || vocabulary.may_start_with(hash, next.known.hash);
            longest > pieces && phrase.tokens.get(1).is_some_and(may_follow)
        };
        if phrase.is_in_capitals || first.has_sign() || self.vocabulary.as_ref().is_some_and(may_go_on) {
            return self.search(phrase);
        }
        Ok(Match { words: 1, senses, ..Match::default() })
    }

    fn search(&mut self, phrase: Phrase<'_>) -> Result<Match> {
        let first = phrase.tokens[0].known;
        let mut pieces = usize::from(first.pieces);
        let mut run =
            Run { number: first.number, longest: first.longest, senses: first.senses, ..Run::default() };
        if phrase.is_in_capitals || phrase.tokens[0].has_sign() {
            let number = u32::MAX - u32::from(phrase.is_in_capitals);
            run = self.extend(Run { number, ..run }, phrase.slice(0..1), pieces)?;
        }
        let mut best = Match { words: 1, senses: run.senses, takes_signs: run.takes_signs };
        for words in 2..=phrase.len() {
            pieces += usize::from(phrase.tokens[words - 1].known.pieces);
            if pieces > usize::from(run.longest) {
                break;
            }
            run = self.extend(run, phrase.slice(0..words), pieces)?;
            if !run.senses.is_empty() && !ends_badly(phrase, words) {
                best = Match { words, senses: run.senses, takes_signs: run.takes_signs };
            }
        }
        Ok(best)
    }

    /// The run of all the phrase's words, given that of all but the last.
    #[inline]
    fn extend(&mut self, before: Run, phrase: Phrase<'_>, pieces: usize) -> Result<Run> {
        let Token { known, gap, signs, .. } = phrase.last();
        let gap = if phrase.len() > 1 { *gap } else { Gap::Blank };
        let step = (before.number, known.number, (gap as u8) << 4 | (signs[0] as u8) << 2 | signs[1] as u8);
        if let Some(&run) = self.runs.get(&step) {
            return Ok(run);
        }
        self.key.clear();
        for (index, token) in phrase.tokens.iter().enumerate() {
            if index > 0 {
                self.key.push(token.gap.separator());
            }
            self.key.push_str(&self.keys[token.known.key.range()]);
        }
        let mut run = Run { number: self.next_number(), ..Run::default() };
        if let Some(vocabulary) = &self.vocabulary
            && let Some(entry) = vocabulary.entry(&self.key)?
        {
            let Chosen { readings, takes_signs } = choose(entry, phrase);
            run.longest = entry.longest as u8;
            run.senses = self.store.add(vocabulary, &readings)?;
            run.takes_signs = takes_signs;
        }
        if pieces > Entry::PREFIX_PIECES {
            run.longest = before.longest;
        }
        self.runs.insert(step, run);
        Ok(run)
    }

    fn next_number(&self) -> u32 {
        (self.words.len() + self.runs.len()) as u32
    }

    /// The senses of the phrase as a whole.
    pub(crate) fn whole(&mut self, phrase: Phrase<'_>) -> Result<Senses> {
        let found = self.longest(phrase)?;
        Ok(if found.words == phrase.len() { found.senses } else { Senses::default() })
    }
}
