//! Reading NCBI's gene_info and HGNC's table.

use std::io::BufRead;
use std::path::Path;

use sensemill_core::Result;
use sensemill_disk::delimited::Header;

use super::ids::curie;
use super::rows::{Row, Rows};
use crate::concept::NameKind;
use crate::facts::{FactWriter, Link, List};
use crate::species::Species;

/// The Semantic Network's type for a gene.
pub(super) const GENE: &str = "gngm";

/// What NCBI calls thousands of genes that have no name.
const PLACEHOLDERS: [&str; 3] = ["uncharacterized ", "hypothetical protein", "Uncharacterized protein"];

// The columns of gene_info, which has had more added at its end over the years.
const TAXON: usize = 0;
const GENE_ID: usize = 1;
const SYMBOL: usize = 2;
const SYNONYMS: usize = 4;
const CROSS_REFERENCES: usize = 5;
const DESCRIPTION: usize = 8;
const OFFICIAL_SYMBOL: usize = 10;
const OFFICIAL_NAME: usize = 11;
const OTHER_DESIGNATIONS: usize = 13;
const FEWEST_COLUMNS: usize = 15;

/// Gives a gene its species, and a type that tells it from its namesakes in other common species.
fn add_species(id: &str, species: &str, out: &mut FactWriter<'_>) -> Result<()> {
    out.add(id, List::Species, species)?;
    match Species::find(species) {
        Some(species) => out.add(id, List::Types, &format!("{} gene", species.name)),
        None => out.add(id, List::Types, GENE),
    }
}

fn is_number(field: &str) -> bool {
    !field.is_empty() && field.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_gene_info_header(line: &str) -> bool {
    let line = line.trim_start_matches("#Format: ").trim_start_matches('#');
    let mut headings = line.split_whitespace();
    ["tax_id", "GeneID", "Symbol"]
        .iter()
        .all(|wanted| headings.next().is_some_and(|one| one.eq_ignore_ascii_case(wanted)))
}

/// A file cut out of the whole by `grep` has no header.
pub(super) fn starts_gene_info(start: &str) -> bool {
    let line = start.lines().next().unwrap_or_default();
    let fields = || line.split('\t');
    is_gene_info_header(line) || fields().count() >= FEWEST_COLUMNS && fields().take(2).all(is_number)
}

pub(super) fn read_gene_info(path: &Path, file: &mut dyn BufRead, out: &mut FactWriter<'_>) -> Result<()> {
    Rows::from_start(b'\t', false).for_each(path, file, |row| {
        let is_header = row.get(TAXON).starts_with('#') || row.get(TAXON).eq_ignore_ascii_case("tax_id");
        if is_header {
            return Ok(());
        }
        if row.fields.len() < FEWEST_COLUMNS || !is_number(row.get(TAXON)) || !is_number(row.get(GENE_ID)) {
            return Err(
                row.fault("expected a tax_id, a GeneID and at least 15 fields in all, with tabs between")
            );
        }
        // It stands for the genes that are not listed yet.
        if row.get(SYMBOL) == "NEWENTRY" {
            return Ok(());
        }
        let id = &format!("NCBIGene:{}", row.get(GENE_ID));
        add_species(id, &format!("NCBITaxon:{}", row.get(TAXON)), out)?;
        let symbol =
            Some(row.get(OFFICIAL_SYMBOL)).filter(|&official| official != "-" && !official.is_empty());
        out.name(id, symbol.unwrap_or(row.get(SYMBOL)), NameKind::Symbol)?;
        let columns = [
            (OFFICIAL_NAME, NameKind::Preferred),
            (DESCRIPTION, NameKind::Preferred),
            (SYMBOL, NameKind::Alias),
            (SYNONYMS, NameKind::Alias),
            (OTHER_DESIGNATIONS, NameKind::Loose),
        ];
        for (column, kind) in columns {
            let is_name =
                |name: &&str| *name != "-" && !PLACEHOLDERS.iter().any(|start| name.starts_with(start));
            row.list(column).filter(is_name).try_for_each(|name| out.name(id, name, kind))?;
        }
        for other in row.list(CROSS_REFERENCES).filter_map(curie) {
            // These two may cover several genes, or a disease.
            let is_shared = other.starts_with("Ensembl:") || other.starts_with("OMIM:");
            out.link(id, &other, if is_shared { Link::Alias } else { Link::Same })?;
        }
        Ok(())
    })
}

/// The columns of `hgnc_complete_set.txt`, or of a custom download from HGNC's site.
pub(super) struct Hgnc {
    id: usize,
    symbol: usize,
    is_custom: bool,
    status: Option<usize>,
    ncbi_gene: Option<usize>,
    ensembl: Option<usize>,
    names: [(Option<usize>, NameKind); 5],
}

impl Hgnc {
    pub(super) fn of(header: &Header) -> Option<Self> {
        Some(Self {
            id: header.column(&["hgncid"])?,
            symbol: header.column(&["symbol", "approvedsymbol"])?,
            is_custom: header.column(&["approvedsymbol"]).is_some(),
            status: header.column(&["status"]),
            ncbi_gene: header.column(&["entrezid", "ncbigeneid", "ncbigeneidsuppliedbyncbi"]),
            ensembl: header.column(&["ensemblgeneid"]),
            names: [
                (header.column(&["name", "approvedname"]), NameKind::Preferred),
                (header.column(&["aliassymbol", "aliassymbols"]), NameKind::Alias),
                (header.column(&["prevsymbol", "previoussymbols"]), NameKind::Alias),
                (header.column(&["aliasname", "aliasnames"]), NameKind::Exact),
                (header.column(&["prevname", "previousname"]), NameKind::Loose),
            ],
        })
    }

    pub(super) fn read(
        &self,
        mut rows: Rows,
        path: &Path,
        file: &mut dyn BufRead,
        out: &mut FactWriter<'_>,
    ) -> Result<()> {
        // The complete set quotes whole cells. A custom download quotes each name within a cell.
        rows.has_quotes = rows.separator != b'\t' || !self.is_custom;
        rows.for_each(path, file, |row| {
            let is_header = row.is_heading(self.id, &["hgncid"]);
            let is_withdrawn = row.get(self.status).to_ascii_lowercase().contains("withdrawn");
            if is_header || is_withdrawn { Ok(()) } else { self.read_row(&row, out) }
        })
    }

    fn read_row(&self, row: &Row<'_>, out: &mut FactWriter<'_>) -> Result<()> {
        let number = row.get(self.id).trim_start_matches("HGNC:");
        if !is_number(number) || row.get(self.symbol).is_empty() {
            return Err(row.fault("expected an id such as HGNC:5, and a symbol"));
        }
        let id = &format!("HGNC:{number}");
        add_species(id, Species::ALL[0].id, out)?;
        out.name(id, row.get(self.symbol), NameKind::Symbol)?;
        for (column, kind) in self.names {
            let comma = if kind == NameKind::Alias { ", " } else { "\", \"" };
            for name in row.list(column).flat_map(|names| names.split(comma)) {
                out.name(id, name.trim_matches('"'), kind)?;
            }
        }
        row.list(self.ncbi_gene)
            .try_for_each(|gene| out.link(id, &format!("NCBIGene:{gene}"), Link::Same))?;
        row.list(self.ensembl).try_for_each(|gene| out.link(id, &format!("Ensembl:{gene}"), Link::Alias))
    }
}
