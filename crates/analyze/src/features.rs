//! The linguistic features that the coverage paper measures on a text.

use hashbrown::HashSet;
use sensemill_core::words;
use sensemill_similarity::PartOfSpeech;

use crate::tagger::Tagger;

/// The size, variety and word classes of a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Features {
    /// Its words.
    pub tokens: f64,
    /// Its distinct words, in lower case, ÷ its words.
    pub type_token_ratio: f64,
    /// For each 100 words.
    pub nouns: f64,
    /// For each 100 words, without auxiliaries.
    pub verbs: f64,
    /// For each 100 words.
    pub adjectives: f64,
    /// For each 100 words.
    pub adverbs: f64,
}

impl Features {
    /// In the order of [`values`](Self::values).
    pub const NAMES: [&str; 6] = ["tokens", "type_token_ratio", "nouns", "verbs", "adjectives", "adverbs"];

    /// `None` for a text with no words.
    pub fn of(text: &str, tagger: &Tagger) -> Option<Self> {
        let words: Vec<_> = words(text).map(|word| &text[word]).collect();
        let tokens = words.len() as f64;
        let tags = tagger.tag(words.iter().copied());
        let distinct = words.iter().map(|word| word.to_lowercase()).collect::<HashSet<_>>().len();
        let rate = |part| 100.0 * tags.iter().filter(|&&tag| tag == Some(part)).count() as f64 / tokens;
        let [nouns, verbs, adjectives, adverbs] = PartOfSpeech::ALL.map(rate);
        let type_token_ratio = distinct as f64 / tokens;
        (tokens > 0.0).then_some(Self { tokens, type_token_ratio, nouns, verbs, adjectives, adverbs })
    }

    /// The mean of each feature. `None` for no texts.
    pub fn mean(texts: &[Self]) -> Option<Self> {
        let mean = |at: usize| texts.iter().map(|text| text.values()[at]).sum::<f64>() / texts.len() as f64;
        let [tokens, type_token_ratio, nouns, verbs, adjectives, adverbs] = std::array::from_fn(mean);
        (!texts.is_empty()).then_some(Self { tokens, type_token_ratio, nouns, verbs, adjectives, adverbs })
    }

    /// In the order of [`NAMES`](Self::NAMES).
    pub fn values(&self) -> [f64; 6] {
        [self.tokens, self.type_token_ratio, self.nouns, self.verbs, self.adjectives, self.adverbs]
    }
}
