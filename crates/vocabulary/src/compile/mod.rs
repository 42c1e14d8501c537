//! Compiling by external sorts: facts by concept, then names by key.

mod concepts;
mod entries;
mod join;
mod links;
mod other_ids;
mod variants;

use std::path::Path;

use sensemill_core::{Error, Normaliser, Result, hex};
use sensemill_disk::{BlockFile, FileWriter, Runs, Workspace};
use xxhash_rust::xxh3::xxh3_128;

use crate::file::{KIND, Root, Summary};
use crate::filters::Filters;
use crate::{prefixes, sources};

/// Buffers, and sorters that are not too small to be of use.
const MEMORY_A_THREAD: usize = 8 << 20;

/// Compiles sources of any kind into the one file `out`, which appears whole or not at all.
pub fn index(
    sources: &[impl AsRef<Path>],
    out: &Path,
    filters: &Filters,
    space: &Workspace,
) -> Result<Summary> {
    let sources: Vec<_> = sources.iter().map(AsRef::as_ref).collect();
    KIND.check_output(out, &sources)?;
    let writer = FileWriter::create(out, KIND)?;
    let root = compile(&sources, filters, space, writer.blocks())?;
    writer.finish(&root)?.commit()?;
    Ok(root.summary)
}

pub(crate) fn compile(
    paths: &[&Path],
    filters: &Filters,
    space: &Workspace,
    out: &BlockFile,
) -> Result<Root> {
    if space.memory_a_thread() < MEMORY_A_THREAD {
        let needed = (MEMORY_A_THREAD * rayon::current_num_threads()) >> 20;
        return Err(Error::refused(format!("compiling a vocabulary needs --memory of at least {needed}MiB")));
    }
    let read = sources::read_all(paths, filters, space)?;
    let mut runs = read.runs;
    let mut renames = join::Renames::default();
    if paths.len() > 1 {
        let facts = Runs(runs.clone()).open(space)?;
        renames = join::decide(links::find(&facts, space)?);
        runs.extend(renames.move_facts(&facts, space)?);
    }
    let concepts = concepts::write(Runs(runs), &renames, space, out)?;
    let totals = concepts.totals;
    if totals.concepts == 0 {
        return Err(Error::refused("the sources hold no name of a concept"));
    }

    let mut never: Vec<_> = filters.never.iter().cloned().chain(read.never).collect();
    never.sort_unstable();
    never.dedup();
    let hash = never.iter().fold(totals.hash, |sum, name| sum.wrapping_add(xxh3_128(name.as_bytes())));
    let summary = Summary {
        hash: hex(&hash.to_be_bytes()),
        concepts: totals.concepts,
        names: totals.names,
        definitions: totals.definitions,
        relations: totals.relations,
        sources: read.publishers.into_iter().collect(),
    };
    Ok(Root {
        normaliser: Normaliser::VERSION,
        summary,
        details_hash: hex(&totals.details_hash.to_be_bytes()),
        concepts: concepts.table,
        other_ids: other_ids::write(Runs(concepts.other_ids), space, out)?,
        entries: entries::write(Runs(concepts.keys.names), &never, space, out)?,
        prefixes: prefixes::write(Runs(concepts.keys.prefixes), concepts.keys.pieces, space, out)?,
        never,
    })
}
