//! Summing each feature's counts over all runs, and writing the model's table.

use sensemill_core::{Error, Result, SemanticType, TypeCodes, stable_hash};
use sensemill_count::FeatureCounts;
use sensemill_disk::{BlockFile, Merge, Runs, TableIndex, TableWriter, Workspace};
use sensemill_model::{Counts, Settings};

/// Totals over the features that were kept.
#[derive(Debug)]
pub(crate) struct Sums {
    pub(crate) by_type: Vec<u64>,
    pub(crate) features: u64,
    pub(crate) pairs: u64,
    pub(crate) name_bytes: u64,
}

impl Sums {
    fn new(codes: &TypeCodes) -> Self {
        Self { by_type: vec![0; codes.types().len()], features: 0, pairs: 0, name_bytes: 0 }
    }
}

/// Writes the table to `file`, and gives its ranges in key order.
pub(crate) fn write_table(
    runs: Runs,
    settings: Settings,
    codes: &TypeCodes,
    pruned_types: &[SemanticType],
    file: &BlockFile,
    space: &Workspace,
) -> Result<(Vec<TableIndex>, Sums)> {
    let runs = runs.open_combining(space, |merge, out| {
        let mut record = Vec::new();
        for_each_feature(merge, |key, counts| {
            counts.drain_into(&mut record);
            out.push(key, &record)
        })
    })?;
    let ranges = runs.map_ranges(TableIndex::RANGE_ALIGNMENT, |merge| {
        write_range(merge, settings, codes, pruned_types, file)
    })?;
    let mut all = Sums::new(codes);
    for (_, sums) in &ranges {
        all.by_type.iter_mut().zip(&sums.by_type).for_each(|(total, part)| *total += part);
        all.features += sums.features;
        all.pairs += sums.pairs;
        all.name_bytes += sums.name_bytes;
    }
    Ok((ranges.into_iter().map(|(index, _)| index).collect(), all))
}

fn write_range(
    merge: Merge<'_>,
    settings: Settings,
    codes: &TypeCodes,
    pruned_types: &[SemanticType],
    file: &BlockFile,
) -> Result<(TableIndex, Sums)> {
    let mut table = TableWriter::new(file);
    let mut sums = Sums::new(codes);
    let mut pairs = Vec::new();
    let mut record = Vec::new();
    for_each_feature(merge, |_, counts| {
        let documents = counts.documents as u64;
        let mut is_sound = counts.documents >= 0;
        pairs.clear();
        counts.drain(|semantic_type, count| match codes.encode(semantic_type).filter(|_| count > 0) {
            Some(code) => pairs.push((code as u64, count as u64)),
            None => is_sound &= pruned_types.contains(&semantic_type),
        });
        if !is_sound {
            return Err(Error::refused(
                "the work folder's counts do not match its citations: remove it and build again",
            ));
        }
        if !settings.keeps(pairs.iter().map(|(_, count)| count).sum(), documents) {
            return Ok(());
        }
        // Types outside the Semantic Network come in the order in which this process met them.
        pairs.sort_unstable();
        pairs.iter().for_each(|&(code, count)| sums.by_type[code as usize] += count);
        sums.features += u64::from(!pairs.is_empty());
        sums.pairs += pairs.len() as u64;
        sums.name_bytes += counts.name.len() as u64;
        Counts::encode(&mut record, documents, &pairs);
        table.push(&counts.name, &record)
    })?;
    Ok((table.finish()?, sums))
}

/// Calls `each`, which must drain the counts, for every feature in order of hash and then of name.
fn for_each_feature(
    mut merge: Merge<'_>,
    mut each: impl FnMut(u64, &mut FeatureCounts) -> Result<()>,
) -> Result<()> {
    // Names that share a hash are all but unknown, and are still kept apart.
    let mut namesakes = Vec::<FeatureCounts>::new();
    let mut used = 0;
    let mut current = 0;
    loop {
        let record = merge.next_record()?;
        if record.is_none_or(|(key, _)| key != current) {
            namesakes[..used].sort_by(|a, b| a.name.cmp(&b.name));
            namesakes[..std::mem::take(&mut used)].iter_mut().try_for_each(|counts| each(current, counts))?;
        }
        let Some((key, record)) = record else { return Ok(()) };
        let is_in_order = std::mem::replace(&mut current, key) <= key;
        let added = FeatureCounts::split(record).filter(|_| is_in_order).and_then(|(name, rest)| {
            let at = namesakes[..used].iter().position(|counts| counts.name == name).unwrap_or(used);
            if at == used {
                // A name under another's key would be written where no lookup finds it.
                (stable_hash(name) == key).then_some(())?;
                used += 1;
                namesakes.resize_with(namesakes.len().max(used), FeatureCounts::default);
                name.clone_into(&mut namesakes[at].name);
            }
            namesakes[at].add_record(rest)
        });
        added.ok_or_else(|| merge.malformed())?;
    }
}

#[cfg(test)]
mod tests {
    use sensemill_disk::{Run, RunWriter};

    use super::*;

    #[test]
    fn a_feature_under_the_wrong_key_is_damage() {
        let space = Workspace::new(&std::env::temp_dir(), 1 << 20);
        let sum = |key| {
            let file = space.temporary()?;
            let mut run = RunWriter::new(&file);
            run.push(key, b"\x04cold\x02")?;
            let runs = Runs(vec![Run::in_file(&file, run.finish()?.store(&file)?)]).open(&space)?;
            for_each_feature(runs.merge(0..=u64::MAX)?, |_, _| Ok(()))
        };
        assert!(sum(stable_hash(b"cold")).is_ok());
        std::assert_matches!(sum(7), Err(Error::Damaged { .. }));
    }
}
