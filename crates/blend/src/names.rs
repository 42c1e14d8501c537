//! Comparing a concept's names with words of the document.

use crate::profile::Token;
use sensemill_core::{Normaliser, Result, WordKind, stable_hash, words};
use sensemill_vocabulary::{Concept, Vocabulary, spelling};

/// Words that start with the same letters, this many, count as one: "arterial" and "artery".
const STEM: usize = 5;

/// The distinct stems of a name's content words, hashed and sorted.
pub fn stems(name: &str, normaliser: &Normaliser) -> Vec<u64> {
    let (mut stems, mut lemma) = (Vec::new(), String::new());
    for word in words(name) {
        lemma.clear();
        if normaliser.push_lemma(&name[word], &mut lemma) == WordKind::Content {
            stems.push(stable_hash(&lemma.as_bytes()[..lemma.len().min(STEM)]));
        }
    }
    stems.sort_unstable();
    stems.dedup();
    stems
}

/// From 0 to 1, how nearly two lists of [`stems`] are the same. One word in common counts for little.
pub fn likeness(one: &[u64], other: &[u64]) -> f32 {
    let shared = one.iter().filter(|stem| other.binary_search(stem).is_ok()).count();
    let dice = 2.0 * shared as f32 / (one.len() + other.len()).max(1) as f32;
    dice * dice
}

/// The same for any inflection or order of these words, so "Milk, Human" has the key of "human milk".
pub fn key(tokens: &[Token]) -> u64 {
    tokens.iter().fold(0, |sum, token| sum.wrapping_add(token.key))
}

/// The concepts that have this name, in any case or inflection.
pub fn concepts_called<'v>(name: &str, vocabulary: &'v Vocabulary) -> Result<Vec<Concept<'v>>> {
    let (mut key, mut end) = (String::new(), None);
    for word in words(name) {
        key.extend(end.replace(word.end).map(|end| spelling::separator(&name[end..word.start])));
        vocabulary.speller().push_key(&name[word], &mut key);
    }
    let mut cuis: Vec<_> =
        vocabulary.entry(&key)?.iter().flat_map(|entry| entry.readings()).map(|one| one.cui).collect();
    cuis.sort_unstable();
    cuis.dedup();
    cuis.into_iter().filter_map(|cui| vocabulary.concept(cui).transpose()).collect()
}
