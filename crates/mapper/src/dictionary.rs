//! Which concepts a run of words names.

use compact_str::CompactString;
use hashbrown::HashMap;
use sensemill_core::{Document, Result, SemanticType, WordKind};
use sensemill_vocabulary::spelling::{self, Ending, Speller};
use sensemill_vocabulary::{Entry, Reading, Vocabulary};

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

/// What is remembered is forgotten at this many words or senses: about 8 MiB in all.
const MOST_WORDS: usize = 56_000;
const MOST_SENSES: usize = 80_000;

/// Part of one of the dictionary's lists.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slice(u32, u32);

/// The candidates of a span, valid until the next document.
pub(crate) type Senses = Slice;

impl Slice {
    fn new(start: usize, end: usize) -> Self {
        Self(start as u32, end as u32)
    }

    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        self.0 as usize..self.1 as usize
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        self.range().len()
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.0 == self.1
    }
}

/// What follows from a word's spelling alone.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Known {
    key: Slice,
    /// What it means alone, in a sentence that is not all capitals.
    senses: Senses,
    /// The most words in a name that starts with it.
    longest: u8,
    ending: Ending,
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

#[derive(Clone, Copy, Debug)]
struct Sense<'v> {
    cui: &'v str,
    name: &'v str,
    types: Slice,
}

/// The vocabulary, behind a memory of recent words.
#[derive(Debug)]
pub(crate) struct Dictionary<'v> {
    pub(crate) vocabulary: Option<&'v Vocabulary>,
    speller: std::borrow::Cow<'v, Speller>,
    words: HashMap<CompactString, Known>,
    keys: String,
    senses: Vec<Sense<'v>>,
    types: Vec<SemanticType>,
    key: String,
    found: Vec<(usize, Entry<'v>)>,
    readings: Vec<Reading<'v>>,
}

impl<'v> Dictionary<'v> {
    pub(crate) fn new(vocabulary: Option<&'v Vocabulary>) -> Self {
        Self {
            vocabulary,
            speller: vocabulary.map(|held| std::borrow::Cow::Borrowed(held.speller())).unwrap_or_default(),
            words: HashMap::new(),
            keys: String::new(),
            senses: Vec::new(),
            types: Vec::new(),
            key: String::new(),
            found: Vec::new(),
            readings: Vec::new(),
        }
    }

    /// Keeps memory flat. Call it only between documents.
    pub(crate) fn trim(&mut self) {
        if self.words.len() > MOST_WORDS
            || self.senses.len() > MOST_SENSES
            || self.keys.len() > 32 * MOST_WORDS
        {
            self.words.clear();
            self.keys.clear();
            self.senses.clear();
            self.types.clear();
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
        let (kind, ending) = self.speller.push_key(word, &mut self.keys);
        let key = &self.keys[start..];
        let mut known = Known {
            key: Slice::new(start, self.keys.len()),
            ending,
            is_function_word: kind == WordKind::Stop
                || key.eq_ignore_ascii_case(word) && FUNCTION_WORDS.binary_search(&key).is_ok(),
            is_short_form: spelling::is_short_form(word),
            // One character of three bytes may be a whole Chinese word.
            is_slight: !word.contains(char::is_alphabetic) || word.len() < 3 && word.chars().count() < 2,
            ..Known::default()
        };
        if let Some(entry) = self.entry(key)? {
            known.longest = entry.longest as u8;
            known.senses =
                self.choose(entry, Phrase::part(word, &[Token { known, ..Token::new(0..word.len()) }]))?;
        }
        self.words.insert(word.into(), known);
        Ok(known)
    }

    #[inline]
    fn entry(&self, key: &str) -> Result<Option<Entry<'v>>> {
        self.vocabulary.map_or(Ok(None), |vocabulary| vocabulary.entry(key))
    }

    /// The length and senses of the longest name that the phrase starts with, or one word and no senses.
    #[inline]
    pub(crate) fn longest(&mut self, phrase: Phrase<'_>) -> Result<(usize, Senses)> {
        let first = phrase.tokens[0].known;
        if first.longest > 1 {
            self.find_entries(phrase)?;
            while let Some((length, entry)) = self.found.pop() {
                if !cuts_a_list(phrase, length) {
                    let senses = self.choose(entry, phrase.slice(0..length))?;
                    if !senses.is_empty() {
                        return Ok((length, senses));
                    }
                }
            }
        }
        if phrase.is_in_capitals
            && let Some(entry) = self.entry(&self.keys[first.key.range()])?
        {
            return Ok((1, self.choose(entry, phrase.slice(0..1))?));
        }
        Ok((1, first.senses))
    }

    /// The senses of the phrase as a whole.
    pub(crate) fn whole(&mut self, phrase: Phrase<'_>) -> Result<Senses> {
        let (length, senses) = self.longest(phrase)?;
        Ok(if length == phrase.tokens.len() { senses } else { Senses::default() })
    }

    /// Lists the entries of the phrase's first two words, first three words and so on.
    fn find_entries(&mut self, phrase: Phrase<'_>) -> Result<()> {
        let first = phrase.tokens[0].known;
        let (mut length, mut longest) = (1, usize::from(first.longest));
        self.found.clear();
        self.key.clear();
        self.key.push_str(&self.keys[first.key.range()]);
        while length < longest.min(phrase.tokens.len()) {
            self.key.push(spelling::separator(phrase.gap_before(length)));
            self.key.push_str(&self.keys[phrase.tokens[length].known.key.range()]);
            length += 1;
            let entry = self.entry(&self.key)?;
            if length <= Entry::PREFIX_WORDS {
                longest = entry.map_or(0, |entry| entry.longest);
            }
            self.found.extend(entry.filter(|entry| !entry.is_only_a_start()).map(|entry| (length, entry)));
        }
        Ok(())
    }

    /// The concepts of an entry that the phrase may mean, given its case and inflection.
    fn choose(&mut self, entry: Entry<'v>, phrase: Phrase<'_>) -> Result<Senses> {
        let Phrase { tokens, is_in_capitals, .. } = phrase;
        let can_name = tokens.iter().any(|token| token.known.can_name(is_in_capitals));
        let Some(vocabulary) = self.vocabulary.filter(|_| can_name) else { return Ok(Senses::default()) };
        let readings = &mut self.readings;
        readings.clear();
        readings.extend(entry.readings().filter(|reading| has_case(phrase, reading.case)));
        if let [Token { known: Known { is_short_form: true, .. }, .. }] = tokens
            && !is_in_capitals
            // "COLD" may be "cold" with emphasis, unless it is a short form itself. "CAT" hardly is "cat".
            && (spelling::singular_short_form(phrase.word(0)).len() < 4 || readings.iter().any(|r| !r.case.is_empty()))
        {
            readings.retain(|reading| !reading.case.is_empty());
        }
        let ending = tokens[tokens.len() - 1].known.ending;
        if readings.iter().any(|reading| reading.ending == ending) {
            readings.retain(|reading| reading.ending == ending);
        }
        readings.sort_unstable_by_key(|reading| reading.cui);
        readings.dedup_by_key(|reading| reading.cui);

        let start = self.senses.len();
        for reading in readings {
            if let Some(concept) = vocabulary.concept(reading.cui)? {
                let first_type = self.types.len();
                self.types.extend(concept.types());
                let types = Slice::new(first_type, self.types.len());
                self.senses.push(Sense { cui: concept.cui, name: concept.name, types });
            }
        }
        Ok(Slice::new(start, self.senses.len()))
    }

    /// The senses that are in both lists, or the first list if there are none.
    pub(crate) fn narrow(&mut self, senses: Senses, to: Senses) -> Senses {
        let start = self.senses.len();
        for at in senses.range() {
            if self.senses[to.range()].binary_search_by_key(&self.senses[at].cui, |sense| sense.cui).is_ok() {
                self.senses.push(self.senses[at]);
            }
        }
        if self.senses.len() > start { Slice::new(start, self.senses.len()) } else { senses }
    }

    #[inline]
    pub(crate) fn push_senses(&self, senses: Senses, document: &mut Document) {
        for sense in &self.senses[senses.range()] {
            document.push_sense(sense.cui, sense.name, self.types[sense.types.range()].iter().copied());
        }
    }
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
fn cuts_a_list(phrase: Phrase<'_>, length: usize) -> bool {
    let is_parted = |index| spelling::separator(phrase.gap_before(index)) == ',';
    phrase.tokens.get(length).is_some_and(|next| !next.known.is_function_word && !is_parted(length))
        && (1..length).any(is_parted)
}

#[test]
fn function_words_are_sorted_for_binary_search() {
    assert!(FUNCTION_WORDS.is_sorted());
}
