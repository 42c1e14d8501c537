//! The vocabulary of a build, and the memory that mapping text takes.

use std::path::Path;

use sensemill_core::Result;
use sensemill_disk::Workspace;
use sensemill_model::VocabularyUsed;
use sensemill_parse::ReadOptions;
use sensemill_vocabulary::Vocabulary;

use crate::Budget;

/// What each thread's mapper may remember words in.
pub(crate) fn memory_a_mapper(budget: &Budget) -> usize {
    (budget.shared() / budget.threads / 6).min(ReadOptions::USEFUL_MEMORY)
}

/// Opens the vocabulary, compiling it on the current pool if it is a folder or a table.
pub(crate) fn open(
    path: &Path,
    budget: &Budget,
    memory_a_mapper: usize,
) -> Result<(ReadOptions, VocabularyUsed)> {
    let vocabulary = Vocabulary::open_in(path, &Workspace::new(&std::env::temp_dir(), budget.shared()))?;
    let used =
        VocabularyUsed { hash: vocabulary.hash().into(), sources: vocabulary.summary().sources.clone() };
    Ok((ReadOptions::within(Some(vocabulary), memory_a_mapper), used))
}
