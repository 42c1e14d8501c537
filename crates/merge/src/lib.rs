//! The merge stage: from the results of shards to the type model.
//!
//! 1. [`find_survivors`] decides which citations count, since a later shard may revise or delete any of them.
//! 2. The others are recounted from their stored form, with a minus sign.
//! 3. `sum` merges all runs by key range, in parallel, and prunes the sums.
//!
//! The result is exactly that of counting the survivors alone. It reads only the work folder.

mod privacy;
mod sum;

use std::path::PathBuf;

use rayon::prelude::*;
use roaring::RoaringBitmap;
use sensemill_core::{Error, Normaliser, Result, SemanticType, Totals, TypeCodes};
use sensemill_corpus::{Corpus, Losses, find_survivors};
use sensemill_count::{Counter, ShardCounts, Sign};
use sensemill_disk::{Run, Runs, Workspace};
use sensemill_extract::Terms;
use sensemill_model::{Settings, TypeModel};

/// The two files of one shard's result.
#[derive(Clone, Debug)]
pub struct ShardFiles {
    /// Its stored citations.
    pub citations: PathBuf,
    /// Its counts.
    pub counts: PathBuf,
}

/// What a merge gives.
#[derive(Debug)]
pub struct Merged {
    /// The counts, ready for a model writer.
    pub type_model: TypeModel,
    /// The surviving citations, for training that needs them again.
    pub corpus: Corpus,
    /// Why the others did not survive.
    pub losses: Losses,
}

/// Merges `shards`, of which later ones revise earlier ones, on the current rayon pool.
pub fn merge(
    shards: impl Iterator<Item = ShardFiles> + Clone,
    excluded: &RoaringBitmap,
    settings: Settings,
    normaliser: &Normaliser,
    space: &Workspace,
) -> Result<Merged> {
    let corpus = Corpus::open(shards.clone().map(|shard| shard.citations))?;
    let file = space.temporary()?;
    let survivors = find_survivors(&corpus, excluded, &file, space)?;

    let mut runs = Vec::new();
    let mut totals = Totals::default();
    for shard in shards {
        let counts = ShardCounts::open(&shard.counts)?;
        totals.add(&counts.totals);
        runs.extend(counts.runs(&shard.counts));
    }
    totals.subtract(&count_losses(&corpus, settings, normaliser, space, &mut runs)?);
    let is_other = |name: &str| SemanticType::from_abbreviation(name.as_bytes()).is_none();
    let mut pruned_types = Vec::new();
    if settings.min_documents > 1 && corpus.has_shared_owners() {
        runs.push(privacy::surplus_records(&corpus, settings, normaliser, space)?);
    }
    if settings.min_documents > 1 && totals.unambiguous_by_type.keys().any(|name| is_other(name)) {
        let common = privacy::common_types(&corpus, settings.min_documents)?;
        let rare =
            totals.unambiguous_by_type.extract_if(.., |name, _| is_other(name) && !common.contains(&**name));
        pruned_types.extend(rare.filter_map(|(name, _)| SemanticType::find(&name)));
        if totals.unambiguous_by_type.is_empty() {
            return Err(Error::refused(
                "no training example: every semantic type is in fewer than --min-documents documents",
            ));
        }
    }
    if totals.unambiguous_by_type.is_empty() {
        let Totals { citations, spans, .. } = totals;
        let cause =
            format!("no training example: {citations} citations hold {spans} spans, and none is unambiguous");
        return Err(Error::refused(cause));
    }

    let other_types: Vec<String> =
        totals.unambiguous_by_type.keys().filter(|name| is_other(name)).cloned().collect();
    let codes = TypeCodes::new(&other_types).map_err(Error::refused)?;
    let (ranges, sums) = sum::write_table(Runs(runs), settings, &codes, &pruned_types, &file, space)?;
    let type_model = TypeModel {
        file,
        ranges,
        pmids: survivors.pmids,
        totals,
        citations_with_pmid: survivors.count,
        other_types,
        feature_totals: sums.by_type,
        features: sums.features,
        pairs: sums.pairs,
        name_bytes: sums.name_bytes,
    };
    Ok(Merged { type_model, corpus, losses: survivors.losses })
}

/// Adds runs that cancel the counts of the citations that did not survive, and gives their totals.
fn count_losses(
    corpus: &Corpus,
    settings: Settings,
    normaliser: &Normaliser,
    space: &Workspace,
    runs: &mut Vec<Run>,
) -> Result<Totals> {
    let file = space.temporary()?;
    let memory = space.memory_a_thread().saturating_sub(Corpus::SCAN_MEMORY).max(1 << 20);
    let counters = corpus.scan_losses(
        || Ok((Counter::new(file.clone(), settings.extraction, Sign::Minus, memory), Terms::default())),
        |(counter, terms), _, document| {
            terms.read(document, normaliser);
            counter.add(document, terms)
        },
    )?;
    let mut lost = Totals::default();
    for outcome in counters.into_par_iter().map(|(counter, _)| counter.finish()).collect::<Vec<_>>() {
        let (indexes, totals, spilt) = outcome?;
        runs.extend(indexes.into_iter().map(|index| Run::in_file(&file, index)));
        lost.add(&totals);
        space.note_spill(spilt);
    }
    Ok(lost)
}
