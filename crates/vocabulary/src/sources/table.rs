//! Reading a user's table of concepts, or MedCAT's, which is such a table with several names in a cell.

use std::io::BufRead;
use std::path::Path;

use sensemill_core::{Result, SemanticType};
use sensemill_disk::delimited::{self, Header};

use super::rows::{Row, Rows, type_name};
use crate::concept::NameKind;
use crate::facts::{Fact, FactWriter, Link, List};
use crate::ids::{MESH, curie};

// What each column may be called, without case, blanks or punctuation, best first.
const CONCEPT: &[&str] = &["cui", "conceptid", "concept", "id", "identifier", "code"];
const NAME: &[&str] = &["name", "conceptname", "term", "label", "synonym", "str", "string"];
const TYPE: &[&str] =
    &["type", "types", "semantictype", "semantictypes", "semtype", "tui", "sty", "category", "typeids"];
const DEFINITION: &[&str] = &["definition", "def", "description"];
const PARENT: &[&str] = &["parent", "parents", "parentid", "parentids"];
const ONLY_IN_MEDCAT: &[&str] = &["namestatus", "typeids", "ontologies", "onto"];

#[derive(Default)]
pub(super) struct Layout {
    concept: usize,
    name: usize,
    types: Option<usize>,
    definition: Option<usize>,
    parents: Option<usize>,
    status: Option<usize>,
    width: usize,
    is_medcat: bool,
}

/// Says what a line that is nearly a header lacks.
pub(super) fn missing_column(header: &Header) -> Option<String> {
    let is_known = [CONCEPT, NAME, TYPE, DEFINITION].iter().any(|headings| header.column(headings).is_some());
    let mut required = [("concept", CONCEPT), ("name", NAME)].into_iter();
    let (noun, headings) = required.find(|(_, headings)| is_known && header.column(headings).is_none())?;
    Some(format!("the table has no column for the {noun}; head it with one of {}", headings.join(", ")))
}

impl Layout {
    pub(super) fn of(header: &Header) -> Option<Self> {
        let types = header.column(TYPE);
        let has_cui = header.column(&["cui"]).is_some();
        let is_medcat = has_cui && (types.is_none() || header.column(ONLY_IN_MEDCAT).is_some());
        Some(Self {
            concept: header.column(CONCEPT)?,
            name: header.column(NAME)?,
            types,
            definition: header.column(DEFINITION).or(header.column(&["desc"]).filter(|_| is_medcat)),
            parents: header.column(PARENT),
            status: header.column(&["namestatus"]),
            width: header.headings.len(),
            is_medcat,
        })
    }

    /// For a table with no header, whose first row has a type of the Semantic Network as its third field.
    pub(super) fn of_first_row(start: &str) -> Option<(Self, Rows)> {
        let line = start.lines().next()?;
        let separator = b"\t,;|".iter().copied().find(|&separator| {
            let row = delimited::rows(separator, line.as_bytes()).into_records().next().and_then(Result::ok);
            row.is_some_and(|row| (3..=4).contains(&row.len()) && type_names(&row[2]).any(is_in_network))
        })?;
        let layout = Self { name: 1, types: Some(2), definition: Some(3), width: 4, ..Self::default() };
        Some((layout, Rows::from_start(separator, true)))
    }

    pub(super) fn read(
        &self,
        rows: Rows,
        path: &Path,
        file: &mut dyn BufRead,
        out: &mut FactWriter<'_>,
    ) -> Result<()> {
        rows.for_each(path, file, |row| self.read_row(&row, out))
    }

    fn read_row(&self, row: &Row<'_>, out: &mut FactWriter<'_>) -> Result<()> {
        let id = row.get(self.concept);
        let name = row.get(self.name);
        let types = row.get(self.types);
        let definition = row.get(self.definition);
        let parents = row.get(self.parents);
        let says_nothing = [name, types, definition, parents] == [""; 4];
        let is_header = row.is_heading(self.concept, CONCEPT) && row.is_heading(self.name, NAME);
        if id.is_empty() && says_nothing || is_header {
            return Ok(());
        } else if row.fields.iter().skip(self.width).any(|field| !field.trim().is_empty()) {
            return Err(row.fault("more fields than the header has: quote a field that holds the separator"));
        } else if [id, name, types, parents].iter().any(|field| field.contains('\n')) {
            return Err(row.fault("a quotation mark is not closed on its line"));
        } else if id.is_empty() {
            return Err(row.fault("the row has no concept"));
        } else if says_nothing {
            return Err(row.fault("the row has no name"));
        }

        // MedCAT marks a concept's primary name with P, and with N a name that needs disambiguation.
        let kind = match row.get(self.status) {
            "P" | "p" => NameKind::Preferred,
            "N" | "n" => NameKind::Loose,
            _ => NameKind::Exact,
        };
        let is_demoted = self.status.is_some() && kind != NameKind::Preferred;
        for (place, name) in name.split(|mark| self.is_medcat && mark == '|').enumerate() {
            let rank = u64::from(is_demoted) << 38 | row.number() << 1 | u64::from(place > 0);
            out.push(id.as_bytes(), Fact::name(name.trim().as_bytes(), kind, rank))?;
        }
        out.add(id, List::Definitions, &definition.replace("\r\n", "\n"))?;
        for name in type_names(types) {
            out.add(id, List::Types, type_name(name).map_err(|cause| row.fault(&cause))?)?;
        }
        // "mesh:D003139" stays as written, and is still tied to its heading.
        if !id.starts_with(MESH)
            && let Some(usual) = curie(id).filter(|usual| usual.starts_with(MESH))
        {
            out.link(id, &usual, Link::Same)?;
        }
        parents.split([';', '|']).try_for_each(|parent| out.parent(id, parent))
    }
}

/// A cell's types. Commas part them only in a list of known ones, since names such as
/// "Amino Acid, Peptide, or Protein" hold commas too.
fn type_names(cell: &str) -> impl Iterator<Item = &str> {
    let parts = cell.split([';', '|']).flat_map(|part| {
        let is_list = part.contains(',') && part.split(',').all(is_in_network);
        part.split(move |c| is_list && c == ',')
    });
    parts.map(str::trim).filter(|name| !name.is_empty())
}

fn is_in_network(name: &str) -> bool {
    SemanticType::find(name.trim()).is_some_and(|found| found.tui().is_some())
}
