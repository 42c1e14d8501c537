//! What the `blend` method learns from a corpus, with no labels.
//!
//! - The [`Lexicon`] numbers the commonest words, and a [`Passage`] is a document in those numbers.
//! - [`Topics`] are clusters of citations. They tie together words that never meet in one text.
//! - [`TypeCues`] say which semantic types a word points to.
//! - A [`Profile`] holds the words, topics and neighbours of one concept's unambiguous mentions.
//!
//! `train` makes them all, and [`Profiles`] reads them. Every count is an integer, and floating point
//! is used only in a fixed order, so the stored bytes depend on nothing but the citations.

mod lexicon;
mod passage;
mod record;
mod sparse;
mod topics;
mod train;
mod type_cues;

use sensemill_core::Result;
use sensemill_disk::{Block, MappedFile, Table, TableIndex};

pub use lexicon::{Lexicon, WordId};
pub use passage::{Context, Passage, Token, WordReader, is_short_form};
pub use record::Profile;
pub use sparse::{Entry, Spread, Sums, UNIT, id_of, weight_of};
pub use topics::{TopicSums, Topics};
pub use train::{Training, hash_limit, train};
pub use type_cues::{Cue, TypeCues};

/// Where the parts lie in a model file.
#[derive(Clone, Debug, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct ProfileIndex {
    lexicon: Block,
    topics: Block,
    type_cues: Block,
    concepts: TableIndex,
}

/// The trained parts, open for any number of threads. Concepts stay in the mapped file.
#[derive(Debug)]
pub struct Profiles {
    /// The words that the other parts speak of.
    pub lexicon: Lexicon,
    /// Each word's topics.
    pub topics: Topics,
    /// Each common word's semantic types.
    pub type_cues: TypeCues,
    concepts: Table,
    file: MappedFile,
}

impl Profiles {
    /// Reads the parts that `index` names.
    pub fn open(file: &MappedFile, index: ProfileIndex) -> Result<Self> {
        Ok(Self {
            lexicon: Lexicon::new(file.value(index.lexicon)?),
            topics: file.value(index.topics)?,
            type_cues: file.value(index.type_cues)?,
            concepts: Table::new(file, index.concepts)?,
            file: file.clone(),
        })
    }

    /// A concept's profile, if the corpus ever mentioned it unambiguously.
    pub fn concept(&self, cui: &str) -> Result<Option<Profile<'_>>> {
        let read = |record| Profile::read(record).ok_or_else(|| self.file.malformed());
        self.concepts.get(cui.as_bytes())?.map(read).transpose()
    }
}
