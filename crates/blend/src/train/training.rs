//! What training works from, and which citations each step reads.

use sensemill_core::{Normaliser, TypeCodes};
use sensemill_corpus::{Corpus, StoredCitation};
use sensemill_disk::Workspace;
use sensemill_vocabulary::Vocabulary;

use crate::caps::Caps;

/// A smaller corpus has no citation to spare for fitting weights.
const SMALLEST_TO_FIT: u64 = 5_000;
/// One citation in this many is held out.
const HELD_OUT_SHARE: u64 = 24;
const MOST_HELD_OUT: u64 = 4_000;

/// The hash under which about `wanted` of `all` citations lie.
pub fn hash_limit(wanted: u64, all: u64) -> u64 {
    ((u128::from(wanted) << 64) / u128::from(all.max(1))).try_into().unwrap_or(u64::MAX)
}

/// What training works from.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub corpus: &'a Corpus,
    pub vocabulary: Option<&'a Vocabulary>,
    pub normaliser: &'a Normaliser,
    pub type_codes: &'a TypeCodes,
    /// A word, term or concept that is in fewer documents than this is left out.
    pub min_documents: u64,
    pub caps: Caps,
    pub uses_indexing: bool,
    /// Citations with a lower hash teach nothing else, so that the weights can be fitted to them.
    pub held_out_limit: u64,
    /// Where to put what does not fit in memory.
    pub space: &'a Workspace,
}

/// The [`Training::held_out_limit`] of a corpus.
pub fn held_out_limit(corpus: &Corpus, caps: Caps) -> u64 {
    let all = corpus.survivors();
    if all < SMALLEST_TO_FIT {
        0
    } else {
        hash_limit(caps.held_out.unwrap_or(MOST_HELD_OUT.min(all / HELD_OUT_SHARE)).min(all / 2), all)
    }
}

impl Training<'_> {
    /// The document that a citation is part of, if pruning must count those and not citations.
    pub fn owner_of(&self, citation: &StoredCitation<'_>) -> Option<u64> {
        (self.min_documents > 1 && self.corpus.has_shared_owners()).then_some(citation.owner)
    }

    /// Tells by its hash whether a citation is among about `size` that are not held out.
    pub fn sample(&self, size: u64) -> impl Fn(u64) -> bool + Sync + Copy + use<> {
        let first = self.held_out_limit;
        let last = first.saturating_add(hash_limit(size, self.corpus.survivors()));
        move |hash| (first..=last).contains(&hash)
    }
}
