//! A question whose answer is known, as evidence.

use crate::signal::{Observation, Signal};

/// How a case was made. See [`recipes`](super::recipes).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Recipe {
    DefinedShortForm,
    ResolvedTerm,
    PseudoWord,
    Twins,
    NamedSpecies,
    PartOfName,
    AsItStands,
}

impl Recipe {
    /// The signals that its way of choosing answers and rivals says nothing fair about.
    pub fn unfair_signals(self) -> &'static [Signal] {
        use Signal::*;
        match self {
            // A long form that only one species' gene lists is no sign of that species.
            Self::DefinedShortForm => &[Species, Stem, Familiarity, Undefined],
            // Its answers are known by the very thing that the shares count.
            Self::ResolvedTerm => &[Species, Stem, Familiarity, Undefined, Share],
            // Whether the text names the answer or a rival is up to the recipe.
            Self::PseudoWord | Self::PartOfName => &[
                SymbolCase,
                Official,
                Loose,
                Doubt,
                Share,
                Stem,
                Familiarity,
                Undefined,
                Named,
                Species,
                SpeciesAgreed,
            ],
            Self::NamedSpecies | Self::AsItStands => &[Stem, Familiarity, Undefined],
            Self::Twins => &[],
        }
    }

    /// Whether its cases say when no candidate is right. A rival that is nearly the answer does not.
    pub fn teaches_none(self) -> bool {
        !matches!(self, Self::Twins | Self::PartOfName)
    }
}

#[derive(Clone, Debug)]
pub struct Case {
    pub recipe: Recipe,
    pub seen: Observation,
    /// For each candidate, whether it is right. Several may be, or none.
    pub is_right: Vec<bool>,
    /// Whether it only says how to mix sentence and document, as a text that has the term in two senses does.
    pub is_for_mixture: bool,
    /// Identifies what the mention means, among all cases.
    pub meaning: u64,
    pub weight: f32,
}

impl Case {
    /// What was observed, less its recipe's [unfair signals](Recipe::unfair_signals).
    pub fn fairly_seen(&self) -> Observation {
        let mut seen = self.seen.clone();
        for evidence in seen.document.iter_mut().chain(&mut seen.sentence) {
            self.recipe.unfair_signals().iter().for_each(|&signal| evidence[signal] = 0.0);
        }
        seen
    }

    /// Whether it has both right and wrong candidates.
    pub fn is_contest(&self) -> bool {
        self.is_right.contains(&true) && self.is_right.contains(&false)
    }

    /// Its weight, when this many cases of its recipe have its meaning. A few common meanings must not decide
    /// everything, but twins are there to show which kinds of sense are common.
    pub fn weight_among(&self, repeats: f32) -> f32 {
        if self.recipe == Recipe::Twins { self.weight } else { self.weight / repeats.sqrt() }
    }
}
