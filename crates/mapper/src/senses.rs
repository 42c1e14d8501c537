//! The candidates of recent words and names, copied out of the vocabulary to lie close together.

use std::ops::Range;

use hashbrown::HashMap;
use sensemill_core::{Document, Result, SemanticType, SharedSenses};
use sensemill_vocabulary::{Reading, Vocabulary};

/// Part of a list. Unlike a range it can be copied.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slice(u32, u32);

/// The candidates of a span in the order of their CUIs, valid until the store is cleared.
pub(crate) type Senses = Slice;

impl Slice {
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Self(start as u32, end as u32)
    }

    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        self.range().len()
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.0 == self.1
    }
}

#[derive(Clone, Copy, Debug)]
struct Sense {
    cui: Slice,
    name: Slice,
    types: Slice,
}

#[derive(Debug, Default)]
pub(crate) struct SenseStore {
    senses: Vec<Sense>,
    strings: String,
    types: Vec<SemanticType>,
    /// The long lists that documents have been given.
    shared: HashMap<Range<usize>, SharedSenses>,
}

impl SenseStore {
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.senses[..]) + self.strings.len() + size_of_val(&self.types[..])
    }

    pub(crate) fn clear(&mut self) {
        self.senses.clear();
        self.strings.clear();
        self.types.clear();
        self.shared.clear();
    }

    pub(crate) fn add(&mut self, vocabulary: &Vocabulary, readings: &[Reading<'_>]) -> Result<Senses> {
        let start = self.senses.len();
        for reading in readings {
            let (name, types) = vocabulary.describe(reading)?;
            let [cui, name] = [reading.cui, name].map(|string| {
                self.strings.push_str(string);
                Slice::new(self.strings.len() - string.len(), self.strings.len())
            });
            let first_type = self.types.len();
            self.types.extend(types);
            self.senses.push(Sense { cui, name, types: Slice::new(first_type, self.types.len()) });
        }
        Ok(Slice::new(start, self.senses.len()))
    }

    /// The senses that are in both lists.
    pub(crate) fn shared_by(&mut self, one: Senses, other: Senses) -> Senses {
        let start = self.senses.len();
        let cui = |sense: &Sense| &self.strings[sense.cui.range()];
        for at in one.range() {
            if self.senses[other.range()].binary_search_by_key(&cui(&self.senses[at]), cui).is_ok() {
                self.senses.push(self.senses[at]);
            }
        }
        Slice::new(start, self.senses.len())
    }

    /// Gives the senses to the span that was started last.
    #[inline]
    pub(crate) fn push_to(&mut self, senses: Senses, document: &mut Document) {
        if senses.len() >= SharedSenses::WORTH_SHARING {
            let describe = |sense: &Sense| sensemill_core::Sense {
                cui: &self.strings[sense.cui.range()],
                name: &self.strings[sense.name.range()],
                types: &self.types[sense.types.range()],
            };
            let copy = || self.senses[senses.range()].iter().map(describe).collect();
            return document.share_senses(self.shared.entry(senses.range()).or_insert_with(copy));
        }
        for Sense { cui, name, types } in &self.senses[senses.range()] {
            let types = self.types[types.range()].iter().copied();
            document.push_sense(&self.strings[cui.range()], &self.strings[name.range()], types);
        }
    }
}
