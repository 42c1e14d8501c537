//! What every measure offers.

use sensemill_core::Result;

/// The word of a context that is most like another word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nearest {
    /// Its place among the words that were indexed.
    pub index: usize,
    /// Above 0, and at most 1.
    pub similarity: f32,
}

/// A measure of how alike words are.
pub trait Similarity: Send + Sync {
    /// What the measure knows about a word.
    type Word: Send;
    /// Words arranged for [`nearest`](Self::nearest).
    type Context: Default + Send;

    /// Looks up a word as written. `None` if the measure does not know it.
    fn word(&self, spelling: &str) -> Result<Option<Self::Word>>;

    /// Replaces `context` with these words.
    fn index(&self, words: &[&Self::Word], context: &mut Self::Context);

    /// For each of `words`, the nearest word of the context whose place is not in `hidden`.
    /// `None` where nothing scores above 0.
    fn nearest(
        &self,
        words: &[&Self::Word],
        context: &Self::Context,
        hidden: &[usize],
    ) -> Vec<Option<Nearest>>;

    /// How alike two words are.
    fn between(&self, a: &Self::Word, b: &Self::Word) -> f32 {
        let mut context = Self::Context::default();
        self.index(&[b], &mut context);
        self.nearest(&[a], &context, &[])[0].map_or(0.0, |nearest| nearest.similarity)
    }
}
