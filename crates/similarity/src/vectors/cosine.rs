//! Cosine similarity, for many words against many.

use multiversion::multiversion;
use sensemill_core::Result;

use crate::{Nearest, Similarity, Vectors};

/// Context words that are compared at once, one in each lane of the vector registers.
const LANES: usize = 16;
/// Words that share each load of the context.
const ROWS: usize = 4;

type Lanes = [f32; LANES];

/// The cosine of two words' vectors. A negative cosine scores 0.
#[derive(Debug)]
pub struct Cosine {
    vectors: Vectors,
    is_centred: bool,
}

impl Cosine {
    /// With `is_centred`, the mean of all the vectors is first taken from each.
    pub fn new(vectors: Vectors, is_centred: bool) -> Self {
        Self { vectors, is_centred }
    }
}

impl Similarity for Cosine {
    /// The vector, of length one.
    type Word = Box<[f32]>;
    /// For each group of [`LANES`] words, each dimension. The last group is padded with zeros.
    type Context = Vec<Lanes>;

    /// Tries the word as written and in lower case. Only a short form or a word such as "mRNA" prefers
    /// the first, since definitions write "DENTAL CARIES" and every sentence starts with a capital.
    fn word(&self, spelling: &str) -> Result<Option<Self::Word>> {
        let lower = spelling.to_lowercase();
        let has_inner_capital = spelling.chars().skip(1).any(char::is_uppercase);
        let keeps_case = has_inner_capital && (spelling.len() <= 5 || spelling.contains(char::is_lowercase));
        let [first, second] = if keeps_case { [spelling, &lower] } else { [&lower, spelling] };
        let found = match self.vectors.get(first)? {
            None if first != second => self.vectors.get(second)?,
            found => found,
        };
        let Some(mut vector) = found else { return Ok(None) };
        if self.is_centred {
            vector.iter_mut().zip(self.vectors.mean()).for_each(|(value, mean)| *value -= mean);
        }
        let length = vector.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
        Ok(length
            .is_normal()
            .then(|| vector.iter().map(|&value| (f64::from(value) / length) as f32).collect()))
    }

    fn index(&self, words: &[&Self::Word], context: &mut Self::Context) {
        let dimensions = self.vectors.mean().len();
        context.clear();
        context.resize(words.len().div_ceil(LANES) * dimensions, [0.0; LANES]);
        for (words, group) in words.chunks(LANES).zip(context.chunks_exact_mut(dimensions)) {
            for (lane, word) in words.iter().enumerate() {
                group.iter_mut().zip(word.iter()).for_each(|(lanes, &value)| lanes[lane] = value);
            }
        }
    }

    fn nearest(
        &self,
        words: &[&Self::Word],
        context: &Self::Context,
        hidden: &[usize],
    ) -> Vec<Option<Nearest>> {
        let mut visible = vec![[1.0; LANES]; context.len() / self.vectors.mean().len()];
        hidden.iter().for_each(|&index| visible.as_flattened_mut()[index] = 0.0);
        let mut nearest = Vec::with_capacity(words.len());
        for words in words.chunks(ROWS) {
            let rows = std::array::from_fn(|row| &words[row % words.len()][..]);
            nearest.extend(&nearest_to_rows(rows, context, &visible)[..words.len()]);
        }
        nearest
    }
}

/// Each lane sums in the same order and without fused operations, so every processor gives the same bits.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn nearest_to_rows(rows: [&[f32]; ROWS], context: &[Lanes], visible: &[Lanes]) -> [Option<Nearest>; ROWS] {
    let [a, b, c, d] = rows;
    let mut nearest = [Nearest { index: 0, similarity: 0.0 }; ROWS];
    for (number, (group, visible)) in context.chunks_exact(a.len()).zip(visible).enumerate() {
        let mut sums = [[0.0; LANES]; ROWS];
        for ((((lanes, a), b), c), d) in group.iter().zip(a).zip(b).zip(c).zip(d) {
            for (sums, value) in sums.iter_mut().zip([a, b, c, d]) {
                *sums = std::array::from_fn(|lane| sums[lane] + lanes[lane] * value);
            }
        }
        for (nearest, sums) in nearest.iter_mut().zip(std::hint::black_box(sums)) {
            for (lane, (sum, visible)) in sums.into_iter().zip(visible).enumerate() {
                if sum * visible > nearest.similarity {
                    *nearest = Nearest { index: number * LANES + lane, similarity: sum };
                }
            }
        }
    }
    nearest.map(|Nearest { index, similarity }| {
        (similarity > 0.0).then_some(Nearest { index, similarity: similarity.min(1.0) })
    })
}
