//! The corpus's commonest words, numbered from the commonest.

use hashbrown::HashMap;
use sensemill_core::stable_hash;

use crate::profile::{Entry, Sums, Token};

/// What a word counts for in a text that has it once, twice and so on: 1 plus the logarithm.
const REPETITIONS: [f32; 12] = [1.0, 1.69, 2.1, 2.39, 2.61, 2.79, 2.95, 3.08, 3.2, 3.3, 3.4, 3.48];

/// A word's number in the [`Lexicon`].
pub type WordId = u16;

/// Lemmas with how many of the sampled citations hold each.
#[derive(Debug, Default, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub(crate) struct WordCounts {
    pub citations: u32,
    pub words: Vec<(String, u32)>,
}

/// Numbers words, and weighs them by their rarity.
#[derive(Debug, Default)]
pub struct Lexicon {
    counts: WordCounts,
    ids: HashMap<u64, WordId>,
    rarities: Vec<f32>,
}

impl Lexicon {
    /// Stands for every word that has no number.
    pub const UNKNOWN: WordId = 0;
    /// Stands for the start or end of a sentence.
    pub const EDGE: WordId = 1;
    const FIRST: usize = 2;
    /// The most words that it holds.
    pub(crate) const LIMIT: usize = WordId::MAX as usize - Self::FIRST;

    pub(crate) fn new(counts: WordCounts) -> Self {
        let keys = counts.words.iter().map(|(lemma, _)| stable_hash(lemma.as_bytes()));
        let ids = keys.zip(Self::FIRST as WordId..WordId::MAX).collect();
        let rarity = |holders: u32| libm::logf((counts.citations as f32 + 1.0) / (holders as f32 + 0.5));
        let rarities = counts.words.iter().map(|&(_, holders)| rarity(holders));
        Self { ids, rarities: [0.0; Self::FIRST].into_iter().chain(rarities).collect(), counts }
    }

    pub(crate) fn counts(&self) -> &WordCounts {
        &self.counts
    }

    /// Every number is below this.
    pub(crate) fn size(&self) -> usize {
        self.rarities.len()
    }

    /// The number of the lemma with this [`stable_hash`].
    #[inline]
    pub(crate) fn id(&self, key: u64) -> WordId {
        self.ids.get(&key).copied().unwrap_or(Self::UNKNOWN)
    }

    /// The lemma with this number, or nothing.
    pub fn lemma(&self, id: WordId) -> &str {
        self.counts.words.get(usize::from(id).wrapping_sub(Self::FIRST)).map_or("", |(lemma, _)| lemma)
    }

    /// A word's inverse document frequency.
    #[inline]
    pub fn rarity(&self, id: WordId) -> f32 {
        self.rarities.get(usize::from(id)).copied().unwrap_or(0.0)
    }

    /// Leaves in `out` the tf-idf vector of these tokens' content words, or of the best `limit`.
    pub fn bag(&self, tokens: &[Token], counts: &mut Sums, limit: usize, out: &mut Vec<Entry>) {
        tokens.iter().for_each(|token| counts.add(token.id, token.is_content.into()));
        let repetition = |count: u32| REPETITIONS[(count as usize).min(REPETITIONS.len()) - 1];
        counts.take_best(limit, |id, count| repetition(count) * self.rarity(id), out);
    }

    /// Turns counts of neighbours into a vector. Common words keep more weight than in a bag, because
    /// "patient" says little of a document and much of the word before it.
    pub fn take_neighbours(&self, counts: &mut Sums, limit: usize, out: &mut Vec<Entry>) {
        counts.take_best(limit, |id, count| (count as f32 * self.rarity(id)).sqrt(), out);
    }
}
