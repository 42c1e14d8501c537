//! Making `min-documents` count what a person would call one document.
//!
//! Shards count records, and one note may be many records. So where a feature's records have too few owners,
//! its count of documents is brought down to theirs. Types outside the Semantic Network have names that the
//! user made up, so they are held to the same floor.

use std::collections::{BTreeMap, BTreeSet};

use sensemill_core::{Document, Normaliser, Result, SemanticType, stable_hash};
use sensemill_corpus::Corpus;
use sensemill_count::FeatureCounts;
use sensemill_disk::{Merge, Run, RunIndex, RunWriter, Runs, Sorter, Workspace};
use sensemill_extract::{Feature, Terms};
use sensemill_model::Settings;

/// A run that takes the surplus records off each feature that has too few owners.
pub(crate) fn surplus_records(
    corpus: &Corpus,
    settings: Settings,
    normaliser: &Normaliser,
    space: &Workspace,
) -> Result<Run> {
    let memory = space.memory_a_thread().saturating_sub(Corpus::SCAN_MEMORY).max(1 << 20);
    let states = corpus.scan_shared_owners(
        || Ok((Sorter::new(space, memory)?, Terms::default())),
        |(sorter, terms), citation| {
            let owner = citation.owner.to_le_bytes();
            let document = citation.document()?;
            terms.read(document, normaliser);
            let types = type_features(document, terms, settings);
            let words = (0..terms.len()).flat_map(|term| terms.inner_words(term).chain([terms.text(term)]));
            let mut names: Vec<_> =
                words.chain(types.iter().map(String::as_str)).map(str::as_bytes).collect();
            names.sort_unstable();
            names.dedup();
            names.into_iter().try_for_each(|name| sorter.push(stable_hash(name), &[&owner, name].concat()))
        },
    )?;
    let runs = Runs::of_sorters(states.into_iter().map(|(sorter, _)| sorter).collect())?.open(space)?;
    let file = space.temporary()?;
    let ranges =
        runs.map_ranges(0, |uses| write_surplus(uses, settings.min_documents, RunWriter::new(&file)))?;
    Ok(Run::in_file(&file, RunIndex::join(ranges).store(&file)?))
}

/// The names of the types that are features of some centre.
fn type_features(document: &Document, terms: &Terms, settings: Settings) -> Vec<String> {
    let mut types = BTreeSet::new();
    for (index, span) in document.spans().iter().enumerate() {
        if !document.certain_types(span).is_empty() {
            terms.features(index, settings.extraction, |feature| {
                if let Feature::Type(neighbour) = feature {
                    types.insert(neighbour);
                }
            });
        }
    }
    types.into_iter().map(Feature::type_name).collect()
}

/// The records that hold something, and their owners, of which no more than are needed are remembered.
#[derive(Default)]
struct Holders {
    records: usize,
    owners: BTreeSet<u64>,
}

impl Holders {
    fn add(&mut self, owner: u64, needed: u64) {
        self.records += 1;
        if !self.are_enough(needed) {
            self.owners.insert(owner);
        }
    }

    fn are_enough(&self, needed: u64) -> bool {
        self.owners.len() as u64 >= needed
    }
}

/// Each of `uses` is an owner and a feature's name, under the hash of that name.
fn write_surplus(mut uses: Merge<'_>, needed: u64, mut out: RunWriter<'_>) -> Result<RunIndex> {
    let mut namesakes = Vec::<(Vec<u8>, Holders)>::new();
    let mut current = 0;
    let mut counts = FeatureCounts::default();
    let mut record = Vec::new();
    loop {
        let next = uses.next_record()?;
        if next.is_none_or(|(key, _)| key != current) {
            for (name, holders) in namesakes.drain(..) {
                if !holders.are_enough(needed) && holders.records > holders.owners.len() {
                    counts.name = name;
                    counts.documents = holders.owners.len() as i64 - holders.records as i64;
                    counts.drain_into(&mut record);
                    out.push(current, &record)?;
                }
            }
        }
        let Some((key, value)) = next else { return out.finish() };
        let Some((owner, name)) = value.split_first_chunk() else { return Err(uses.malformed()) };
        current = key;
        let at = namesakes.iter().position(|(known, _)| known == name).unwrap_or(namesakes.len());
        if at == namesakes.len() {
            namesakes.push((name.into(), Holders::default()));
        }
        namesakes[at].1.add(u64::from_le_bytes(*owner), needed);
    }
}

/// The names of the types outside the Semantic Network that at least `needed` documents train.
pub(crate) fn common_types(corpus: &Corpus, needed: u64) -> Result<BTreeSet<&'static str>> {
    let parts = corpus.scan(
        |_| true,
        || Ok(BTreeMap::<_, Holders>::new()),
        |holders, citation| {
            let owner = citation.owner;
            let document = citation.document()?;
            let trained = document.spans().iter().flat_map(|span| document.certain_types(span));
            for other in trained.filter(|of| of.index() >= SemanticType::IN_NETWORK) {
                holders.entry(other.abbreviation()).or_default().add(owner, needed);
            }
            Ok(())
        },
    )?;
    let mut all = BTreeMap::<_, Holders>::new();
    for (name, holders) in parts.into_iter().flatten() {
        all.entry(name).or_default().owners.extend(holders.owners);
    }
    Ok(all.into_iter().filter(|(_, holders)| holders.are_enough(needed)).map(|(name, _)| name).collect())
}
