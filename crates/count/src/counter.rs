//! Exact counts of (feature, type) pairs in bounded memory.
//!
//! A few thousand features get most of the events, so each of those has a dense row that stays in cache.
//! The events of the long tail are only listed, and grouped when the run is written.

use std::sync::Arc;

use sensemill_core::{Document, Memo, Result, SemanticType, Tally, Totals, prefetch, stable_hash};
use sensemill_disk::{Block, BlockFile, Names, RunWriter};
use sensemill_extract::{Extraction, Feature, Terms};

use crate::FeatureCounts;

const ROW: usize = SemanticType::IN_NETWORK;
const NO_ROW: u32 = u32::MAX;
/// A row costs as much memory as the listed events of about this many documents.
const DOCUMENTS_FOR_A_ROW: u32 = 24;
const QUEUE: usize = 256;
/// Beyond this a counter only gets slower, and memory should stay flat under a generous budget.
const USEFUL_MEMORY: usize = 256 << 20;

/// Whether a counter's runs add to the model or take away from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// For a shard.
    Plus = 1,
    /// For the citations that did not survive.
    Minus = -1,
}

#[derive(Clone, Copy, Debug)]
struct Seen {
    documents: u32,
    last_document: u32,
    row: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Handle {
    feature: u32,
    row: u32,
}

/// Counts documents, and writes a sorted run each time its memory is full.
#[derive(Debug)]
pub struct Counter {
    file: Arc<BlockFile>,
    extraction: Extraction,
    sign: Sign,
    memory: usize,
    table: Table,
    /// The table's number for each recent word's lemma.
    features: Memo<u32>,
    /// For each term of the document, the hash of its text if it has no number.
    hashes: Vec<Option<u64>>,
    term_handles: Vec<Handle>,
    tally: Tally,
    runs: Vec<Block>,
    spilt: u64,
}

#[derive(Debug)]
struct Table {
    names: Names,
    seen: Vec<Seen>,
    type_features: Vec<Option<u32>>,
    rows: Vec<[u32; ROW]>,
    queue: Vec<(Handle, u16)>,
    events: Vec<(u32, u16)>,
    document: u32,
}

impl Counter {
    /// A counter that holds at most `memory` bytes, and writes its runs to `file`.
    pub fn new(file: Arc<BlockFile>, extraction: Extraction, sign: Sign, memory: usize) -> Self {
        let memory = memory.min(USEFUL_MEMORY);
        Self {
            file,
            extraction,
            sign,
            memory: memory - memory / 16,
            table: Table::new(),
            features: Memo::within(memory / 16),
            hashes: Vec::new(),
            term_handles: Vec::new(),
            tally: Tally::default(),
            runs: Vec::new(),
            spilt: 0,
        }
    }

    /// Counts a document, given its terms.
    pub fn add(&mut self, document: &Document, terms: &Terms) -> Result<()> {
        self.tally.add(document);
        let table = &mut self.table;
        table.document += 1;
        self.features.prefetch((0..terms.len()).filter_map(|term| terms.number(term)));
        let hash_of = |term| terms.number(term).is_none().then(|| stable_hash(terms.text(term).as_bytes()));
        self.hashes.clear();
        self.hashes.extend((0..terms.len()).map(hash_of));
        table.names.prefetch(self.hashes.iter().flatten().copied());
        self.term_handles.clear();
        self.term_handles.extend(self.hashes.iter().enumerate().map(|(term, hash)| {
            let feature = match *hash {
                Some(hash) => table.number_by_hash(hash, terms.text(term)),
                None => self.features.get_or(terms.number(term), || table.number(terms.text(term))),
            };
            prefetch(&table.seen[feature as usize]);
            Handle { feature, row: NO_ROW }
        }));
        for (term, handle) in self.term_handles.iter_mut().enumerate() {
            *handle = table.see(handle.feature);
            // Words get document frequencies even inside longer terms, for methods that weigh words.
            terms.inner_words(term).for_each(|word| _ = table.see_name(word));
        }
        for (index, span) in document.spans().iter().enumerate() {
            let trained = document.certain_types(span);
            if trained.is_empty() {
                continue;
            }
            terms.features(
                index,
                self.extraction,
                #[inline(always)]
                |feature| {
                    let handle = match feature {
                        Feature::Term(term) => self.term_handles[term],
                        Feature::Type(neighbour) => table.see_type(neighbour),
                    };
                    trained.iter().for_each(|&semantic_type| table.count(handle, semantic_type));
                },
            );
            if table.queue.len() >= QUEUE {
                table.empty_queue();
            }
            // Wide windows in one long document could outgrow any budget before the document ends.
            if size_of_val(&table.events[..]) > self.memory / 2 {
                self.spilt += table.write_run(&self.file, self.sign, &mut self.runs)?;
            }
        }
        if table.memory() > self.memory / 2 || table.document == u32::MAX {
            self.spilt += table.write_run(&self.file, self.sign, &mut self.runs)?;
            self.table = Table::new();
            self.features.clear();
        }
        Ok(())
    }

    /// Writes the last run. Gives the index of each run, the totals, and the bytes written for lack of memory.
    pub fn finish(mut self) -> Result<(Vec<Block>, Totals, u64)> {
        self.table.write_run(&self.file, self.sign, &mut self.runs)?;
        Ok((self.runs, self.tally.totals(), self.spilt))
    }
}

impl Table {
    fn new() -> Self {
        let type_features = vec![None; SemanticType::LIMIT];
        Self {
            names: Names::default(),
            seen: Vec::new(),
            type_features,
            rows: Vec::new(),
            queue: Vec::new(),
            events: Vec::new(),
            document: 0,
        }
    }

    /// The bytes in use, and those that writing the run will take. Up to twice as many may be reserved.
    fn memory(&self) -> usize {
        self.names.memory() + self.seen.len() * 32 + size_of_val(&self.rows[..]) + self.events.len() * 9
    }

    #[inline]
    fn number(&mut self, name: &str) -> u32 {
        self.number_by_hash(stable_hash(name.as_bytes()), name)
    }

    #[inline]
    fn number_by_hash(&mut self, hash: u64, name: &str) -> u32 {
        let (feature, is_new) = self.names.number(hash, name.as_bytes());
        if is_new {
            self.seen.push(Seen { documents: 0, last_document: 0, row: NO_ROW });
        }
        feature
    }

    #[inline]
    fn see_name(&mut self, name: &str) -> Handle {
        let feature = self.number(name);
        self.see(feature)
    }

    #[inline(always)]
    fn see_type(&mut self, semantic_type: SemanticType) -> Handle {
        let feature =
            self.type_features[semantic_type.index()].unwrap_or_else(|| self.add_type(semantic_type));
        self.see(feature)
    }

    #[cold]
    fn add_type(&mut self, semantic_type: SemanticType) -> u32 {
        let feature = self.number(&Feature::type_name(semantic_type));
        *self.type_features[semantic_type.index()].insert(feature)
    }

    #[inline]
    fn see(&mut self, feature: u32) -> Handle {
        let seen = &mut self.seen[feature as usize];
        seen.documents +=
            u32::from(std::mem::replace(&mut seen.last_document, self.document) != self.document);
        if seen.row == NO_ROW && seen.documents >= DOCUMENTS_FOR_A_ROW {
            seen.row = self.rows.len() as u32;
            self.rows.push([0; ROW]);
        }
        Handle { feature, row: seen.row }
    }

    /// Rows are too many for any cache, so an event waits in a queue while its cell is fetched.
    #[inline]
    fn count(&mut self, handle: Handle, semantic_type: SemanticType) {
        let column = semantic_type.index();
        match self.rows.get(handle.row as usize).and_then(|row| row.get(column)) {
            Some(cell) => {
                prefetch(cell);
                self.queue.push((handle, column as u16));
            }
            None => self.events.push((handle.feature, column as u16)),
        }
    }

    fn empty_queue(&mut self) {
        for (handle, column) in self.queue.drain(..) {
            match &mut self.rows[handle.row as usize][usize::from(column)] {
                &mut u32::MAX => self.events.push((handle.feature, column)),
                count => *count += 1,
            }
        }
    }

    /// Writes the counts so far as a run and zeroes them. Handles stay valid. Gives the bytes written.
    fn write_run(&mut self, file: &BlockFile, sign: Sign, runs: &mut Vec<Block>) -> Result<u64> {
        if self.seen.is_empty() {
            return Ok(0);
        }
        self.empty_queue();
        let size_before = file.size();
        let (ends, types) = self.group_events();
        let mut order: Vec<_> =
            self.names.iter().map(|(name, feature)| (stable_hash(name), feature, name)).collect();
        order.sort_unstable_by_key(|(key, ..)| *key);
        let mut run = RunWriter::new(file);
        let mut counts = FeatureCounts::default();
        let mut record = Vec::new();
        let sign = sign as i64;
        for (key, feature, name) in order {
            let feature = feature as usize;
            name.clone_into(&mut counts.name);
            counts.documents = sign * i64::from(std::mem::take(&mut self.seen[feature].documents));
            let start = feature.checked_sub(1).map_or(0, |previous| ends[previous]);
            types[start as usize..ends[feature] as usize]
                .iter()
                .for_each(|&index| counts.add(index.into(), sign));
            if let Some(row) = self.rows.get_mut(self.seen[feature].row as usize) {
                row.iter_mut()
                    .enumerate()
                    .for_each(|(index, count)| counts.add(index, sign * i64::from(std::mem::take(count))));
            }
            counts.drain_into(&mut record);
            run.push(key, &record)?;
        }
        runs.push(run.finish()?.store(file)?);
        Ok(file.size() - size_before)
    }

    /// Empties the events into their types, grouped by feature, and gives where each feature's group ends.
    fn group_events(&mut self) -> (Vec<u32>, Vec<u16>) {
        let mut next = vec![0; self.seen.len()];
        self.events.iter().for_each(|&(feature, _)| next[feature as usize] += 1);
        next.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
        let mut types = vec![0; self.events.len()];
        for (feature, index) in self.events.drain(..) {
            types[next[feature as usize] as usize] = index;
            next[feature as usize] += 1;
        }
        (next, types)
    }
}
