//! Comparing a concept's names with a long form or a term.

use sensemill_core::{Normaliser, Result, WordKind, stable_hash, words};
use sensemill_vocabulary::{Concept, Vocabulary};

/// Words that start with the same letters, this many, count as one: "arterial" and "artery".
const PREFIX: usize = 5;

/// The distinct prefixes of a name's content words, hashed and sorted.
fn prefixes(name: &str, normaliser: &Normaliser) -> Vec<u64> {
    let mut prefixes = Vec::new();
    let mut lemma = String::new();
    for word in words(name) {
        lemma.clear();
        if normaliser.push_lemma(&name[word], &mut lemma) == WordKind::Content {
            prefixes.push(stable_hash(&lemma.as_bytes()[..lemma.len().min(PREFIX)]));
        }
    }
    prefixes.sort_unstable();
    prefixes.dedup();
    prefixes
}

/// From 0 to 1, how nearly the best of some names spells a long form. One word in common counts for little.
pub fn likeness<'n>(long_form: &str, names: impl Iterator<Item = &'n str>, normaliser: &Normaliser) -> f32 {
    let long_form = prefixes(long_form, normaliser);
    let dice = |name: Vec<u64>| {
        let shared = name.iter().filter(|prefix| long_form.binary_search(prefix).is_ok()).count();
        2.0 * shared as f32 / (name.len() + long_form.len()).max(1) as f32
    };
    names.map(|name| dice(prefixes(name, normaliser))).fold(0.0, f32::max).powi(2)
}

/// The concepts that have this name, in any case or inflection.
pub fn concepts_called<'v>(name: &str, vocabulary: &'v Vocabulary) -> Result<Vec<Concept<'v>>> {
    let mut cuis: Vec<_> = vocabulary.readings(name)?.iter().map(|reading| reading.cui).collect();
    cuis.sort_unstable();
    cuis.dedup();
    cuis.into_iter().filter_map(|cui| vocabulary.concept(cui).transpose()).collect()
}
