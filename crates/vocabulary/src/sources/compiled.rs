//! Reading a compiled file back, to bring it to this format or to add to it.

use std::collections::BTreeSet;
use std::path::Path;

use sensemill_core::Result;
use sensemill_disk::{MappedFile, Table};

use crate::concept::Concept;
use crate::facts::{Fact, FactWriter, Link, List};
use crate::file::{FIRST_KIND, FirstRoot, KIND, Root};

/// Gives the file's publishers, and the names that it never matched.
pub(super) fn read(
    path: &Path,
    version: u32,
    out: &mut FactWriter<'_>,
) -> Result<(BTreeSet<String>, Vec<String>)> {
    let (file, summary, concepts, never) = if version == FIRST_KIND.version {
        let (file, root) = MappedFile::open::<FirstRoot>(path, FIRST_KIND)?;
        (file, root.summary, root.concepts, Vec::new())
    } else {
        let (file, root) = MappedFile::open::<Root>(path, KIND)?;
        (file, root.summary, root.concepts, root.never)
    };
    Table::new(&file, concepts)?.for_each(|id, record| {
        let concept = Concept::read(record).ok_or_else(|| file.malformed())?;
        let names = concept
            .names_with_kinds()
            .map(|(name, kind)| Fact::name(name.as_bytes(), kind, u64::from(name != concept.name)));
        let types = concept.type_names().map(|name| Fact::new(List::Types, name.as_bytes()));
        let definitions = concept.definitions().map(|text| Fact::new(List::Definitions, text.as_bytes()));
        let other_ids = concept.other_ids().map(|other| Fact::link(other.as_bytes(), Link::Same));
        let headings = concept.headings().map(|heading| Fact::link(heading.as_bytes(), Link::Loose));
        let species = concept.species().map(|species| Fact::new(List::Species, species.as_bytes()));
        for fact in names.chain(types).chain(definitions).chain(other_ids).chain(headings).chain(species) {
            out.push(id, fact)?;
        }
        concept.related().try_for_each(|(relation, other)| out.relation(id, relation, other.as_bytes()))
    })?;
    Ok((summary.sources.into_iter().collect(), never))
}
