//! The one scan of the whole corpus: each citation leaves a bag, and a record for each concept in it.

use std::sync::atomic::{AtomicUsize, Ordering};

use hashbrown::HashSet;
use rayon::prelude::*;
use sensemill_core::Result;
use sensemill_corpus::StoredCitation;
use sensemill_disk::{Runs, Sorter};

use super::Training;
use super::bags::{BagWriter, Bags};
use super::census::Census;
use super::entries::{Entries, Sense, Span};
use super::mention::{Certainty, Mention, Mentions};
use crate::profile::{Entry, Passage, Sums};

const WORDS_A_BAG: usize = 256;
/// One citation that keeps repeating a concept must not speak for all.
const MENTIONS_A_CITATION: usize = 8;

/// Gives the bags, and the [`Mentions`] keyed by the hash of their CUI.
pub fn digest(
    training: Training<'_>,
    census: &Census,
    sample_limit: u64,
    is_held_out: impl Fn(&mut StoredCitation<'_>) -> Result<bool> + Sync,
) -> Result<(Bags, Runs)> {
    let (space, files) = (training.space, AtomicUsize::new(0));
    let start = || {
        let bags = BagWriter::new(files.fetch_add(1, Ordering::Relaxed), space)?;
        let sorter = Sorter::new(space, (space.memory_a_thread() / 4).min(32 << 20))?;
        Ok(Digester { census, entries: Entries::new(training, census), bags, sorter, room: Room::default() })
    };
    let visit = |digester: &mut Digester<'_>, citation: &mut StoredCitation<'_>| {
        digester.entries.read(citation)?;
        if is_held_out(citation)? {
            Ok(())
        } else {
            digester.add(citation.hash, citation.hash <= sample_limit)
        }
    };
    let (mut writers, mut runs) = (Vec::new(), Runs::default());
    let digesters = training.corpus.scan(|_| true, start, visit)?;
    let finish = |digester: Digester<'_>| Ok((digester.bags, digester.sorter.finish()?));
    for (writer, sorted) in digesters.into_par_iter().map(finish).collect::<Result<Vec<_>>>()? {
        writers.push(writer);
        runs.0.extend(sorted);
    }
    Ok((Bags::new(writers)?, runs))
}

struct Digester<'a> {
    census: &'a Census,
    entries: Entries<'a>,
    bags: BagWriter,
    sorter: Sorter<'a>,
    room: Room,
}

#[derive(Default)]
struct Room {
    counts: Sums,
    bag: Vec<Entry>,
    named: HashSet<u64>,
    /// The hash of a CUI, a span that means it, and which of the span's senses it is.
    found: Vec<(u64, u32, u32)>,
    record: Vec<u8>,
}

impl Digester<'_> {
    fn add(&mut self, hash: u64, is_sampled: bool) -> Result<()> {
        self.find_concepts(hash);
        let (Room { counts, bag, found, record, .. }, entries) = (&mut self.room, &self.entries);
        if found.is_empty() && !is_sampled {
            return Ok(());
        }
        self.census.lexicon.bag(entries.passage.tokens(), counts, WORDS_A_BAG, bag);
        let place = self.bags.push(bag, is_sampled.then_some(hash))?;

        found.sort_unstable();
        for uses in found.chunk_by(|a, b| a.0 == b.0) {
            let (concept, span, sense) = uses[0];
            let sense = &entries.senses(&entries.spans[span as usize])[sense as usize];
            Mentions::start(record, entries.head(sense), place);
            for &(_, span, _) in uses.iter().take(MENTIONS_A_CITATION) {
                mention(&entries.passage, &entries.spans[span as usize]).write(record);
            }
            self.sorter.push(concept, record)?;
        }
        Ok(())
    }

    /// Finds the unambiguous spans of the concepts that learn from this citation, and the ambiguous spans
    /// that they resolve: a term has one sense in a citation, so "HD" beside "Huntington disease" teaches
    /// how that sense of "HD" is used.
    fn find_concepts(&mut self, hash: u64) {
        let (Room { named, found, .. }, entries) = (&mut self.room, &self.entries);
        // Rotated, so that the choice is independent of the sample and of what is held out.
        let is_chosen = |sense: &Sense| hash.rotate_left(32) <= sense.limit;
        found.clear();
        found.extend(
            entries.certain().filter(|(sense, _)| is_chosen(sense)).map(|(sense, at)| (sense.key, at, 0)),
        );
        named.clear();
        for (span, at) in entries.spans.iter().zip(0..).filter(|(span, _)| !span.is_unambiguous) {
            if !entries.senses(span).iter().any(is_chosen) {
                continue;
            }
            if named.is_empty() {
                named.extend(entries.certain().map(|(sense, _)| sense.key));
            }
            let mut named =
                entries.senses(span).iter().zip(0..).filter(|(sense, _)| named.contains(&sense.key));
            if let (Some((sense, number)), None) = (named.next(), named.next()) {
                found.extend(is_chosen(sense).then_some((sense.key, at, number)));
            }
        }
    }
}

fn mention(passage: &Passage, span: &Span) -> Mention {
    let (first, last) = (span.first as usize, span.last as usize);
    let certainty = match span.is_unambiguous {
        false => Certainty::Resolved,
        true if first == last && passage.tokens()[last].is_short => Certainty::ShortForm,
        true => Certainty::Unambiguous,
    };
    Mention { certainty, last_word: passage.tokens()[last].id, context: passage.context(first, last) }
}
