//! Reading the JSON Lines of scispaCy's knowledge bases.

use std::io::BufRead;
use std::path::Path;

use sensemill_core::{Error, Result};

use super::rows::{for_each_line, type_name};
use crate::concept::NameKind;
use crate::facts::{FactWriter, List};
use crate::ids::{MESH, is_mesh};

#[derive(serde::Deserialize)]
struct Entity {
    concept_id: String,
    canonical_name: Option<String>,
    aliases: Option<Vec<String>>,
    types: Option<Vec<String>>,
    definition: Option<String>,
}

pub(super) fn starts(start: &str) -> bool {
    start.starts_with('{') && start.lines().next().is_some_and(|line| line.contains("\"concept_id\""))
}

pub(super) fn read(path: &Path, file: &mut dyn BufRead, out: &mut FactWriter<'_>) -> Result<()> {
    for_each_line(path, file, |number, line| {
        if line.is_empty() {
            return Ok(());
        }
        let entity: Entity =
            serde_json::from_str(line).map_err(|cause| Error::at_line(path, number, cause))?;
        let id = &match entity.concept_id.trim() {
            "" => return Err(Error::at_line(path, number, "the concept_id is empty")),
            bare if is_mesh(bare) => format!("{MESH}{bare}"),
            id => id.into(),
        };
        out.name(id, &entity.canonical_name.unwrap_or_default(), NameKind::Preferred)?;
        entity.aliases.iter().flatten().try_for_each(|alias| out.name(id, alias, NameKind::Exact))?;
        for name in entity.types.iter().flatten().filter(|name| !name.is_empty()) {
            out.add(id, List::Types, type_name(name).map_err(|cause| Error::at_line(path, number, cause))?)?;
        }
        out.add(id, List::Definitions, &entity.definition.unwrap_or_default())
    })
}
