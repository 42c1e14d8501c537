//! The candidates of recent words and names, copied out of the vocabulary once and shared by every span.

use std::num::NonZeroU32;

use sensemill_core::{Document, Result, Sense, SharedSenses};
use sensemill_vocabulary::{Reading, Vocabulary, is_chemical_type};
use smallvec::SmallVec;

/// The candidates of a span in the order of their CUIs, valid until the store is cleared.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Senses {
    /// One more than the list's index, and 0 for no senses.
    list: u32,
}

impl Senses {
    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.list == 0
    }

    /// Each word or run of words has a list of its own, which thus numbers its span. Words count up from
    /// one, and spans down from the top, so that both are dense.
    #[inline]
    pub(crate) fn number(self) -> Option<NonZeroU32> {
        NonZeroU32::new(self.list.wrapping_neg())
    }
}

#[derive(Debug, Default)]
pub(crate) struct SenseStore {
    lists: Vec<SharedSenses>,
    bytes: usize,
}

impl SenseStore {
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn clear(&mut self) {
        self.lists.clear();
        self.bytes = 0;
    }

    pub(crate) fn add(&mut self, vocabulary: &Vocabulary, readings: &[Reading<'_>]) -> Result<Senses> {
        let mut concepts = SmallVec::<_, 4>::new();
        for reading in readings {
            let (name, types) = vocabulary.describe(reading)?;
            concepts.push((reading.cui, name, types.collect::<SmallVec<_, 4>>()));
        }
        Ok(self.push(concepts.iter().map(|(cui, name, types)| Sense { cui, name, types }).collect()))
    }

    /// The senses that are in both lists.
    pub(crate) fn shared_by(&mut self, one: Senses, other: Senses) -> Senses {
        let others: Vec<_> = self.get(other).map(|sense| sense.cui).collect();
        let shared = self.get(one).filter(|sense| others.binary_search(&sense.cui).is_ok()).collect();
        self.push(shared)
    }

    /// A new list of those senses that are chemicals, if any is.
    pub(crate) fn chemicals_of(&mut self, senses: Senses) -> Option<Senses> {
        let is_chemical =
            |sense: &Sense<'_>| sense.types.iter().any(|of| is_chemical_type(of.abbreviation()));
        let chemicals = self.get(senses).filter(is_chemical).collect();
        Some(self.push(chemicals)).filter(|chemicals| !chemicals.is_empty())
    }

    /// Whether senses that are not empty are just one.
    #[inline]
    pub(crate) fn is_one(&self, senses: Senses) -> bool {
        self.lists[senses.list as usize - 1].iter().len() == 1
    }

    /// Readies senses that are not empty for [`push_to`](Self::push_to).
    #[inline]
    pub(crate) fn prefetch(&self, senses: Senses) {
        self.lists[senses.list as usize - 1].prefetch();
    }

    /// Gives the senses to the span that was started last.
    #[inline]
    pub(crate) fn push_to(&self, senses: Senses, document: &mut Document) {
        document.share_senses(&self.lists[senses.list as usize - 1]);
    }

    fn get(&self, senses: Senses) -> impl Iterator<Item = Sense<'_>> {
        senses.list.checked_sub(1).into_iter().flat_map(|index| self.lists[index as usize].iter())
    }

    fn push(&mut self, list: SharedSenses) -> Senses {
        if list.iter().len() == 0 {
            return Senses::default();
        }
        self.bytes += list.memory() + 2 * size_of::<SharedSenses>();
        self.lists.push(list);
        Senses { list: self.lists.len() as u32 }
    }
}
