//! What lessons see of a mention. A word is a number of the model's lexicon or part of a hash, and never text.

use std::cmp::Reverse;
use std::ops::Range;

use sensemill_core::stable_hash;

use crate::evidence::gatherer::Gatherer;
use crate::profile::lexicon::{Lexicon, WordId};
use crate::profile::passage::{Token, term_key};
use crate::profile::sparse::{ID_LIMIT, UNIT, id_of};

/// How many of the document's most telling words count for a term, and for what senses share.
const DOCUMENT_WORDS: usize = 96;
const SHARED_WORDS: usize = 32;
/// How many words on each side count.
const WINDOW: usize = 5;
/// The value of each feature of the mention's own, which together are about 0.7 as long as the document's.
const LOCAL: f32 = 0.18;

/// The top byte of a feature's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bias,
    DocumentWord,
    WindowWord,
    WordBefore,
    WordAfter,
    PairBefore,
    PairAfter,
    Spelling,
    Signal,
}

/// A feature's number and its value.
pub type Feature = (u32, f32);

pub const BIAS: Feature = (Kind::Bias.of(0), 1.0);

impl Kind {
    /// The number of the feature of this kind for a word, or for as much of a hash as fits.
    #[inline]
    pub const fn of(self, detail: u64) -> u32 {
        self as u32 * ID_LIMIT as u32 + (detail % ID_LIMIT as u64) as u32
    }

    /// The word that a feature stands for, if it is one.
    pub fn word_of(feature: u32) -> Option<WordId> {
        let kinds = Self::DocumentWord.of(0)..Self::PairBefore.of(0);
        kinds.contains(&feature).then_some(feature % ID_LIMIT as u32)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Features {
    /// The first `shared` of these also serve the weights that senses share.
    pub all: Vec<Feature>,
    pub shared: usize,
    /// Identifies the sentence and the mention's place in it.
    pub place: u32,
}

impl Features {
    /// Reads the mention that has these words, which is in the gatherer's focus.
    pub fn read(&mut self, tokens: &[Token], words: Range<usize>, written: &str, gatherer: &Gatherer<'_>) {
        let sentence = tokens[words.start].sentence;
        let id_at = |at: usize| {
            tokens.get(at).filter(|token| token.sentence == sentence).map_or(Lexicon::EDGE, |token| token.id)
        };
        let before: [WordId; WINDOW] =
            std::array::from_fn(|distance| id_at(words.start.wrapping_sub(distance + 1)));
        let after: [WordId; WINDOW] = std::array::from_fn(|distance| id_at(words.end + distance));
        let pair =
            |side: [WordId; WINDOW]| stable_hash([side[0], side[1]].map(u32::to_le_bytes).as_flattened());

        let document = &gatherer.stretch.words;
        let mut telling: Vec<_> =
            document.entries().iter().map(id_of).map(|id| (Reverse(document.get(id)), id)).collect();
        telling.sort_unstable();
        telling.retain(|(weight, _)| weight.0 > 0);
        telling.truncate(DOCUMENT_WORDS);

        self.all.clear();
        self.all.push(BIAS);
        self.all.push((Kind::WordBefore.of(before[0].into()), LOCAL));
        self.all.push((Kind::WordAfter.of(after[0].into()), LOCAL));
        self.shared = self.all.len() + telling.len().min(SHARED_WORDS);
        self.all.extend(
            telling.iter().map(|&(weight, id)| (Kind::DocumentWord.of(id.into()), weight.0 as f32 / UNIT)),
        );
        self.all.push((Kind::PairBefore.of(pair(before)), LOCAL));
        self.all.push((Kind::PairAfter.of(pair(after)), LOCAL));
        self.all.push((Kind::Spelling.of(stable_hash(written.as_bytes())), LOCAL));
        let window = before.into_iter().chain(after).filter(|&id| id > Lexicon::EDGE);
        self.all.extend(window.map(|id| (Kind::WindowWord.of(id.into()), LOCAL)));

        let own = gatherer.sentence.range();
        let place = [term_key(&tokens[own.clone()]), (words.end - own.start) as u64];
        self.place = stable_hash(place.map(u64::to_le_bytes).as_flattened()) as u32;
    }
}
