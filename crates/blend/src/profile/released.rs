//! Opening the profiles of release 0.1.0, whose section is `blend-1`.
//!
//! They have narrower entries and no table of terms. Their weights are for signals that are gone, so such a
//! model is scored with the default weights.

use std::borrow::Cow;

use sensemill_core::Result;
use sensemill_disk::bytes::{take_bytes, take_number};
use sensemill_disk::{Block, MappedFile, TableIndex};

use super::lexicon::Lexicon;
use super::record::Profile;
use super::sparse::{Entry, entry};
use super::topics::Topics;

type NarrowEntry = [u8; 3];

#[derive(rkyv::Archive, rkyv::Deserialize, rkyv::Serialize)]
pub struct ReleasedSection {
    lexicon: Block,
    topics: Block,
    pub type_cues: Block,
    pub concepts: TableIndex,
    weights: [[[i16; 2]; 21]; 2],
}

#[derive(rkyv::Archive, rkyv::Deserialize, rkyv::Serialize)]
struct WordCounts {
    citations: u32,
    words: Vec<(String, u32)>,
}

#[derive(rkyv::Archive, rkyv::Deserialize, rkyv::Serialize)]
struct NarrowTopics {
    ends: Vec<u32>,
    entries: Vec<NarrowEntry>,
    strengths: Vec<u8>,
}

impl ReleasedSection {
    pub const NAME: &str = "blend-1";

    pub fn lexicon(&self, file: &MappedFile) -> Result<Lexicon> {
        let WordCounts { citations, words } = file.value(self.lexicon)?;
        Ok(Lexicon::new(words.iter().map(|(lemma, holders)| (lemma.as_str(), *holders)), citations))
    }

    pub fn topics(&self, file: &MappedFile) -> Result<Topics> {
        let NarrowTopics { ends, entries, strengths } = file.value(self.topics)?;
        Ok(Topics { ends, entries: widen(&entries), strengths })
    }
}

pub fn read_profile(mut record: &[u8]) -> Option<Profile<'_>> {
    let citations = take_number(&mut record)?;
    let mut vector = || take_bytes(&mut record).map(|bytes| Cow::Owned(widen(bytes.as_chunks().0)));
    Some(Profile { citations, words: vector()?, topics: vector()?, neighbours: vector()? })
}

fn widen(vector: &[NarrowEntry]) -> Vec<Entry> {
    vector.iter().map(|&[low, high, weight]| entry(u16::from_le_bytes([low, high]).into(), weight)).collect()
}
