//! Which concepts a run of words names.

use std::cell::OnceCell;

use compact_str::CompactString;
use hashbrown::HashMap;
use sensemill_core::{Result, WordKind};
use sensemill_vocabulary::spelling::{self, Ending, Speller};
use sensemill_vocabulary::{Entry, Vocabulary, WordHash};

use crate::readings::{choose, cuts_a_list};
use crate::senses::{SenseStore, Senses, Slice};
use crate::token::{Phrase, Token};

/// Words of closed classes that PubMed's stop list lacks. MetaMap maps none of them, and UMLS has a
/// concept for most: "he" is helium and "or" an operating room.
const FUNCTION_WORDS: [&str; 50] = [
    "above", "across", "after", "against", "along", "am", "amongst", "around", "behind", "below", "beyond",
    "cannot", "despite", "even", "every", "except", "he", "hence", "her", "him", "his", "me", "moreover",
    "my", "not", "off", "onto", "or", "out", "over", "per", "she", "though", "toward", "towards", "under",
    "unless", "until", "up", "us", "versus", "via", "vs", "where", "whereas", "whether", "who", "whom",
    "will", "you",
];

/// What a remembered word may take: its slot and a run's while the tables double, and its share of the senses.
const BYTES_A_WORD: usize = 300;

/// What follows from a word's spelling alone.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Known {
    number: u32,
    key: Slice,
    hash: WordHash,
    /// What it means alone, in a sentence that is not all capitals.
    senses: Senses,
    /// The most words in a name that starts with it.
    longest: u8,
    pub(crate) ending: Ending,
    /// Whether its letters are those of a stop word or another word of a closed class.
    pub(crate) is_function_word: bool,
    pub(crate) is_short_form: bool,
    /// Whether it is a number or a single letter.
    is_slight: bool,
}

impl Known {
    /// Every span holds a word for which this is true. "NO" is one, unless the sentence is all capitals.
    #[inline]
    pub(crate) fn can_name(&self, is_in_capitals: bool) -> bool {
        !self.is_slight && (!self.is_function_word || self.is_short_form && !is_in_capitals)
    }
}

/// What follows from the spelling of several words, or of one in a sentence that is all capitals.
#[derive(Clone, Copy, Debug, Default)]
struct Run {
    number: u32,
    longest: u8,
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
    /// By the number of the run before the last word, that of the word, and whether a comma parts them.
    runs: HashMap<u64, Run>,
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
        let start = self.keys.len();
        let speller = self
            .vocabulary
            .as_ref()
            .map_or_else(|| self.speller.get_or_init(Speller::default), Vocabulary::speller);
        let (kind, ending) = speller.push_key(word, &mut self.keys);
        let key = &self.keys[start..];
        let mut known = Known {
            number: self.next_number(),
            key: Slice::new(start, self.keys.len()),
            hash: WordHash::of(key.as_bytes()),
            ending,
            is_function_word: kind == WordKind::Stop
                || key.eq_ignore_ascii_case(word) && FUNCTION_WORDS.binary_search(&key).is_ok(),
            is_short_form: spelling::is_short_form(word),
            // One character of three bytes may be a whole Chinese word.
            is_slight: !word.contains(char::is_alphabetic) || word.len() < 3 && word.chars().count() < 2,
            ..Known::default()
        };
        if let Some(vocabulary) = &self.vocabulary
            && let Some(entry) = vocabulary.entry(key)?
        {
            known.longest = entry.longest as u8;
            let token = [Token { known, ..Token::new(0..word.len()) }];
            known.senses = self.store.add(vocabulary, &choose(entry, Phrase::part(word, &token)))?;
        }
        self.words.insert(word.into(), known);
        Ok(known)
    }

    /// The length and senses of the longest name that the phrase starts with, or one word and no senses.
    #[inline]
    pub(crate) fn longest(&mut self, phrase: Phrase<'_>) -> Result<(usize, Senses)> {
        let first = &phrase.tokens[0].known;
        let may_go_on = |vocabulary: &Vocabulary| {
            first.longest > 1
                && phrase
                    .tokens
                    .get(1)
                    .is_some_and(|next| vocabulary.may_start_with(first.hash, next.known.hash))
        };
        match phrase.is_in_capitals || self.vocabulary.as_ref().is_some_and(may_go_on) {
            true => self.search(phrase),
            false => Ok((1, first.senses)),
        }
    }

    fn search(&mut self, phrase: Phrase<'_>) -> Result<(usize, Senses)> {
        let first = phrase.tokens[0].known;
        let mut run = Run { number: first.number, longest: first.longest, senses: first.senses };
        if phrase.is_in_capitals {
            run = self.extend(Run { number: u32::MAX, ..run }, phrase.slice(0..1))?;
        }
        let (mut length, mut best) = (1, (1, run.senses));
        while length < usize::from(run.longest).min(phrase.tokens.len()) {
            length += 1;
            run = self.extend(run, phrase.slice(0..length))?;
            if !run.senses.is_empty() && !cuts_a_list(phrase, length) {
                best = (length, run.senses);
            }
        }
        Ok(best)
    }

    /// The run of all the phrase's words, given that of all but the last.
    #[inline]
    fn extend(&mut self, before: Run, phrase: Phrase<'_>) -> Result<Run> {
        let last = phrase.tokens.len() - 1;
        let is_parted = last > 0 && spelling::separator(phrase.gap_before(last)) == ',';
        let step = u64::from(before.number) << 32
            | u64::from(phrase.tokens[last].known.number) << 1
            | u64::from(is_parted);
        if let Some(&run) = self.runs.get(&step) {
            return Ok(run);
        }
        self.key.clear();
        for (index, token) in phrase.tokens.iter().enumerate() {
            self.key.extend((index > 0).then(|| spelling::separator(phrase.gap_before(index))));
            self.key.push_str(&self.keys[token.known.key.range()]);
        }
        let mut run = Run { number: self.next_number(), ..Run::default() };
        if let Some(vocabulary) = &self.vocabulary
            && let Some(entry) = vocabulary.entry(&self.key)?
        {
            (run.longest, run.senses) =
                (entry.longest as u8, self.store.add(vocabulary, &choose(entry, phrase))?);
        }
        if last >= Entry::PREFIX_WORDS {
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
        let (length, senses) = self.longest(phrase)?;
        Ok(if length == phrase.tokens.len() { senses } else { Senses::default() })
    }
}

#[test]
fn function_words_are_sorted_for_binary_search() {
    assert!(FUNCTION_WORDS.is_sorted());
}
