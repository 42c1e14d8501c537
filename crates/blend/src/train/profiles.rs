//! Learning the profiles, in six steps that each hold a fixed amount of memory.

use sensemill_core::Result;
use sensemill_disk::{BlockFile, Root, Runs};

use super::concepts::{Sources, write_profiles};
use super::cues::TypeCounts;
use super::digest::Digest;
use super::training::Training;
use super::{census, cluster, digest, terms};
use crate::profile::stored::ProfileIndex;

/// Learns from the citations that are not held out, and appends the result to `out`. Also gives
/// [`Digest::settled`].
pub fn learn(training: Training<'_>, out: &BlockFile) -> Result<(ProfileIndex, Runs)> {
    let mut census = census::take(training)?;
    let (terms, selection) = terms::write_terms(training, &mut census, out)?;
    let lexicon = &census.lexicon;
    let Digest { mut bags, mentions, settled } = digest::digest(training, lexicon, &selection)?;
    let topics = {
        let topics = cluster::find_topics(&bags, lexicon.size())?;
        bags.add_topics(&topics, training.space)?;
        out.add(&topics.to_bytes()?)?
    };
    let counts = TypeCounts::new(lexicon, training.type_codes.types().len());
    let sources = Sources { training, lexicon, selection: &selection, bags: &bags, counts: &counts };
    let concepts = write_profiles(sources, mentions, out)?;
    let type_cues = out.add(&counts.into_cues().to_bytes()?)?;
    let lexicon = out.add(&lexicon.to_bytes()?)?;
    Ok((ProfileIndex { lexicon, topics, type_cues, concepts, terms }, settled))
}
