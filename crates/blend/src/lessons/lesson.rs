//! What examples taught about one term, and its record in the model.
//!
//! ```text
//! lesson    (CUI, empty for "none of these" │ examples │ places (4 each) │ weights)…
//! weights   (feature (4) │ weight in 256ths (2))…, ascending
//! ```

use std::borrow::Cow;

use sensemill_disk::bytes::{put_bytes, put_number, take_bytes, take_number, take_str};

use super::features::Feature;
use crate::logit::log_sum;

const STEPS: f32 = 256.0;
/// With many examples, the method's own log-probabilities count for this share, since the examples say much of
/// the same. With `HALF_WAY` examples they are half way there.
const LEAST_TRUST: f32 = 0.7;
const HALF_WAY: f32 = 5.0;
/// The log of the least probability that examples have to overcome.
const FLOOR: f32 = -10.0;

/// Stands for "none of these" in place of a CUI.
pub const NONE: &str = "";

/// Weights by feature.
#[derive(Clone, Debug, Default)]
pub struct Coefficients<'a>(Cow<'a, [[u8; 6]]>);

impl<'a> Coefficients<'a> {
    /// Keeps the `limit` strongest of these weights.
    pub fn strongest(weights: impl Iterator<Item = (u32, f32)>, limit: usize) -> Self {
        let steps = weights.map(|(feature, weight)| (feature, libm::roundf(weight * STEPS) as i16));
        let mut steps: Vec<_> = steps.filter(|&(_, steps)| steps != 0).collect();
        if steps.len() > limit {
            steps.select_nth_unstable_by_key(limit, |&(feature, steps)| (!steps.unsigned_abs(), feature));
            steps.truncate(limit);
        }
        steps.sort_unstable();
        let pack = |(feature, steps): (u32, i16)| {
            let ([a, b, c, d], [low, high]) = (feature.to_le_bytes(), steps.to_le_bytes());
            [a, b, c, d, low, high]
        };
        Self(steps.into_iter().map(pack).collect())
    }

    pub fn from_bytes(bytes: &'a [u8]) -> Self {
        Self(bytes.as_chunks().0.into())
    }

    pub fn bytes(&self) -> &[u8] {
        self.0.as_flattened()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, f32)> {
        self.0.iter().map(unpack)
    }

    #[inline]
    pub fn get(&self, feature: u32) -> f32 {
        self.0.binary_search_by_key(&feature, |entry| unpack(entry).0).map_or(0.0, |at| unpack(&self.0[at]).1)
    }

    pub fn dot(&self, features: &[Feature]) -> f32 {
        features.iter().map(|&(feature, value)| self.get(feature) * value).sum()
    }
}

#[inline]
fn unpack(&[a, b, c, d, low, high]: &[u8; 6]) -> (u32, f32) {
    (u32::from_le_bytes([a, b, c, d]), f32::from(i16::from_le_bytes([low, high])) / STEPS)
}

/// What the examples of one sense taught.
#[derive(Clone, Debug)]
pub struct SenseLesson<'a> {
    pub cui: &'a str,
    /// How many there were, before any cap.
    pub examples: u64,
    /// The [places](super::features::Features::place) of its labels, as big-endian bytes in ascending order.
    pub places: Cow<'a, [[u8; 4]]>,
    pub coefficients: Coefficients<'a>,
}

/// The senses of a term that had examples, in the order of their CUIs.
#[derive(Clone, Debug, Default)]
pub struct Lesson<'a>(pub Vec<SenseLesson<'a>>);

impl<'a> Lesson<'a> {
    pub fn read(mut record: &'a [u8]) -> Option<Self> {
        let mut senses = Vec::new();
        while !record.is_empty() {
            senses.push(SenseLesson {
                cui: take_str(&mut record)?,
                examples: take_number(&mut record)?,
                places: take_bytes(&mut record)?.as_chunks().0.into(),
                coefficients: Coefficients::from_bytes(take_bytes(&mut record)?),
            });
        }
        Some(Self(senses))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for sense in &self.0 {
            put_bytes(&mut out, sense.cui.as_bytes());
            put_number(&mut out, sense.examples);
            put_bytes(&mut out, sense.places.as_flattened());
            put_bytes(&mut out, sense.coefficients.bytes());
        }
        out
    }

    pub fn sense(&self, cui: &str) -> Option<&SenseLesson<'a>> {
        self.0.binary_search_by_key(&cui, |sense| sense.cui).ok().map(|at| &self.0[at])
    }

    pub fn examples(&self) -> u64 {
        self.0.iter().map(|sense| sense.examples).fold(0, u64::saturating_add)
    }
}

/// What an outcome starts from, in a term that has this many examples.
pub fn offset(log_probability: f32, examples: u64) -> f32 {
    let trust = LEAST_TRUST + (1.0 - LEAST_TRUST) * HALF_WAY / (HALF_WAY + examples as f32);
    trust * log_probability.max(FLOOR)
}

/// Divides the probability that some outcomes have together anew, by these scores. No other outcome changes.
pub fn redivide(outcomes: &mut [f32], scores: &[(usize, f32)]) {
    let together = log_sum(scores.iter().map(|&(at, _)| outcomes[at]));
    let total = log_sum(scores.iter().map(|&(_, score)| score));
    scores.iter().for_each(|&(at, score)| outcomes[at] = together + score - total);
}
