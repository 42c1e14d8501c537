//! Each word's topics.

use crate::sparse::parts;
use crate::{Entry, Sums, WordId};

/// For each word, the clusters of citations that use it more than others do.
#[derive(Debug, Default, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Topics {
    /// Where each word's entries end.
    pub(crate) ends: Vec<u32>,
    pub(crate) entries: Vec<Entry>,
    /// How much each word says about the topic: little for "result", much for "keratinocyte".
    pub(crate) strengths: Vec<u8>,
}

impl Topics {
    /// The topics of a word that has this weight in a text, and their multiple.
    #[inline]
    pub fn of_word(&self, word: WordId, weight: u32) -> (&[Entry], u32) {
        let word = usize::from(word);
        let end_of = |word: usize| self.ends.get(word).map_or(0, |&end| end as usize);
        let entries = self.entries.get(end_of(word.wrapping_sub(1))..end_of(word)).unwrap_or_default();
        (entries, weight * u32::from(self.strengths.get(word).copied().unwrap_or(0)))
    }

    /// Adds the topics of a vector of words to `sums`.
    pub fn project(&self, words: &[Entry], sums: &mut Sums) {
        for (word, weight) in words.iter().map(parts) {
            let (topics, times) = self.of_word(word, weight);
            sums.add_vector(topics, times);
        }
    }
}
