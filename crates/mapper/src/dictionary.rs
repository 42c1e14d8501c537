//! Which concepts a run of words names.

use std::cell::OnceCell;
use std::ops::Range;

use hashbrown::HashMap;
use sensemill_core::{Numbering, Result};
use sensemill_vocabulary::spelling::{Gap, Speller};
use sensemill_vocabulary::{KeyHash, Vocabulary};
use smallvec::SmallVec;

use crate::known::Known;
use crate::readings::{Chosen, choose, ends_badly};
use crate::senses::{SenseStore, Senses};
use crate::token::{Phrase, Token};

/// What a remembered word or run may take: its slot in a table that has just doubled, and its key.
const BYTES_A_SLOT: usize = 140;

/// The words that a phrase starts with, and what they name.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Match {
    pub(crate) words: usize,
    pub(crate) senses: Senses,
    /// Whether the name takes in the sign before its first word, and that after its last.
    pub(crate) takes_signs: [bool; 2],
}

/// A word of up to 15 bytes and its length, which compare and hash as two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct ShortWord(u64, u64);

impl ShortWord {
    #[inline]
    fn at(text: &str, place: Range<usize>) -> Option<Self> {
        if place.len() > 15 {
            return None;
        }
        let bytes = text.as_bytes()[place.start..].first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 16];
            padded[..place.len()].copy_from_slice(&text.as_bytes()[place.clone()]);
            padded
        });
        let packed =
            u128::from_le_bytes(bytes) & ((1 << (8 * place.len())) - 1) | (place.len() as u128) << 120;
        Some(Self(packed as u64, (packed >> 64) as u64))
    }
}

/// The vocabulary, behind a memory of recent words and runs of words.
#[derive(Debug, Default)]
pub(crate) struct Dictionary {
    pub(crate) vocabulary: Option<Vocabulary>,
    pub(crate) numbering: Numbering,
    pub(crate) store: SenseStore,
    /// For when there is no vocabulary to lend its own.
    speller: OnceCell<Speller>,
    memory: usize,
    short_words: HashMap<ShortWord, Known>,
    long_words: HashMap<Box<str>, Known>,
    /// Several words, or one with a sign or in a sentence of capitals, by their [codes](code_of).
    runs: HashMap<SmallVec<u32, 4>, (Senses, [bool; 2])>,
    /// The keys of the words end to end, and where each ends.
    keys: String,
    key_ends: Vec<u32>,
    key: String,
}

/// All that a word brings to a match. The longest text has fewer than 2^24 different words.
#[inline]
fn code_of(token: &Token, gap: Gap, is_in_capitals: bool) -> u32 {
    let [before, after] = token.signs.map(|sign| sign as u32);
    token.known.index << 8 | u32::from(is_in_capitals) << 7 | (gap as u32) << 4 | before << 2 | after
}

#[inline]
fn extended(key: KeyHash, next: &Token) -> KeyHash {
    key.then(next.gap.separator(), next.known.hash, next.known.pieces.into())
}

impl Dictionary {
    pub(crate) fn new(vocabulary: Option<&Vocabulary>, memory: usize) -> Self {
        Self { vocabulary: vocabulary.cloned(), numbering: Numbering::unique(), memory, ..Self::default() }
    }

    /// Keeps memory flat. Call it only between documents.
    pub(crate) fn trim(&mut self) {
        let slots = self.key_ends.len() + self.runs.len();
        if slots * BYTES_A_SLOT + 2 * self.keys.len() + self.store.bytes() > self.memory {
            self.numbering = Numbering::unique();
            self.short_words.clear();
            self.long_words.clear();
            self.runs.clear();
            self.keys.clear();
            self.key_ends.clear();
            self.store.clear();
        }
    }

    /// What is known of the word at these bytes.
    #[inline]
    pub(crate) fn word(&mut self, text: &str, place: Range<usize>) -> Result<Known> {
        let short = ShortWord::at(text, place.clone());
        let known = match short {
            Some(short) => self.short_words.get(&short),
            None => self.long_words.get(&text[place.clone()]),
        };
        match known {
            Some(&known) => Ok(known),
            None => self.learn(&text[place], short),
        }
    }

    #[cold]
    fn learn(&mut self, word: &str, short: Option<ShortWord>) -> Result<Known> {
        let speller = match &self.vocabulary {
            Some(vocabulary) => vocabulary.speller(),
            None => self.speller.get_or_init(Speller::default),
        };
        let start = self.keys.len();
        let mut known = Known::new(word, self.key_ends.len() as u32, speller, &mut self.keys);
        self.key_ends.push(self.keys.len() as u32);
        if let Some(vocabulary) = &self.vocabulary {
            let prospect = vocabulary.prospect(known.hash)?;
            known.starts_name = prospect.starts_name;
            known.may_be_name = prospect.is_name;
            if prospect.is_name
                && let Some(entry) = vocabulary.entry(&self.keys[start..])?
            {
                let token = [Token { known, ..Token::new(0..word.len()) }];
                known.senses =
                    self.store.add(vocabulary, &choose(entry, Phrase::part(word, &token)).readings)?;
            }
        }
        match short {
            Some(short) => self.short_words.insert(short, known),
            None => self.long_words.insert(word.into(), known),
        };
        Ok(known)
    }

    /// Asks the filter about each pair of words, and readies its answer for the word after a promising pair.
    pub(crate) fn read_pairs(&self, tokens: &mut [Token]) -> Result<()> {
        let Some(vocabulary) = &self.vocabulary else { return Ok(()) };
        for [first, second] in tokens.array_windows() {
            vocabulary.prefetch(extended(first.known.hash, second));
        }
        for index in 1..tokens.len() {
            let pair = extended(tokens[index - 1].known.hash, &tokens[index]);
            tokens[index].with_previous = vocabulary.prospect(pair)?;
            if let Some(third) = tokens.get(index + 1).filter(|_| tokens[index].with_previous.starts_name) {
                vocabulary.prefetch(extended(pair, third));
            }
        }
        Ok(())
    }

    /// The longest name that the phrase starts with, or one word and no senses.
    #[inline]
    pub(crate) fn longest(&mut self, phrase: Phrase<'_>) -> Result<Match> {
        let first = &phrase.tokens[0];
        let mut best = Match { words: 1, senses: first.known.senses, ..Match::default() };
        if (phrase.is_in_capitals || first.has_sign()) && first.known.may_be_name {
            best = self.look_up(phrase.slice(0..1))?;
        }
        let mut hash = first.known.hash;
        let mut goes_on = first.known.starts_name;
        let mut words = 1;
        while goes_on
            && let Some(next) = phrase.tokens.get(words)
            && let Some(vocabulary) = &self.vocabulary
        {
            hash = extended(hash, next);
            let prospect = if words == 1 { next.with_previous } else { vocabulary.prospect(hash)? };
            goes_on = prospect.starts_name;
            words += 1;
            if prospect.is_name {
                let found = self.look_up(phrase.slice(0..words))?;
                if !found.senses.is_empty() && !ends_badly(phrase, words) {
                    best = found;
                }
            }
        }
        let has_salt =
            first.known.is_salt || phrase.tokens.get(best.words).is_some_and(|next| next.known.is_salt);
        Ok(if has_salt { self.with_salt(phrase, best).unwrap_or(best) } else { best })
    }

    /// "atropine sulfate" and "sodium valproate" are the drug, where the vocabulary lacks the salt.
    fn with_salt(&mut self, phrase: Phrase<'_>, found: Match) -> Option<Match> {
        let next = phrase.tokens.get(1).filter(|next| found.words == 1 && next.gap == Gap::Blank)?;
        let (drug, senses) = match next.known.is_salt {
            true => (phrase.word(0), found.senses),
            false if phrase.word(0).eq_ignore_ascii_case("sodium") => (phrase.word(1), next.known.senses),
            false => return None,
        };
        // "magnesium sulfate" and "ethyl acetate" are compounds of their own.
        let is_drug = drug.len() > 6 && !drug.ends_with("ium") && !drug.ends_with("yl");
        let senses = is_drug.then(|| self.store.chemicals_of(senses))??;
        Some(Match { words: 2, senses, ..Match::default() })
    }

    /// The senses of the phrase as a whole.
    pub(crate) fn whole(&mut self, phrase: Phrase<'_>) -> Result<Senses> {
        let found = self.longest(phrase)?;
        Ok(if found.words == phrase.len() { found.senses } else { Senses::default() })
    }

    /// What exactly these words name.
    #[inline(never)]
    fn look_up(&mut self, phrase: Phrase<'_>) -> Result<Match> {
        let gap_before = |index: usize| if index == 0 { Gap::Blank } else { phrase.tokens[index].gap };
        let code = |(index, token)| code_of(token, gap_before(index), phrase.is_in_capitals);
        let codes: SmallVec<u32, 4> = phrase.tokens.iter().enumerate().map(code).collect();
        let (senses, takes_signs) = match self.runs.get(&codes) {
            Some(&run) => run,
            None => {
                let run = self.learn_run(phrase)?;
                self.runs.insert(codes, run);
                run
            }
        };
        Ok(Match { words: phrase.len(), senses, takes_signs })
    }

    fn learn_run(&mut self, phrase: Phrase<'_>) -> Result<(Senses, [bool; 2])> {
        self.key.clear();
        for (place, token) in phrase.tokens.iter().enumerate() {
            if place > 0 {
                self.key.push(token.gap.separator());
            }
            let index = token.known.index as usize;
            let start = index.checked_sub(1).map_or(0, |previous| self.key_ends[previous]);
            self.key.push_str(&self.keys[start as usize..self.key_ends[index] as usize]);
        }
        let Some(vocabulary) = &self.vocabulary else { return Ok(Default::default()) };
        let Some(entry) = vocabulary.entry(&self.key)? else { return Ok(Default::default()) };
        let Chosen { readings, takes_signs } = choose(entry, phrase);
        Ok((self.store.add(vocabulary, &readings)?, takes_signs))
    }
}
