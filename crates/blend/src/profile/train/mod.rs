//! Training, in five steps that each hold a fixed amount of memory.
//!
//! 1. [`census`] counts the words and concepts of a sample, which gives the lexicon.
//! 2. [`digest`] turns every citation into a [bag](bags) of words, and sorts its [mentions](mention) by concept.
//! 3. [`cluster`] finds topics in the sample's bags.
//! 4. [`concepts`] adds up each concept's citations into its profile.
//! 5. [`cues`] turns the contexts met on the way into evidence about semantic types.
//!
//! The first two read the stored citations as [`entries`].

mod bags;
mod census;
mod cluster;
mod concepts;
mod cues;
mod digest;
mod entries;
mod mention;

use sensemill_core::{Normaliser, Result, TypeCodes};
use sensemill_corpus::Corpus;
use sensemill_corpus::StoredCitation;
use sensemill_disk::{BlockFile, Root, Workspace};

use crate::profile::ProfileIndex;

/// About this many citations give the lexicon and the topics, however large the corpus.
const SAMPLE: u64 = 128_000;

/// The hash under which about `wanted` of `all` citations lie.
pub fn hash_limit(wanted: u64, all: u64) -> u64 {
    ((u128::from(wanted) << 64) / u128::from(all.max(1))).try_into().unwrap_or(u64::MAX)
}

/// What training works from.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    /// The citations to learn from.
    pub corpus: &'a Corpus,
    /// The model's normaliser.
    pub normaliser: &'a Normaliser,
    /// The model's numbering of semantic types.
    pub type_codes: &'a TypeCodes,
    /// A word or concept that is in fewer citations than this is left out.
    pub min_documents: u64,
    /// Where to put what does not fit in memory.
    pub space: &'a Workspace,
}

/// Learns from the citations and appends the result to `out`. Those for which `is_held_out` is true add
/// nothing to any profile or topic, so that they can test them.
pub fn train(
    training: Training<'_>,
    is_held_out: impl Fn(&mut StoredCitation<'_>) -> Result<bool> + Sync,
    out: &BlockFile,
) -> Result<ProfileIndex> {
    let sample_limit = hash_limit(SAMPLE, training.corpus.survivors());
    let census = census::take(training, sample_limit)?;
    let lexicon = out.add(&census.lexicon.counts().to_bytes()?)?;
    let (mut bags, mentions) = digest::digest(training, &census, sample_limit, is_held_out)?;
    let topics = cluster::find_topics(&bags, census.lexicon.size())?;
    bags.add_topics(&topics, training.space)?;
    let topics = out.add(&{ topics }.to_bytes()?)?;

    let counts = cues::TypeCounts::new(&census.lexicon, training.type_codes.types().len());
    let min_documents = training.min_documents;
    let sources = concepts::Sources { census: &census, bags: &bags, counts: &counts, min_documents };
    let concepts = concepts::write_profiles(sources, mentions, training.space, out)?;
    let type_cues = out.add(&counts.into_cues().to_bytes()?)?;
    Ok(ProfileIndex { lexicon, topics, type_cues, concepts })
}
