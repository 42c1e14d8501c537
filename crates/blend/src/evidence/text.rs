//! A whole document: its tokens, and the concepts that its terms speak of.

use std::ops::Range;

use hashbrown::HashMap;

use super::description::Description;
use super::votes::{Subject, Vote, Votes};
use crate::profile::passage::Passage;

/// A distinct term of a text.
#[derive(Clone, Debug)]
pub struct TextTerm {
    pub key: u64,
    /// The words of its first mention.
    pub words: Range<usize>,
    votes: Range<usize>,
}

/// The tokens and terms of one text. It can be filled again without allocating.
#[derive(Debug, Default)]
pub struct Text {
    pub passage: Passage,
    terms: Vec<TextTerm>,
    by_key: HashMap<u64, usize>,
    /// The votes of each term in turn, and their sums.
    votes: Vec<Vote>,
    totals: HashMap<Subject, f32>,
}

impl Text {
    pub fn clear(&mut self) {
        self.passage.clear();
        self.terms.clear();
        self.by_key.clear();
        self.votes.clear();
        self.totals.clear();
    }

    /// Its distinct terms, in reading order.
    pub fn terms(&self) -> &[TextTerm] {
        &self.terms
    }

    /// The term with this key.
    #[inline]
    pub fn term(&self, key: u64) -> Option<&TextTerm> {
        self.by_key.get(&key).map(|&at| &self.terms[at])
    }

    /// What the term with this key speaks for, which is nothing if the text lacks it.
    #[inline]
    pub fn votes(&self, key: u64) -> Votes<'_> {
        Votes(self.term(key).map_or(&[], |term| &self.votes[term.votes.clone()]))
    }

    /// Adds a term, unless it is there already. However often it is repeated, it votes once.
    #[inline]
    pub fn push_term(&mut self, key: u64, words: Range<usize>, votes: &[Vote]) {
        if self.by_key.try_insert(key, self.terms.len()).is_ok() {
            for vote in votes {
                *self.totals.entry(vote.subject).or_default() += vote.weight;
            }
            let start = self.votes.len();
            self.votes.extend_from_slice(votes);
            self.terms.push(TextTerm { key, words, votes: start..self.votes.len() });
        }
    }

    /// The terms other than `term` that are likely to mean this concept.
    pub fn other_names(&self, concept: u64, term: u64) -> impl Iterator<Item = &TextTerm> {
        let means_it =
            move |other: &TextTerm| Votes(&self.votes[other.votes.clone()]).for_concept(concept) > 0.5;
        self.terms.iter().filter(move |other| other.key != term && means_it(other))
    }

    /// What all terms but this one speak for.
    pub fn without(&self, term: u64) -> OtherTerms<'_> {
        OtherTerms { totals: &self.totals, own: self.votes(term) }
    }
}

/// The votes of all of a text's terms but one.
pub struct OtherTerms<'t> {
    totals: &'t HashMap<Subject, f32>,
    own: Votes<'t>,
}

impl OtherTerms<'_> {
    /// How many of them can mean the candidate.
    pub fn naming(&self, candidate: &Description<'_>) -> f32 {
        self.get(Subject::concept(candidate.key))
    }

    /// How many mean a parent, a sibling or a child of it.
    pub fn kin(&self, candidate: &Description<'_>) -> f32 {
        let through = |&parent| self.get(Subject::concept(parent)) + self.get(Subject::child_of(parent));
        candidate.parents.iter().map(through).sum::<f32>() + self.get(Subject::child_of(candidate.key))
    }

    /// From 0 to 1, how far those that have a species agree on this one.
    pub fn agreement(&self, species: u64) -> f32 {
        self.get(Subject::species(species)) / (self.get(Subject::ANY_SPECIES) + 1.0)
    }

    #[inline]
    fn get(&self, subject: Subject) -> f32 {
        self.totals.get(&subject).map_or(0.0, |total| (total - self.own.get(subject)).max(0.0))
    }
}
