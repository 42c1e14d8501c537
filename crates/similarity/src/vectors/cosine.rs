//! Cosine similarity, for many words against many.

use std::cmp::Reverse;

use sensemill_core::Result;

use super::file::Vectors;
use super::products::{self, Highest, LANES, Lanes, Pair, ROWS};
use crate::similarity::{Nearest, Similarity};

/// The length of every vector. At 16 bits a value, products are twice as fast as in floating point, and a
/// cosine is off by about 0.00001.
const ONE: f64 = i16::MAX as f64;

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

    fn pairs(&self) -> usize {
        self.vectors.mean().len().div_ceil(2)
    }
}

impl Similarity for Cosine {
    /// The vector, of length [`ONE`].
    type Word = Box<[Pair]>;
    /// For each group of [`LANES`] words, each pair of dimensions. The last group is padded with zeros.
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
        let whole =
            |value: &f32| (f64::from(*value) * ONE / length + 0.5f64.copysign(f64::from(*value))) as i16;
        let pairs = vector.chunks(2).map(|two| products::pair(whole(&two[0]), two.get(1).map_or(0, whole)));
        Ok(length.is_normal().then(|| pairs.collect()))
    }

    fn index(&self, words: &[&Self::Word], context: &mut Self::Context) {
        context.clear();
        context.resize(words.len().div_ceil(LANES) * self.pairs(), [0; LANES]);
        for (words, group) in words.chunks(LANES).zip(context.chunks_exact_mut(self.pairs())) {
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
        let mut masks = vec![[-1; LANES]; context.len() / self.pairs()];
        hidden.iter().for_each(|&index| masks.as_flattened_mut()[index] = 0);
        let mut found = Vec::with_capacity(words.len());
        for words in words.chunks(ROWS) {
            let rows = std::array::from_fn(|row| &words[row % words.len()][..]);
            found.extend(products::highest(rows, context, &masks)[..words.len()].iter().map(nearest));
        }
        found
    }
}

/// Of equals it is the first.
fn nearest(Highest { products, groups }: &Highest) -> Option<Nearest> {
    let lanes = (0..LANES).map(|lane| (products[lane], Reverse(groups[lane] as usize * LANES + lane)));
    let (product, Reverse(index)) = lanes.max().filter(|&(product, _)| product > 0)?;
    Some(Nearest { index, similarity: (f64::from(product) / (ONE * ONE)).min(1.0) as f32 })
}
