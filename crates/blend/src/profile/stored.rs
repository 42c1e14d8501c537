//! The trained parts in a model file.

use sensemill_core::Result;
use sensemill_disk::{Block, MappedFile, Table, TableIndex};

use super::lexicon::Lexicon;
use super::record::Profile;
use super::released::{self, ReleasedSection};
use super::topics::Topics;
use super::type_cues::TypeCues;
use super::usage::Usage;

/// Where the parts lie in a model file.
#[derive(Clone, Debug, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct ProfileIndex {
    pub lexicon: Block,
    pub topics: Block,
    pub type_cues: Block,
    pub concepts: TableIndex,
    /// By the little-endian bytes of each [`term_key`](super::passage::term_key).
    pub terms: TableIndex,
}

/// The trained parts, open for any number of threads. Concepts and terms stay in the mapped file.
#[derive(Debug)]
pub struct Profiles {
    /// The words that the other parts speak of.
    pub lexicon: Lexicon,
    /// Each word's topics.
    pub topics: Topics,
    /// Each common word's semantic types.
    pub type_cues: TypeCues,
    concepts: Table,
    terms: Table,
    read_profile: fn(&[u8]) -> Option<Profile<'_>>,
    file: MappedFile,
}

impl Profiles {
    /// Reads the parts that `index` names.
    pub fn open(file: &MappedFile, index: ProfileIndex) -> Result<Self> {
        let lexicon: Lexicon = file.value(index.lexicon)?;
        if !lexicon.is_sound() {
            return Err(file.malformed());
        }
        Ok(Self {
            lexicon,
            topics: file.value(index.topics)?,
            type_cues: file.value(index.type_cues)?,
            concepts: Table::new(file, index.concepts)?,
            terms: Table::new(file, index.terms)?,
            read_profile: |record| Profile::read(record),
            file: file.clone(),
        })
    }

    /// Reads the parts of a model of release 0.1.0.
    pub fn open_released(file: &MappedFile, section: ReleasedSection) -> Result<Self> {
        Ok(Self {
            lexicon: section.lexicon(file)?,
            topics: section.topics(file)?,
            type_cues: file.value(section.type_cues)?,
            concepts: Table::new(file, section.concepts)?,
            terms: Table::new(file, TableIndex::default())?,
            read_profile: released::read_profile,
            file: file.clone(),
        })
    }

    /// A concept's profile, if the corpus ever mentioned it unambiguously.
    pub fn concept(&self, cui: &str) -> Result<Option<Profile<'_>>> {
        self.concepts.get(cui.as_bytes())?.map(|record| self.checked((self.read_profile)(record))).transpose()
    }

    /// How the corpus uses the term with this key, if several of its citations have it.
    pub fn usage(&self, term: u64) -> Result<Option<Usage<'_>>> {
        self.terms.get(&term.to_le_bytes())?.map(|record| self.checked(Usage::read(record))).transpose()
    }

    /// Calls `each` with every concept's CUI and profile, in an order that depends only on the content.
    pub fn for_each_concept<'p>(
        &'p self,
        mut each: impl FnMut(&'p str, Profile<'p>) -> Result<()>,
    ) -> Result<()> {
        self.concepts.for_each(|cui, record| {
            each(self.checked(str::from_utf8(cui).ok())?, self.checked((self.read_profile)(record))?)
        })
    }

    /// Calls `each` with every term's key and usage, in an order that depends only on the content.
    pub fn for_each_usage<'p>(&'p self, mut each: impl FnMut(u64, Usage<'p>) -> Result<()>) -> Result<()> {
        self.terms.for_each(|key, record| {
            each(u64::from_le_bytes(self.checked(key.try_into().ok())?), self.checked(Usage::read(record))?)
        })
    }

    fn checked<T>(&self, value: Option<T>) -> Result<T> {
        value.ok_or_else(|| self.file.malformed())
    }
}
