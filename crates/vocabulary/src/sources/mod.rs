//! Telling a source's format by its content, and reading it into facts.

mod compiled;
mod ctd;
mod genes;
mod mesh;
mod mesh_types;
mod obo;
mod obo_types;
mod rows;
mod rrf;
mod scispacy;
mod table;

use std::collections::BTreeSet;
use std::io::{BufRead, Cursor, Read};
use std::path::Path;

use rayon::prelude::*;
use sensemill_core::{Error, IoContext, Result};
use sensemill_disk::bytes::text;
use sensemill_disk::delimited::Header;
use sensemill_disk::{Run, Workspace, input};

use crate::facts::FactWriter;
use crate::file::version_of;
use crate::filters::Filters;
use genes::{GeneInfo, Hgnc};
use obo_types::Hierarchy;
use rows::Rows;

/// The format must show within this many bytes.
const HEAD: u64 = 256 << 10;

/// What one or more sources held.
#[derive(Default)]
pub(crate) struct Sources {
    pub(crate) runs: Vec<Run>,
    pub(crate) publishers: BTreeSet<String>,
    /// The names that a compiled source never matched.
    pub(crate) never: Vec<String>,
    hierarchies: Vec<Hierarchy>,
}

pub(crate) fn read_all(paths: &[&Path], filters: &Filters, space: &Workspace) -> Result<Sources> {
    if filters.needs_rrf() && !paths.iter().any(|path| path.is_dir()) {
        return Err(Error::refused("only a folder of RRF files has languages, sources or views to filter"));
    }
    let each: Vec<_> = paths.par_iter().with_max_len(1).map(|path| read(path, filters, space)).collect();
    let mut all = Sources::default();
    for source in each {
        let source = source?;
        all.runs.extend(source.runs);
        all.publishers.extend(source.publishers);
        all.never.extend(source.never);
        // One at a time, so that a large ontology can have all of the memory.
        for hierarchy in source.hierarchies {
            all.runs.extend(hierarchy.derive_types(space)?);
        }
    }
    Ok(all)
}

fn read(path: &Path, filters: &Filters, space: &Workspace) -> Result<Sources> {
    let mut read = Sources::default();
    if path.is_dir() {
        (read.runs, read.publishers) = rrf::read(path, filters, space)?;
        return Ok(read);
    }
    let mut out = FactWriter::new(space)?;
    match version_of(path)? {
        Some(version) => (read.publishers, read.never) = compiled::read(path, version, &mut out)?,
        None => read_text(path, space, &mut out, &mut read)?,
    }
    if !out.has_names() {
        return Err(Error::input(path, "it holds no name of a concept"));
    }
    read.runs = out.finish()?;
    Ok(read)
}

fn read_text(path: &Path, space: &Workspace, out: &mut FactWriter<'_>, read: &mut Sources) -> Result<()> {
    let mut file = input::open(path)?;
    let mut head = Vec::new();
    file.by_ref().take(HEAD).read_to_end(&mut head).cannot("read", path)?;
    let start = text(&head);
    let start = start.trim_start();
    let mut whole = Cursor::new(&head).chain(file);
    let whole: &mut dyn BufRead = &mut whole;

    let publisher = if mesh::starts(start) {
        mesh::read(path, whole, out)?;
        "MeSH".into()
    } else if obo::starts(start) {
        let (ontology, hierarchy) = obo::read(path, whole, space, out)?;
        read.hierarchies.push(hierarchy);
        format!("OBO {ontology}")
    } else if scispacy::starts(start) {
        scispacy::read(path, whole, out)?;
        "scispaCy".into()
    } else if let Some((layout, rows)) =
        GeneInfo::of_first_row(start).or_else(|| find_header(&head, GeneInfo::of))
    {
        layout.read(rows.unquoted(&head), path, whole, out)?;
        "NCBI Gene".into()
    } else if let Some((layout, rows)) = table::Layout::of_first_row(start) {
        return layout.read(rows, path, whole, out);
    } else if let Some((layout, rows)) = find_header(&head, table::Layout::of) {
        return layout.read(rows, path, whole, out);
    } else if let Some((layout, rows)) = find_header(&head, Hgnc::of) {
        let rows = if layout.is_custom { rows.unquoted(&head) } else { rows };
        layout.read(rows, path, whole, out)?;
        "HGNC".into()
    } else if let Some((layout, rows)) = find_header(&head, ctd::Layout::of) {
        layout.read(rows.unquoted(&head), path, whole, out)?;
        "CTD".into()
    } else {
        return Err(Error::input(path, format_args!("not a vocabulary: {}", why_not(&head))));
    };
    read.publishers.insert(publisher);
    Ok(())
}

/// What `layout` makes of the first line that it takes for a header, and the rows below that.
fn find_header<T>(head: &[u8], layout: fn(&Header) -> Option<T>) -> Option<(T, Rows)> {
    let header = Header::find(head, |header| layout(header).is_some())?;
    Some((layout(&header)?, Rows::below(&header, head)))
}

fn why_not(head: &[u8]) -> String {
    let first_line = head.split(|&byte| byte == b'\n').next().unwrap_or_default();
    if head.starts_with(b"PK\x03\x04") {
        "it is a zip archive or a workbook: unpack it, or save it as CSV".into()
    } else if first_line.iter().filter(|&&byte| byte == b'|').count() == 18 {
        "it is one file of a UMLS release: give the folder that holds it".into()
    } else if let Some((missing, _)) = find_header(head, table::missing_column) {
        missing
    } else {
        "expected a folder of RRF files, MeSH's XML, OBO, gene_info, a table from HGNC, CTD or MedCAT, \
         scispaCy's JSON Lines, a table with the columns concept and name, or a file from `sensemill index`"
            .into()
    }
}
