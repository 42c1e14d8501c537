//! What a word says about the semantic type of a span.

use crate::profile::sparse::parts;
use crate::profile::{Entry, WordId};

/// Where a word stands to the span whose type is in question.
#[derive(Clone, Copy, Debug)]
pub enum Cue {
    /// Among the three content words on either side.
    Window,
    /// Just before it.
    Before,
    /// Just after it.
    After,
    /// It is the span's last word, and counts by the types of mentions that end in a word of its stem.
    Stem,
}

/// Logarithms are stored in these parts of a nat.
pub(crate) const STEPS: f32 = 16.0;

/// For the commonest words, how much likelier each makes each type. Types go by the model's codes.
#[derive(Debug, Default, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct TypeCues {
    /// For each [`Cue`], a row for each word and a column for each type.
    pub(crate) tables: [Vec<i8>; 4],
    /// For each type, how often its concepts are mentioned, against the average concept.
    pub(crate) familiarity: Vec<i8>,
}

impl TypeCues {
    /// The log of how much likelier the type is, given the word. It is zero for a rare word.
    #[inline]
    pub fn get(&self, cue: Cue, word: WordId, type_code: usize) -> f32 {
        let at = usize::from(word) * self.familiarity.len() + type_code;
        self.tables[cue as usize].get(at).map_or(0.0, |&steps| f32::from(steps) / STEPS)
    }

    /// Leaves in `out`, for each type, the weighted mean of what these words say of it in a window.
    pub fn mean_of(&self, words: &[Entry], out: &mut Vec<f32>) {
        let (mut sums, mut total) = (vec![0i32; self.familiarity.len()], 0);
        for (word, weight) in words.iter().map(parts) {
            let row =
                self.tables[Cue::Window as usize].get(usize::from(word) * sums.len()..).unwrap_or_default();
            // The product fits 16 bits, which every processor multiplies eight at a time.
            sums.iter_mut()
                .zip(row)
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
