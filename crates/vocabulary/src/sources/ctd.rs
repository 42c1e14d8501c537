//! Reading the Comparative Toxicogenomics Database's vocabularies of diseases, chemicals, anatomy and genes.
//!
//! Their header is a comment, below a licence that is a comment too.

use std::io::BufRead;
use std::path::Path;

use sensemill_core::Result;
use sensemill_disk::delimited::Header;

use super::genes::GENE;
use super::mesh_types;
use super::rows::{Row, Rows};
use crate::concept::NameKind;
use crate::facts::{FactWriter, Link, List};
use crate::ids::{MESH, NCBI_GENE, cas_number, curie, is_mesh};

/// What the headings of each vocabulary start with, and the type of a concept that has no tree number.
const SUBJECTS: [(&str, &str); 4] =
    [("disease", "dsyn"), ("chemical", "chem"), ("anatomy", "anst"), ("gene", GENE)];

pub(super) struct Layout {
    usual_type: &'static str,
    id: usize,
    name: usize,
    symbol: Option<usize>,
    synonyms: Vec<usize>,
    definition: Option<usize>,
    parents: Option<usize>,
    tree_numbers: Option<usize>,
    cross_references: Option<usize>,
    cas_number: Option<usize>,
}

impl Layout {
    pub(super) fn of(header: &Header) -> Option<Self> {
        let synonyms = ["synonyms", "meshsynonyms", "ctdcuratedsynonyms", "externalsynonyms"];
        let synonyms: Vec<_> = synonyms.iter().filter_map(|heading| header.column(&[heading])).collect();
        // CTD's tables of interactions have ids and names too, and no synonyms.
        synonyms.first()?;
        SUBJECTS.iter().find_map(|&(subject, usual_type)| {
            Some(Self {
                usual_type,
                id: header.column(&[&format!("{subject}id")])?,
                name: header.column(&[&format!("{subject}name")])?,
                symbol: header.column(&["genesymbol"]),
                synonyms: synonyms.clone(),
                definition: header.column(&["definition"]),
                parents: header.column(&["parentids"]),
                tree_numbers: header.column(&["treenumbers"]),
                // AltGeneIDs is left out: it lists the gene's namesakes in other species.
                cross_references: header.column(&["altdiseaseids", "altanatomyids"]),
                cas_number: header.column(&["casrn"]),
            })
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
            if row.get(0).starts_with('#') {
                Ok(())
            } else if row.fields.len() <= self.id.max(self.name) || row.get(self.id).is_empty() {
                Err(row.fault("the row lacks its id or its name"))
            } else {
                self.read_row(&row, out)
            }
        })
    }

    /// Genes, and MeSH records in older files, have bare ids.
    fn full_id(&self, id: &str) -> String {
        match id {
            _ if is_mesh(id) => format!("{MESH}{id}"),
            _ if self.usual_type == GENE && !id.contains(':') => format!("{NCBI_GENE}{id}"),
            _ => id.into(),
        }
    }

    fn read_row(&self, row: &Row<'_>, out: &mut FactWriter<'_>) -> Result<()> {
        let id = &self.full_id(row.get(self.id));
        out.name(id, row.get(self.symbol), NameKind::Symbol)?;
        out.name(id, row.get(self.name), NameKind::Preferred)?;
        let kind = if self.usual_type == GENE { NameKind::Alias } else { NameKind::Exact };
        for synonym in self.synonyms.iter().flat_map(|&column| row.list(column)) {
            out.name(id, synonym, kind)?;
        }
        out.add(id, List::Definitions, row.get(self.definition))?;
        mesh_types::add(id, row.list(self.tree_numbers), self.usual_type, out)?;
        for other in
            row.list(self.cross_references).filter_map(curie).chain(cas_number(row.get(self.cas_number)))
        {
            out.link(id, &other, Link::Loose)?;
        }
        row.list(self.parents).try_for_each(|parent| out.parent(id, &self.full_id(parent)))
    }
}
