//! Reading ontologies in the OBO flat file format, 1.0 to 1.4.
//!
//! Only the tags that a vocabulary needs are parsed. Published files break the grammar elsewhere, as with the
//! blanks in ChEBI's cross-references.

use std::io::BufRead;
use std::path::Path;

use sensemill_core::{Error, Result};
use sensemill_disk::Workspace;

use super::obo_types::{Class, Hierarchy, HierarchyWriter};
use super::rows::for_each_line;
use crate::concept::NameKind;
use crate::facts::{FactWriter, Link, List};
use crate::ids::{MESH, cas_number, curie, is_mesh};

/// Types of synonym that are not names for text to match.
const NOT_NAMES: [&str; 5] = ["SMILES", "InChI", "InChIKey", "FORMULA", "obsolete_synonym"];

/// The bytes that one stanza may hold.
const MAX_STANZA: usize = 4 << 20;

pub(super) fn starts(start: &str) -> bool {
    start.starts_with("format-version:") || start.lines().any(|line| line.trim() == "[Term]")
}

/// A term is held until it ends, since `is_obsolete` comes last.
#[derive(Default)]
struct Term {
    line: u64,
    bytes: usize,
    id: String,
    name: String,
    namespace: String,
    definition: String,
    synonyms: Vec<(String, NameKind)>,
    parents: Vec<String>,
    links: Vec<(String, Link)>,
    is_obsolete: bool,
}

#[derive(Default)]
struct Header {
    ontology: String,
    namespace: String,
    /// The prefixes under which every cross-reference is to the same concept.
    equivalent: Vec<String>,
}

/// Gives the ontology's name, and what its types are derived from.
pub(super) fn read(
    path: &Path,
    file: &mut dyn BufRead,
    space: &Workspace,
    out: &mut FactWriter<'_>,
) -> Result<(String, Hierarchy)> {
    let mut hierarchy = HierarchyWriter::new(path, space)?;
    let mut header = Header::default();
    let mut term: Option<Term> = None;
    let mut is_in_header = true;
    for_each_line(path, file, |number, line| {
        if line.is_empty() || line.starts_with('!') {
            return Ok(());
        }
        if line.starts_with('[') {
            is_in_header = false;
            let next = line.starts_with("[Term]").then(|| Term { line: number, ..Term::default() });
            let ended = std::mem::replace(&mut term, next);
            return ended.map_or(Ok(()), |ended| ended.write(path, &mut header, &mut hierarchy, out));
        }
        let clause = line.split_once(':').map(|(tag, value)| (tag, value.trim()));
        match (clause, &mut term) {
            (Some((tag, value)), Some(term)) => {
                term.read_clause(tag, value, &header).map_err(|cause| Error::at_line(path, number, cause))?;
            }
            (None, Some(_)) => {
                return Err(Error::at_line(path, number, "expected a tag, a colon and a value"));
            }
            (Some((tag, value)), None) if is_in_header => header.read_clause(tag, value),
            _ => {}
        }
        Ok(())
    })?;
    if let Some(last) = term {
        last.write(path, &mut header, &mut hierarchy, out)?;
    }
    Ok((header.ontology, hierarchy.finish()?))
}

impl Header {
    fn read_clause(&mut self, tag: &str, value: &str) {
        match tag {
            "ontology" => self.ontology = unquoted(value).trim_end_matches(".obo").into(),
            "default-namespace" => self.namespace = unquoted(value),
            "treat-xrefs-as-equivalent" => self.equivalent.push(format!("{}:", first_word(value))),
            _ => {}
        }
    }
}

impl Term {
    fn read_clause(&mut self, tag: &str, value: &str, header: &Header) -> Result<(), &'static str> {
        self.bytes += tag.len() + value.len();
        if self.bytes > MAX_STANZA {
            return Err("the term is longer than 4 MiB");
        }
        match tag {
            "id" => self.id = first_word(value).into(),
            "name" => self.name = unquoted(value),
            "namespace" => self.namespace = unquoted(value),
            "def" => self.definition = quoted(value)?.0,
            "is_a" => self.parents.push(first_word(value).into()),
            "is_obsolete" => self.is_obsolete = first_word(value).eq_ignore_ascii_case("true"),
            "alt_id" => self.links.push((first_word(value).into(), Link::Same)),
            "equivalent_to" => self.link(first_word(value), Link::Same),
            "xref" | "xref_analog" => self.read_cross_reference(value, header),
            "property_value" | "relationship" => {
                if let Some((property, other)) = value.split_once(' ')
                    && property.ends_with("exactMatch")
                {
                    self.link(first_word(other).trim_matches('"'), Link::Same);
                }
            }
            "synonym" | "exact_synonym" | "narrow_synonym" | "broad_synonym" | "related_synonym" => {
                let (name, rest) = quoted(value)?;
                let mut marks = rest.split('[').next().unwrap_or_default().split_whitespace();
                let is_exact = tag == "exact_synonym" || marks.clone().next() == Some("EXACT");
                if !marks.any(|mark| NOT_NAMES.contains(&mark)) {
                    self.synonyms.push((name, if is_exact { NameKind::Exact } else { NameKind::Loose }));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn read_cross_reference(&mut self, value: &str, header: &Header) {
        // ChEBI once named the database that a registry number came from, and the registry in a remark.
        if let Some((reference, _)) = value.split_once(" \"CAS Registry Number\"") {
            let number = reference.rsplit(':').next().and_then(cas_number);
            return self.links.extend(number.map(|number| (number, Link::Loose)));
        }
        let other = first_word(value);
        // MONDO's way: {source="MONDO:equivalentTo"}.
        let is_declared = value.contains(":equivalentTo\"")
            || header.equivalent.iter().any(|prefix| other.starts_with(prefix));
        self.link(other, if is_declared { Link::Same } else { Link::Loose });
    }

    fn link(&mut self, other: &str, link: Link) {
        // Uberon gives places in MeSH's tree under the prefix of MeSH's ids.
        let is_id = |other: &String| other.strip_prefix(MESH).is_none_or(is_mesh);
        self.links.extend(curie(other).filter(is_id).map(|other| (other, link)));
    }

    fn write(
        self,
        path: &Path,
        header: &mut Header,
        hierarchy: &mut HierarchyWriter<'_>,
        out: &mut FactWriter<'_>,
    ) -> Result<()> {
        let id = &self.id;
        if id.is_empty() {
            return Err(Error::at_line(path, self.line, "the term has no id"));
        } else if self.is_obsolete {
            return Ok(());
        }
        if header.ontology.is_empty() {
            header.ontology = id.split(':').next().unwrap_or(id).to_ascii_lowercase();
        }
        out.name(id, &self.name, NameKind::Preferred)?;
        out.add(id, List::Definitions, &self.definition)?;
        self.synonyms.iter().try_for_each(|(name, kind)| out.name(id, name, *kind))?;
        self.links.iter().try_for_each(|(other, link)| out.link(id, other, *link))?;
        self.parents.iter().try_for_each(|parent| out.parent(id, parent))?;
        hierarchy.push(Class {
            id,
            name: &self.name,
            namespace: if self.namespace.is_empty() { &header.namespace } else { &self.namespace },
            parent: self.parents.first().map_or("", String::as_str),
        })
    }
}

fn first_word(value: &str) -> &str {
    value.split_whitespace().next().unwrap_or_default()
}

/// The text up to the first character that `ends` it, with escapes undone, and the rest from that character on.
fn unescape_until(value: &str, ends: impl Fn(&str) -> bool) -> (String, &str) {
    let mut text = String::with_capacity(value.len());
    let mut characters = value.chars();
    while !ends(characters.as_str()) {
        match characters.next() {
            None => break,
            Some('\\') => {
                text.extend(characters.next().map(|next| if "nWt".contains(next) { ' ' } else { next }))
            }
            Some(character) => text.push(character),
        }
    }
    (text, characters.as_str())
}

/// A value without its comment and its qualifiers. Chemical names hold braces too, but no `="`.
fn unquoted(value: &str) -> String {
    let starts_qualifiers = |rest: &str| {
        let name = rest.strip_prefix(" {").and_then(|inside| inside.split_once(['=', '{', '}']));
        name.is_some_and(|(_, after)| after.starts_with('"'))
    };
    unescape_until(value, |rest| rest.starts_with(" ! ") || starts_qualifiers(rest)).0
}

/// The text within the quotation marks that a value starts with, and what follows them.
fn quoted(value: &str) -> Result<(String, &str), &'static str> {
    let inside = value.strip_prefix('"').ok_or("expected text in quotation marks")?;
    let (text, rest) = unescape_until(inside, |rest| rest.starts_with('"'));
    Ok((text, rest.strip_prefix('"').ok_or("a quotation mark is never closed")?))
}
