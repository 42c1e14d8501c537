//! What follows from a word's spelling alone.

use std::num::NonZeroU32;

use sensemill_core::WordKind;
use sensemill_vocabulary::KeyHash;
use sensemill_vocabulary::spelling::{self, Ending, Speller};

use crate::senses::Senses;

/// Words of closed classes that PubMed's stop list lacks. MetaMap maps none of them, and UMLS has a
/// concept for most: "he" is helium and "or" an operating room.
const FUNCTION_WORDS: [&str; 50] = [
    "above", "across", "after", "against", "along", "am", "amongst", "around", "behind", "below", "beyond",
    "cannot", "despite", "even", "every", "except", "he", "hence", "her", "him", "his", "me", "moreover",
    "my", "not", "off", "onto", "or", "out", "over", "per", "she", "though", "toward", "towards", "under",
    "unless", "until", "up", "us", "versus", "via", "vs", "where", "whereas", "whether", "who", "whom",
    "will", "you",
];

/// Words that follow a drug's name to say which salt it is, as keys have them.
#[rustfmt::skip]
const SALTS: [&str; 16] = [
    "acetate", "besylate", "bromide", "chloride", "citrate", "dihydrochloride", "fumarate", "hcl", "hydrobromide",
    "hydrochloride", "maleate", "mesylate", "sodium", "succinate", "sulfate", "tartrate",
];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Known {
    /// Its place among the words that the dictionary remembers.
    pub(crate) index: u32,
    pub(crate) hash: KeyHash,
    /// What it means alone, with no sign, in a sentence that is not all capitals.
    pub(crate) senses: Senses,
    /// The pieces of its key.
    pub(crate) pieces: u8,
    /// Whether the key may be that of a name, and the start of a longer one.
    pub(crate) may_be_name: bool,
    pub(crate) starts_name: bool,
    pub(crate) ending: Ending,
    /// Whether its letters are those of one of PubMed's stop words.
    pub(crate) is_stop_word: bool,
    /// Whether they are those of a stop word or another word of a closed class.
    pub(crate) is_function_word: bool,
    pub(crate) is_short_form: bool,
    /// Whether it is a number or a single letter.
    pub(crate) is_slight: bool,
    pub(crate) has_invisible: bool,
    pub(crate) is_salt: bool,
}

impl Known {
    /// All but what the vocabulary says. The word's key is appended to `keys`.
    pub(crate) fn new(word: &str, index: u32, speller: &Speller, keys: &mut String) -> Self {
        let visible = spelling::without_invisible(word);
        let start = keys.len();
        let (kind, ending) = speller.push_key(&visible, keys);
        let key = &keys[start..];
        let is_stop_word = kind == WordKind::Stop;
        Self {
            index,
            hash: KeyHash::of(key),
            pieces: key.split(' ').count().try_into().unwrap_or(u8::MAX),
            ending,
            is_stop_word,
            is_function_word: is_stop_word
                || key.eq_ignore_ascii_case(word) && FUNCTION_WORDS.binary_search(&key).is_ok(),
            is_short_form: spelling::is_short_form(word),
            // One character of three bytes may be a whole Chinese word.
            is_slight: !word.contains(char::is_alphabetic) || word.len() < 3 && word.chars().count() < 2,
            is_salt: SALTS.contains(&key),
            has_invisible: visible.len() < word.len(),
            ..Self::default()
        }
    }

    /// What stands for its spelling in a document.
    #[inline]
    pub(crate) fn number(&self) -> Option<NonZeroU32> {
        NonZeroU32::new(self.index + 1)
    }

    /// Every span holds a word for which this is true. "NO" is one, unless the sentence is all capitals.
    #[inline]
    pub(crate) fn can_name(&self, is_in_capitals: bool) -> bool {
        !self.is_slight && (!self.is_function_word || self.is_short_form && !is_in_capitals)
    }
}

#[test]
fn function_words_are_sorted_for_binary_search() {
    assert!(FUNCTION_WORDS.is_sorted());
}
