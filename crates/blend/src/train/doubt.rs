//! Which names seldom mean their concept.
//!
//! A name that means its concept turns up beside the concept's other names more often than chance would have
//! it. One name's counts say little, so the chance that a name of its shape, kind, type and frequency is real
//! is fitted to the counts of all names, as the weight of a mixture.

use sensemill_core::Result;
use sensemill_vocabulary::{NameKind, Vocabulary};

use super::name::{NameText, Shape};
use crate::logit::{Examples, Prior, sigmoid};

/// The log-odds that a name is real, before the corpus is heard.
const TRUST_AT_FIRST: f32 = 2.0;
const PRIOR: Prior = Prior::new(0.0, 2.0);
/// Any two words meet this much more often than independence would have it, since citations differ in length.
const CHANCE_LIFT: f32 = 1.5;
/// The share of the occasions for it on which another name comes with a real name, and with a false one.
const RATE_IF_REAL: f32 = 0.3;
const RATE_IF_FALSE: f32 = 0.02;
/// The share of a symbol's real names that are used alone all the same.
const USED_ALONE: f32 = 0.2;
/// A synonym is questioned if it is this many times as common as all the concept's other names.
const SWAMPING: u32 = 10;
const LARGEST_EVIDENCE: f32 = 20.0;
const SHARED_FEATURES: u32 = 14;

/// In how many sampled citations a name was, the concept's other names were, and both were.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Meetings {
    pub name: u32,
    pub others: u32,
    pub both: u32,
    pub sample: u32,
}

impl Meetings {
    /// How many meetings chance would give.
    pub fn by_chance(&self) -> f32 {
        let rarer = self.name.min(self.others) as f32;
        rarer * (CHANCE_LIFT * self.name.max(self.others) as f32 / self.sample as f32).min(1.0)
    }

    /// The log of how much likelier the meetings are for a real name than for a false one. They are negative
    /// binomial with this `dispersion`, and each of the `occasions` may give one.
    fn evidence(&self, occasions: u32, dispersion: f32) -> f32 {
        let chance = self.by_chance();
        let log_likelihood = |rate: f32| {
            let mean = chance + (occasions as f32 - chance) * rate + 1e-6;
            self.both as f32 * libm::logf(mean / (dispersion + mean))
                - dispersion * libm::logf(dispersion + mean)
        };
        (log_likelihood(RATE_IF_REAL) - log_likelihood(RATE_IF_FALSE))
            .clamp(-LARGEST_EVIDENCE, LARGEST_EVIDENCE)
    }
}

/// A name that the vocabulary's word is not enough for.
pub struct Suspect {
    features: Vec<(u32, f32)>,
    /// How much likelier its meetings are if it is real.
    ratio: f32,
}

impl Suspect {
    /// A concept that has an official symbol is written about by that symbol, so each of its names should often
    /// come with another. Most other concepts have one usual name, and lone use says nothing against it.
    pub fn new(
        name: &NameText<'_>,
        meetings: Meetings,
        vocabulary: Option<&Vocabulary>,
    ) -> Result<Option<Self>> {
        let Some(vocabulary) = vocabulary else { return Ok(None) };
        let Some(concept) = vocabulary.concept(name.cui)? else { return Ok(None) };
        let has_symbol = concept.names_with_kinds().any(|(_, kind)| kind == NameKind::Symbol);
        let is_swamping = meetings.others > 0 && meetings.name / SWAMPING >= meetings.others;
        if !has_symbol && !is_swamping {
            return Ok(None);
        }
        let kind = vocabulary.name_kind(name.spelling, concept.cui)?;
        let frequency = libm::log1pf(1e4 * meetings.name as f32 / meetings.sample as f32);
        if has_symbol {
            let shape = 2 + 2 * name.shape as u32;
            let own_type = SHARED_FEATURES + 2 * u32::from(name.first_type);
            let mut features = Vec::new();
            for first in [0, shape, own_type] {
                features.extend([(first, 1.0), (first + 1, frequency)]);
            }
            features.extend(kind.map(|kind| (2 + 2 * Shape::ALL.len() as u32 + kind as u32, 1.0)));
            let ratio = USED_ALONE + (1.0 - USED_ALONE) * libm::expf(meetings.evidence(meetings.name, 1.0));
            return Ok(Some(Self { features, ratio }));
        }
        let is_synonym = kind.is_some_and(|kind| kind != NameKind::Preferred);
        let ratio = libm::expf(meetings.evidence(meetings.others, 4.0));
        Ok(is_synonym.then(|| Self { features: vec![(SHARED_FEATURES - 1, 1.0)], ratio }))
    }
}

/// The fitted chance that a name is real.
pub struct Doubter(Vec<f32>);

impl Doubter {
    pub fn fit(suspects: &[Suspect], types: usize) -> Result<Self> {
        let mut examples = Examples::default();
        for Suspect { features, ratio } in suspects {
            examples.push_outcome(features.iter().copied(), TRUST_AT_FIRST, ratio / (1.0 + ratio));
            examples.push_outcome([], 0.0, 1.0 / (1.0 + ratio));
            examples.end_example(1.0);
        }
        examples.fit(&vec![PRIOR; SHARED_FEATURES as usize + 2 * (types + 1)]).map(Self)
    }

    /// The probability that a name seldom means its concept.
    pub fn doubt(&self, suspect: &Suspect) -> f32 {
        let prior: f32 = suspect.features.iter().map(|&(index, value)| self.0[index as usize] * value).sum();
        sigmoid(-(TRUST_AT_FIRST + prior + libm::logf(suspect.ratio)))
    }
}
