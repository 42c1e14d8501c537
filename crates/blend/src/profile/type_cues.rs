//! What a word says about the semantic type of a span.

use sensemill_core::prefetch_all;

use super::lexicon::WordId;
use super::sparse::{Entry, id_of, parts};

/// Where a word stands to the span whose type is in question.
#[derive(Clone, Copy, Debug)]
pub enum Cue {
    /// Among the three content words on either side.
    Window,
    /// Just before it.
    Before,
    /// Just after it.
    After,
    /// It is the span's last word, and counts by the types of the terms that end in a word of its stem.
    Stem,
}

/// Whether the concept with this hash adds nothing to the cues of a corpus that weights are fitted on. A sense
/// that is always ambiguous never does, and these concepts stand in for such senses.
pub fn is_held_out_of_cues(concept: u64) -> bool {
    concept.is_multiple_of(10)
}

/// Logarithms are stored in these parts of a nat.
pub const STEPS: f32 = 16.0;

/// For the commonest words, how much likelier each makes each type. Types go by the model's codes.
#[derive(Debug, Default, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct TypeCues {
    /// For each [`Cue`], a row for each word and a column for each type.
    pub tables: [Vec<i8>; 4],
    /// For each type, how often its concepts are mentioned, against the average concept.
    pub familiarity: Vec<i8>,
}

impl TypeCues {
    /// The log of how much likelier the type is, given the word. It is zero for a rare word.
    #[inline]
    pub fn get(&self, cue: Cue, word: WordId, type_code: usize) -> f32 {
        let at = word as usize * self.familiarity.len() + type_code;
        self.tables[cue as usize].get(at).map_or(0.0, |&steps| f32::from(steps) / STEPS)
    }

    /// What a word says of each type in a window, or nothing.
    #[inline]
    fn window_row(&self, word: WordId) -> &[i8] {
        let start = word as usize * self.familiarity.len();
        self.tables[Cue::Window as usize].get(start..start + self.familiarity.len()).unwrap_or_default()
    }

    /// Readies [`mean_of`](Self::mean_of).
    #[inline]
    pub fn prefetch_windows(&self, words: &[Entry]) {
        words.iter().for_each(|word| prefetch_all(self.window_row(id_of(word))));
    }

    /// Leaves in `out`, for each type, the weighted mean of what these words say of it in a window.
    pub fn mean_of(&self, words: &[Entry], out: &mut Vec<f32>) {
        let mut sums = vec![0i32; self.familiarity.len()];
        let mut total = 0;
        for (word, weight) in words.iter().map(parts) {
            // The product fits 16 bits, which every processor multiplies eight at a time.
            sums.iter_mut()
                .zip(self.window_row(word))
                .for_each(|(sum, &steps)| *sum += i32::from(weight as i16 * i16::from(steps)));
            total += weight;
        }
        out.clear();
        out.extend(sums.iter().map(|&sum| sum as f32 / (total.max(1) as f32 * STEPS)));
    }

    /// The log of how much oftener than average a concept of this type is mentioned.
    #[inline]
    pub fn familiarity(&self, type_code: usize) -> f32 {
        self.familiarity.get(type_code).map_or(0.0, |&steps| f32::from(steps) / STEPS)
    }
}
