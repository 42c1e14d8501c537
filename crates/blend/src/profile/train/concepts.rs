//! Adding up each concept's citations into its profile.

use sensemill_core::Result;
use sensemill_disk::{BlockFile, Merge, Runs, TableIndex, TableWriter, Workspace};

use super::bags::{Bag, BagPlace, Bags};
use super::census::Census;
use super::cues::{ConceptContexts, TypeCounts};
use super::mention::{Certainty, Mentions};
use crate::profile::sparse::entry;
use crate::profile::{Entry, Lexicon, Profile, Sums, id_of};

/// A profile has up to this many words, and one more for each of as many citations.
const WORDS: usize = 128;
const TOPICS: usize = 64;
const NEIGHBOURS: usize = 64;
const TERMS: usize = 16;
const BAGS_AT_ONCE: usize = 16;

/// What profiles are made from, and where the contexts of their mentions are counted.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub census: &'a Census,
    pub bags: &'a Bags,
    pub counts: &'a TypeCounts,
    pub min_documents: u64,
}

/// A sum to the power 3/4, which keeps the words of a concept's own name from drowning the rest.
#[inline]
pub fn damp(sum: u32) -> f32 {
    let root = (sum as f32).sqrt();
    root * root.sqrt()
}

pub fn write_profiles(
    sources: Sources<'_>,
    mentions: Runs,
    space: &Workspace,
    out: &BlockFile,
) -> Result<TableIndex> {
    let parts = space.temporary()?;
    let write_range = |mut merge: Merge<'_>| {
        let (mut table, mut concept) = (TableWriter::new(&parts), Concept::default());
        while let Some((key, record)) = merge.next_record()? {
            let Some(mentions) = Mentions::read(record) else { return Err(merge.malformed()) };
            if key != concept.key {
                concept.finish(sources, &mut table)?;
            }
            concept.add(key, &mentions, sources)?;
        }
        concept.finish(sources, &mut table)?;
        table.finish()
    };
    let ranges = mentions.open(space)?.map_ranges(TableIndex::RANGE_ALIGNMENT, write_range)?;
    TableIndex::join(ranges, &parts, out)
}

/// The sums of the concept that is being read.
#[derive(Default)]
struct Concept {
    key: u64,
    cui: Vec<u8>,
    citations: u64,
    bags: Vec<BagPlace>,
    words: Sums,
    topics: Sums,
    neighbours: Sums,
    terms: Sums,
    contexts: ConceptContexts,
    vectors: [Vec<Entry>; 4],
    record: Vec<u8>,
}

impl Concept {
    fn add(&mut self, key: u64, mentions: &Mentions<'_>, sources: Sources<'_>) -> Result<()> {
        if self.citations == 0 {
            self.key = key;
            mentions.cui.clone_into(&mut self.cui);
        }
        self.citations += 1;
        self.bags.push(mentions.bag);
        if self.bags.len() == BAGS_AT_ONCE {
            self.add_bags(sources.bags)?;
        }
        for mention in mentions.iter() {
            mention.context.neighbours().iter().for_each(|&word| self.neighbours.add(word, 1));
        }
        let term = mentions.iter().find(|mention| mention.certainty != Certainty::Unambiguous);
        if let Some(term) = term.filter(|term| term.last_word != Lexicon::UNKNOWN) {
            self.terms.add(term.last_word, 1);
        }
        self.contexts.add(mentions);
        Ok(())
    }

    /// Bags lie all over their files. Finding several before adding any lets memory fetch them together.
    fn add_bags(&mut self, bags: &Bags) -> Result<()> {
        let mut found = [Bag::default(); BAGS_AT_ONCE];
        for (bag, place) in found.iter_mut().zip(self.bags.drain(..)) {
            *bag = bags.get(place)?;
        }
        found.iter().for_each(|bag| self.words.add_vector(bag.words, 1));
        found.iter().for_each(|bag| self.topics.add_vector(bag.topics, 1));
        Ok(())
    }

    fn finish(&mut self, sources: Sources<'_>, table: &mut TableWriter<'_>) -> Result<()> {
        let citations = std::mem::take(&mut self.citations);
        if citations == 0 {
            return Ok(());
        }
        self.add_bags(sources.bags)?;
        let thinning = sources.census.thinning(self.key);
        self.contexts.finish(thinning, sources.counts);

        // Most concepts are rare, and the few citations of a rare one do not fill a whole profile.
        let size = |full: usize| full.min(full * (citations as usize).saturating_add(1) / 8);
        let [words, topics, neighbours, terms] = &mut self.vectors;
        self.words.take_best(size(WORDS) + WORDS.min(citations as usize), |_, sum| damp(sum), words);
        self.topics.take_best(size(TOPICS), |_, sum| sum as f32, topics);
        sources.census.lexicon.take_neighbours(&mut self.neighbours, NEIGHBOURS, neighbours);
        terms.clear();
        terms.extend(self.terms.iter().map(|(word, uses)| entry(word, (uses as f32 * thinning) as u8)));
        terms.sort_unstable_by_key(|&[low, high, uses]| (!uses, high, low));
        terms.truncate(TERMS);
        self.terms.clear();

        if (citations as f32 * thinning) < sources.min_documents as f32 {
            return Ok(());
        }
        for vector in [&mut *words, &mut *topics, &mut *neighbours] {
            vector.sort_unstable_by_key(id_of);
        }
        self.record.clear();
        Profile { citations, words, topics, neighbours, terms }.write(&mut self.record);
        table.push(&self.cui, &self.record)
    }
}
