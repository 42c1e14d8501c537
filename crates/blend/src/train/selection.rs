//! Which mentions each concept learns from.

use hashbrown::{HashMap, HashSet};

/// Identifies a name, given its term key and the hash of its concept's CUI.
#[inline]
pub fn name_of(term: u64, concept: u64) -> u64 {
    term.rotate_left(32) ^ concept
}

#[derive(Debug, Default)]
pub struct Selection {
    /// For each common concept, by the hash of its CUI, the citation hash up to which it is learnt.
    pub limits: HashMap<u64, u64>,
    /// The [names](name_of) that seldom mean their concept.
    pub false_names: HashSet<u64>,
}

impl Selection {
    /// The highest hash of a citation that a concept learns from.
    pub fn limit(&self, concept: u64) -> u64 {
        self.limits.get(&concept).copied().unwrap_or(u64::MAX)
    }

    /// How many of a concept's citations each chosen one stands for.
    pub fn thinning(&self, concept: u64) -> f32 {
        u64::MAX as f32 / self.limit(concept) as f32
    }

    #[inline]
    pub fn is_false(&self, term: u64, concept: u64) -> bool {
        self.false_names.contains(&name_of(term, concept))
    }
}
