//! Finding the ambiguous terms of a citation that its indexing settles.

use hashbrown::HashSet;
use hashbrown::hash_map::{Entry, HashMap};
use sensemill_core::{Result, stable_hash};
use sensemill_corpus::StoredCitation;
use sensemill_disk::bytes::text;
use sensemill_vocabulary::Vocabulary;
use smallvec::SmallVec;

use super::entries::{Entries, Name};

/// A term with more candidates gives no example.
const MOST_CANDIDATES: usize = 32;
const REMEMBERED_CONCEPTS: usize = 28_000;

pub struct Headings<'a> {
    vocabulary: Option<&'a Vocabulary>,
    /// For the hash of a CUI, the hashes of the other ids that indexing may give the concept by.
    ids: HashMap<u64, SmallVec<u64, 2>>,
    indexing: HashSet<u64>,
    terms: HashSet<u64>,
    /// What [`find`](Self::find) found.
    pub settled: Vec<Name>,
}

impl<'a> Headings<'a> {
    pub fn new(vocabulary: Option<&'a Vocabulary>) -> Self {
        Self {
            vocabulary,
            ids: HashMap::new(),
            indexing: HashSet::new(),
            terms: HashSet::new(),
            settled: Vec::new(),
        }
    }

    /// Finds the first span of each term that has several senses, of which the citation is indexed with just one.
    pub fn find(&mut self, entries: &Entries<'_>, citation: &StoredCitation<'_>) -> Result<()> {
        self.settled.clear();
        self.terms.clear();
        self.indexing.clear();
        self.indexing.extend(citation.indexing().map(|id| stable_hash(id.as_bytes())));
        if self.indexing.is_empty() {
            return Ok(());
        }
        for (span, number) in entries.spans.iter().zip(0..) {
            if !(2..=MOST_CANDIDATES).contains(&span.senses.len()) || !self.terms.insert(span.term) {
                continue;
            }
            let mut indexed = SmallVec::<_, 4>::new();
            for sense in span.senses.clone() {
                if self.is_indexed(entries, sense)? {
                    indexed.push(sense);
                }
            }
            if let [sense] = indexed[..] {
                self.settled.push(Name { span: number, sense });
            }
        }
        Ok(())
    }

    fn is_indexed(&mut self, entries: &Entries<'_>, sense: u32) -> Result<bool> {
        let sense = entries.sense(sense);
        if self.ids.len() == REMEMBERED_CONCEPTS {
            self.ids.clear();
        }
        let others = match self.ids.entry(sense.key) {
            Entry::Occupied(held) => held.into_mut(),
            Entry::Vacant(free) => free.insert(other_ids(&text(entries.cui(sense)), self.vocabulary)?),
        };
        Ok(others.iter().chain([&sense.key]).any(|id| self.indexing.contains(id)))
    }
}

fn other_ids(cui: &str, vocabulary: Option<&Vocabulary>) -> Result<SmallVec<u64, 2>> {
    let Some(concept) = vocabulary.map_or(Ok(None), |vocabulary| vocabulary.concept(cui))? else {
        return Ok(SmallVec::new());
    };
    let ids = concept.other_ids().chain(concept.mesh_ids()).chain([concept.cui]);
    Ok(ids.filter(|&id| id != cui).map(|id| stable_hash(id.as_bytes())).collect())
}
