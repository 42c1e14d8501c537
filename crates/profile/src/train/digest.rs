//! The one scan of the whole corpus: each citation leaves a bag, and a record for each concept in it.

use hashbrown::HashSet;
use sensemill_core::{Document, Result, stable_hash};
use sensemill_disk::{Runs, Sorter};

use super::Training;
use super::bags::{BagWriter, Bags};
use super::census::Census;
use super::mention::{Certainty, Mention, Mentions};
use super::per_thread::PerThread;
use crate::{Passage, Sums, is_short_form};

const WORDS_A_BAG: usize = 256;
/// One citation that keeps repeating a concept must not speak for all.
const MENTIONS_A_CITATION: usize = 8;

/// Gives the bags, and the [`Mentions`] keyed by the hash of their CUI.
pub fn digest(
    training: Training<'_>,
    census: &Census,
    sample_limit: u64,
    is_held_out: &(dyn Fn(u64, &Document) -> Result<bool> + Sync),
) -> Result<(Bags, Runs)> {
    let space = training.space;
    let digesters = PerThread::new(|thread| {
        let sorter = Sorter::new(space, (space.memory_a_thread() / 4).min(32 << 20))?;
        Ok(Digester { training, census, bags: BagWriter::new(thread, space)?, sorter, room: Room::default() })
    })?;
    training.citations.scan(u64::MAX, &|hash, document| match is_held_out(hash, document)? {
        true => Ok(()),
        false => digesters.get().add(document, hash, hash <= sample_limit),
    })?;
    let (mut writers, mut runs) = (Vec::new(), Runs::default());
    for digester in digesters.into_values() {
        writers.push(digester.bags);
        runs.0.extend(digester.sorter.finish()?);
    }
    Ok((Bags::new(writers)?, runs))
}

struct Digester<'a> {
    training: Training<'a>,
    census: &'a Census,
    bags: BagWriter,
    sorter: Sorter<'a>,
    room: Room,
}

#[derive(Default)]
struct Room {
    passage: Passage,
    counts: Sums,
    bag: Vec<crate::Entry>,
    named: HashSet<u64>,
    /// The hash of a CUI, a span that means it, and which of the span's senses it is.
    found: Vec<(u64, u32, u32)>,
    record: Vec<u8>,
}

impl Digester<'_> {
    fn add(&mut self, document: &Document, hash: u64, is_sampled: bool) -> Result<()> {
        self.room.find_concepts(document);
        let Room { passage, counts, bag, found, record, .. } = &mut self.room;
        found.retain(|&(concept, ..)| self.census.is_chosen(concept, hash));
        if found.is_empty() && !is_sampled {
            return Ok(());
        }
        let lexicon = &self.census.lexicon;
        passage.read(document, lexicon, self.training.normaliser);
        passage.content().for_each(|word| counts.add(word, 1));
        lexicon.take_bag(counts, WORDS_A_BAG, bag);
        let place = self.bags.push(bag, is_sampled.then(|| (hash, passage.content())))?;

        found.sort_unstable();
        for uses in found.chunk_by(|a, b| a.0 == b.0) {
            let (concept, span, sense) = uses[0];
            let Some(sense) = document.senses(&document.spans()[span as usize]).nth(sense as usize) else {
                continue;
            };
            let types = sense.types.iter().filter_map(|&one| self.training.type_codes.encode(one));
            Mentions::start(record, sense.cui, types, place);
            for &(_, span, _) in uses.iter().take(MENTIONS_A_CITATION) {
                mention(document, passage, span as usize).write(record);
            }
            self.sorter.push(concept, record)?;
        }
        Ok(())
    }
}

impl Room {
    /// Finds the unambiguous spans, and the ambiguous ones that they resolve: a term has one sense in a
    /// citation, so "HD" beside "Huntington disease" teaches how that sense of "HD" is used.
    fn find_concepts(&mut self, document: &Document) {
        self.found.clear();
        self.named.clear();
        let concepts = |span| document.senses(span).map(|sense| stable_hash(sense.cui.as_bytes())).zip(0..);
        for (span, at) in document.spans().iter().zip(0..).filter(|(span, _)| span.is_unambiguous) {
            self.found.extend(concepts(span).take(1).map(|(concept, sense)| (concept, at, sense)));
        }
        self.named.extend(self.found.iter().map(|&(concept, ..)| concept));
        for (span, at) in document.spans().iter().zip(0..).filter(|(span, _)| !span.is_unambiguous) {
            let mut named = concepts(span).filter(|(concept, _)| self.named.contains(concept));
            if let (Some((concept, sense)), None) = (named.next(), named.next()) {
                self.found.push((concept, at, sense));
            }
        }
    }
}

fn mention(document: &Document, passage: &Passage, span: usize) -> Mention {
    let span = &document.spans()[span];
    let words = document.words_of(span);
    let (first, last) = (words[0] as usize, words[words.len() - 1] as usize);
    let certainty = match span.is_unambiguous {
        false => Certainty::Resolved,
        true if first == last && is_short_form(document.spelling(&document.words()[last])) => {
            Certainty::ShortForm
        }
        true => Certainty::Unambiguous,
    };
    Mention { certainty, last_word: passage.tokens()[last].id, context: passage.context(first, last) }
}
