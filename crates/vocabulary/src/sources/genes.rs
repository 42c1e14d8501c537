//! Reading NCBI's gene_info and HGNC's table.

use std::io::BufRead;
use std::path::Path;

use sensemill_core::Result;
use sensemill_disk::delimited::Header;

use super::rows::{Row, Rows};
use crate::concept::NameKind;
use crate::facts::{FactWriter, Link, List};
use crate::ids::{NCBI_GENE, NCBI_TAXON, curie, is_number};
use crate::species::Species;

/// The Semantic Network's type for a gene.
pub(super) const GENE: &str = "gngm";

/// What NCBI calls thousands of genes that have no name.
const PLACEHOLDERS: [&str; 3] = ["uncharacterized ", "hypothetical protein", "Uncharacterized protein"];

/// Gives a gene its species, and a type that tells it from its namesakes in other common species.
fn add_species(id: &str, species: &str, out: &mut FactWriter<'_>) -> Result<()> {
    out.add(id, List::Species, species)?;
    match Species::find(species) {
        Some(species) => out.add(id, List::Types, &format!("{} gene", species.name)),
        None => out.add(id, List::Types, GENE),
    }
}

/// The columns of gene_info.
pub(super) struct GeneInfo {
    taxon: usize,
    id: usize,
    symbol: usize,
    official_symbol: Option<usize>,
    cross_references: Option<usize>,
    names: [(Option<usize>, NameKind); 4],
    width: usize,
}

impl GeneInfo {
    /// NCBI's own. It has added others at the end over the years.
    const HEADER: &[u8] =
        b"tax_id,GeneID,Symbol,LocusTag,Synonyms,dbXrefs,chromosome,map_location,description,\
        type_of_gene,Symbol_from_nomenclature_authority,Full_name_from_nomenclature_authority,\
        Nomenclature_status,Other_designations,Modification_date";

    pub(super) fn of(header: &Header) -> Option<Self> {
        Some(Self {
            taxon: header.column(&["taxid"])?,
            id: header.column(&["geneid"])?,
            symbol: header.column(&["symbol"])?,
            official_symbol: header.column(&["symbolfromnomenclatureauthority"]),
            cross_references: header.column(&["dbxrefs"]),
            names: [
                (header.column(&["fullnamefromnomenclatureauthority"]), NameKind::Preferred),
                (header.column(&["description"]), NameKind::Preferred),
                (header.column(&["synonyms"]), NameKind::Alias),
                (header.column(&["otherdesignations"]), NameKind::Loose),
            ],
            width: header.headings.len(),
        })
    }

    /// For a file cut out of the whole by `grep`, or an old one whose header is only a comment.
    pub(super) fn of_first_row(start: &str) -> Option<(Self, Rows)> {
        let fields: Vec<_> = start.lines().find(|line| !line.starts_with("#Format"))?.split('\t').collect();
        let layout = Self::of(&Header::find(Self::HEADER, |header| header.headings.len() > 1)?)?;
        let is_row = fields.len() >= layout.width && fields[..2].iter().all(|field| is_number(field));
        is_row.then(|| (layout, Rows::from_start(b'\t', false)))
    }

    pub(super) fn read(
        &self,
        rows: Rows,
        path: &Path,
        file: &mut dyn BufRead,
        out: &mut FactWriter<'_>,
    ) -> Result<()> {
        rows.for_each(path, file, |row| {
            if row.get(0).starts_with('#') || row.is_heading(self.id, &["geneid"]) {
                Ok(())
            } else if row.fields.len() < self.width
                || !is_number(row.get(self.taxon))
                || !is_number(row.get(self.id))
            {
                Err(row.fault(&format!("expected a tax_id, a GeneID and {} fields in all", self.width)))
            } else if row.get(self.symbol) == "NEWENTRY" {
                // It stands for the genes that are not listed yet.
                Ok(())
            } else {
                self.read_row(&row, out)
            }
        })
    }

    fn read_row(&self, row: &Row<'_>, out: &mut FactWriter<'_>) -> Result<()> {
        let is_name = |name: &&str| *name != "-" && !PLACEHOLDERS.iter().any(|start| name.starts_with(start));
        let id = &format!("{NCBI_GENE}{}", row.get(self.id));
        add_species(id, &format!("{NCBI_TAXON}{}", row.get(self.taxon)), out)?;
        let symbol = row.get(self.symbol);
        out.name(id, row.list(self.official_symbol).find(is_name).unwrap_or(symbol), NameKind::Symbol)?;
        out.name(id, symbol, NameKind::Alias)?;
        for (column, kind) in self.names {
            row.list(column).filter(is_name).try_for_each(|name| out.name(id, name, kind))?;
        }
        for other in row.list(self.cross_references).filter_map(curie) {
            // These two may cover several genes, or a disease.
            let is_shared = other.starts_with("Ensembl:") || other.starts_with("OMIM:");
            out.link(id, &other, if is_shared { Link::Alias } else { Link::Same })?;
        }
        Ok(())
    }
}

/// The columns of `hgnc_complete_set.txt`, or of a custom download from HGNC's site.
pub(super) struct Hgnc {
    id: usize,
    symbol: usize,
    /// The complete set quotes whole cells. A custom download quotes each name within a cell.
    pub(super) is_custom: bool,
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
        rows: Rows,
        path: &Path,
        file: &mut dyn BufRead,
        out: &mut FactWriter<'_>,
    ) -> Result<()> {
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
            .try_for_each(|gene| out.link(id, &format!("{NCBI_GENE}{gene}"), Link::Same))?;
        row.list(self.ensembl).try_for_each(|gene| out.link(id, &format!("Ensembl:{gene}"), Link::Alias))
    }
}
