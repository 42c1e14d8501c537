//! Adding up each concept's citations into its profile.

use sensemill_core::{Result, prefetch_all};
use sensemill_disk::{BlockFile, Merge, Runs, TableIndex, TableWriter};

use super::bags::{Bag, BagPlace, Bags};
use super::cues::{ConceptContexts, TypeCounts};
use super::mention::Mentions;
use super::owners::Owners;
use super::selection::Selection;
use super::training::Training;
use crate::profile::lexicon::Lexicon;
use crate::profile::record::Profile;
use crate::profile::sparse::{Entry, Sums, damp, id_of};
use crate::profile::topics::TOPICS;
use crate::profile::type_cues::is_held_out_of_cues;

/// A profile has up to this many words, and one more for each of as many citations.
const WORDS: usize = 192;
const TOPICS_A_CONCEPT: usize = 96;
const NEIGHBOURS: usize = 96;
const BAGS_AT_ONCE: usize = 16;

/// What profiles are made from, and where the contexts of their mentions are counted.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub training: Training<'a>,
    pub lexicon: &'a Lexicon,
    pub selection: &'a Selection,
    pub bags: &'a Bags,
    pub counts: &'a TypeCounts,
}

pub fn write_profiles(sources: Sources<'_>, mentions: Runs, out: &BlockFile) -> Result<TableIndex> {
    let space = sources.training.space;
    let parts = space.temporary()?;
    let write_range = |mut merge: Merge<'_>| {
        let mut table = TableWriter::new(&parts);
        let mut concept = Concept::new(sources);
        while let Some((key, record)) = merge.next_record()? {
            let Some(mentions) = Mentions::read(record) else { return Err(merge.malformed()) };
            if key != concept.key {
                concept.finish(&mut table)?;
            }
            concept.add(key, &mentions)?;
        }
        concept.finish(&mut table)?;
        table.finish()
    };
    let ranges = mentions.open(space)?.map_ranges(TableIndex::RANGE_ALIGNMENT, write_range)?;
    TableIndex::join(ranges, &parts, out)
}

/// The sums of the concept that is being read.
struct Concept<'a> {
    sources: Sources<'a>,
    key: u64,
    cui: Vec<u8>,
    citations: u64,
    owners: Owners,
    bags: Vec<BagPlace>,
    words: Sums,
    topics: Sums,
    neighbours: Sums,
    contexts: ConceptContexts,
    vectors: [Vec<Entry>; 3],
    record: Vec<u8>,
}

impl<'a> Concept<'a> {
    fn new(sources: Sources<'a>) -> Self {
        Self {
            sources,
            key: 0,
            cui: Vec::new(),
            citations: 0,
            owners: Owners::default(),
            bags: Vec::new(),
            words: Sums::new(sources.lexicon.size()),
            topics: Sums::new(TOPICS),
            neighbours: Sums::new(sources.lexicon.size()),
            contexts: ConceptContexts::new(sources.counts),
            vectors: Default::default(),
            record: Vec::new(),
        }
    }

    fn add(&mut self, key: u64, mentions: &Mentions<'_>) -> Result<()> {
        if self.citations == 0 {
            self.key = key;
            mentions.cui.clone_into(&mut self.cui);
        }
        self.citations += 1;
        self.owners.add(mentions.owner, 1, self.sources.training.min_documents);
        self.bags.push(mentions.bag);
        if self.bags.len() == BAGS_AT_ONCE {
            self.add_bags()?;
        }
        if !(self.sources.training.held_out_limit > 0 && is_held_out_of_cues(key)) {
            self.contexts.add_types(mentions.type_codes());
        }
        for mention in mentions.iter() {
            self.neighbours.add_all(mention.context.neighbours().iter().map(|&word| (word, 1)));
            self.contexts.add(&mention);
        }
        Ok(())
    }

    /// Bags lie all over their files. Finding several before adding any lets memory fetch them together.
    fn add_bags(&mut self) -> Result<()> {
        let mut found = [Bag::default(); BAGS_AT_ONCE];
        for (bag, place) in found.iter_mut().zip(self.bags.drain(..)) {
            *bag = self.sources.bags.get(place)?;
            prefetch_all(bag.words);
            prefetch_all(bag.topics);
        }
        found.iter().for_each(|bag| self.words.add_vector(bag.words, 1));
        found.iter().for_each(|bag| self.topics.add_vector(bag.topics, 1));
        Ok(())
    }

    fn finish(&mut self, table: &mut TableWriter<'_>) -> Result<()> {
        let read = std::mem::take(&mut self.citations) as usize;
        if read == 0 {
            return Ok(());
        }
        self.add_bags()?;
        let Sources { training, lexicon, selection, counts, .. } = self.sources;
        let thinning = selection.thinning(self.key);
        self.contexts.finish(thinning, counts);

        // Most concepts are rare, and the few citations of a rare one do not fill a whole profile.
        let size = |full: usize| full.min(full * read.saturating_add(1) / 8);
        let [words, topics, neighbours] = &mut self.vectors;
        self.words.take_best(size(WORDS) + WORDS.min(read), |_, sum| damp(sum), words);
        self.topics.take_best(size(TOPICS_A_CONCEPT), |_, sum| sum as f32, topics);
        lexicon.take_neighbours(&mut self.neighbours, NEIGHBOURS, neighbours);
        if std::mem::take(&mut self.owners).estimate(thinning) < training.min_documents {
            return Ok(());
        }
        for vector in [&mut *words, &mut *topics, &mut *neighbours] {
            vector.sort_unstable_by_key(id_of);
        }
        let profile = Profile {
            citations: (read as f32 * thinning) as u64,
            words: words[..].into(),
            topics: topics[..].into(),
            neighbours: neighbours[..].into(),
        };
        self.record.clear();
        profile.write(&mut self.record);
        table.push(&self.cui, &self.record)
    }
}
