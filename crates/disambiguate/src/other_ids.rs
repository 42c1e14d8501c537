//! The other ids of the concepts that were chosen lately.

use compact_str::CompactString;
use hashbrown::HashMap;
use sensemill_core::Result;
use sensemill_vocabulary::Vocabulary;

/// As many as fill a table of 32,768 slots.
const REMEMBERED: usize = 28_000;

/// Spares nearly every answer a search of the vocabulary.
pub(crate) struct OtherIds<'v> {
    vocabulary: &'v Vocabulary,
    known: HashMap<CompactString, Box<[&'v str]>>,
}

impl<'v> OtherIds<'v> {
    pub(crate) fn new(vocabulary: &'v Vocabulary) -> Self {
        Self { vocabulary, known: HashMap::new() }
    }

    pub(crate) fn of(&mut self, cui: &str) -> Result<Vec<&'v str>> {
        if let Some(ids) = self.known.get(cui) {
            return Ok(ids.to_vec());
        }
        if self.known.len() == REMEMBERED {
            self.known.clear();
        }
        let Some(concept) = self.vocabulary.concept(cui)? else { return Ok(Vec::new()) };
        let ids: Vec<_> = concept.other_ids().collect();
        self.known.insert(cui.into(), ids[..].into());
        Ok(ids)
    }
}
