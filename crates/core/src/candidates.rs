//! The candidate senses of a document's spans. Each distinct list is held once, however many spans have it.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashTable;
use smallvec::SmallVec;

use crate::ranges::{narrow, wide};
use crate::{SemanticType, prefetch, stable_hash};

/// A concept that a span may mean.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Sense<'a> {
    /// A CUI, or whatever identifies a concept in the user's vocabulary.
    pub cui: &'a str,
    /// The preferred name, or nothing.
    pub name: &'a str,
    /// Its semantic types, each once.
    pub types: &'a [SemanticType],
}

/// Names a list of candidates within one document.
///
/// Spans with equal ids have the same candidates in the same order, so work on a list can be cached by its id.
/// Spans that repeat a list of two or more nearly always have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CandidatesId {
    /// 0 for the document's own pool, or else one more than the number of a [`SharedSenses`].
    pool: u32,
    start: u32,
    end: u32,
}

impl CandidatesId {
    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A list of candidates, which any number of documents can hold without copying it.
#[derive(Clone, Debug)]
pub struct SharedSenses(Arc<Pool>);

impl<'a> FromIterator<Sense<'a>> for SharedSenses {
    fn from_iter<I: IntoIterator<Item = Sense<'a>>>(senses: I) -> Self {
        let senses: SmallVec<_, 8> = senses.into_iter().collect();
        let mut pool = Pool {
            senses: SmallVec::with_capacity(senses.len()),
            types: SmallVec::with_capacity(senses.iter().map(|sense| sense.types.len()).sum()),
            strings: String::with_capacity(
                senses.iter().map(|sense| sense.cui.len() + sense.name.len()).sum(),
            ),
        };
        for Sense { cui, name, types } in senses {
            pool.push(cui, name, types.iter().copied());
        }
        Self(Arc::new(pool))
    }
}

impl SharedSenses {
    /// A shorter list that is used only a few times is quicker to copy than to share.
    pub const WORTH_SHARING: usize = 16;

    /// The senses, in order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Sense<'_>> {
        self.0.get(0..self.0.senses.len())
    }

    /// Readies it for a document to take.
    #[inline]
    pub fn prefetch(&self) {
        prefetch(&self.0.senses);
        prefetch(&self.0.strings);
    }

    /// The bytes that it takes, with what the allocator adds.
    pub fn memory(&self) -> usize {
        let Pool { senses, strings, types } = &*self.0;
        size_of::<Pool>() + 48 + size_of_val(&senses[..]) + strings.len() + size_of_val(&types[..])
    }
}

#[derive(Clone, Debug)]
struct StoredSense {
    cui: Range<u32>,
    name: Range<u32>,
    types: Range<u32>,
}

/// Senses, end to end. Most shared lists have one, whose types are then read with no further cache miss.
#[derive(Clone, Debug, Default)]
#[repr(C)]
struct Pool {
    senses: SmallVec<StoredSense, 1>,
    types: SmallVec<SemanticType, 8>,
    strings: String,
}

impl Pool {
    #[inline]
    fn push(&mut self, cui: &str, name: &str, types: impl IntoIterator<Item = SemanticType>) {
        let first_type = self.types.len();
        for semantic_type in types {
            if !self.types[first_type..].contains(&semantic_type) {
                self.types.push(semantic_type);
            }
        }
        let [cui, name] = [cui, name].map(|string| {
            self.strings.push_str(string);
            narrow(self.strings.len() - string.len()..self.strings.len())
        });
        self.senses.push(StoredSense { cui, name, types: narrow(first_type..self.types.len()) });
    }

    #[inline]
    fn get(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = Sense<'_>> + Clone {
        self.senses[range].iter().map(|sense| Sense {
            cui: &self.strings[wide(&sense.cui)],
            name: &self.strings[wide(&sense.name)],
            types: &self.types[wide(&sense.types)],
        })
    }

    fn truncate(&mut self, length: usize) {
        if let Some(first_dropped) = self.senses.get(length) {
            self.strings.truncate(first_dropped.cui.start as usize);
            self.types.truncate(first_dropped.types.start as usize);
            self.senses.truncate(length);
        }
    }
}

/// Every list of one document.
#[derive(Clone, Debug, Default)]
pub(crate) struct Candidates {
    own: Pool,
    shared: Vec<SharedSenses>,
    /// Own lists by the hash of their strings, and shared ones by that of their address.
    known: HashTable<(u64, CandidatesId)>,
    /// Where the list that is being filled starts in the own pool.
    open: usize,
}

impl Candidates {
    pub(crate) fn clear(&mut self) {
        self.own.truncate(0);
        self.shared.clear();
        self.known.clear();
        self.open = 0;
    }

    #[inline]
    fn pool(&self, id: CandidatesId) -> &Pool {
        id.pool.checked_sub(1).map_or(&self.own, |number| &self.shared[number as usize].0)
    }

    #[inline]
    pub(crate) fn get(&self, id: CandidatesId) -> impl ExactSizeIterator<Item = Sense<'_>> + Clone {
        self.pool(id).get(id.range())
    }

    #[inline]
    pub(crate) fn first_types(&self, id: CandidatesId) -> &[SemanticType] {
        let pool = self.pool(id);
        pool.senses[id.range()].first().map_or(&[], |sense| &pool.types[wide(&sense.types)])
    }

    /// The list that is being filled.
    #[inline]
    pub(crate) fn open_list(&self) -> CandidatesId {
        CandidatesId { pool: 0, start: self.open as u32, end: self.own.senses.len() as u32 }
    }

    /// Adds a sense to the open list.
    #[inline]
    pub(crate) fn push(&mut self, cui: &str, name: &str, types: impl IntoIterator<Item = SemanticType>) {
        self.own.push(cui, name, types);
    }

    /// Ends the open list. If an earlier list is equal to it, it is dropped and that one is given.
    #[inline]
    pub(crate) fn close(&mut self) -> Option<CandidatesId> {
        let earlier = if self.open_list().range().len() > 1 { self.intern() } else { None };
        self.open = self.own.senses.len();
        earlier
    }

    fn intern(&mut self) -> Option<CandidatesId> {
        let list = self.open_list();
        let strings = &self.own.strings[self.own.senses[self.open].cui.start as usize..];
        let hash = stable_hash(strings.as_bytes());
        // Only the first list with a hash is remembered, so that lists which differ in types alone cost no search.
        let Some(&(_, earlier)) = self.known.find(hash, |known| known.0 == hash) else {
            self.known.insert_unique(hash, (hash, list), |known| known.0);
            return None;
        };
        self.get(earlier).eq(self.get(list)).then(|| {
            self.own.truncate(self.open);
            earlier
        })
    }

    #[inline]
    pub(crate) fn share(&mut self, senses: &SharedSenses) -> CandidatesId {
        let count = senses.0.senses.len() as u32;
        let id = CandidatesId { pool: self.shared.len() as u32 + 1, start: 0, end: count };
        if count > 1 {
            let hash = stable_hash(&Arc::as_ptr(&senses.0).addr().to_le_bytes());
            let is_same = |known: &(u64, CandidatesId)| std::ptr::eq(self.pool(known.1), &*senses.0);
            if let Some(&(_, earlier)) = self.known.find(hash, is_same) {
                return earlier;
            }
            self.known.insert_unique(hash, (hash, id), |known| known.0);
        }
        self.shared.push(senses.clone());
        id
    }
}
