//! A citation's MeSH headings and substances.

use std::sync::LazyLock;

use memchr::memmem::{self, Finder};
use sensemill_core::{Document, Result};
use sensemill_disk::bytes::text;
use sensemill_vocabulary::Vocabulary;

static TAGS: LazyLock<[Finder<'_>; 3]> =
    LazyLock::new(|| ["<DescriptorName", "<NameOfSubstance", "<SupplMeshName"].map(Finder::new));

/// Adds those in a record of PubMed XML. They are found by their tags, which is far quicker than parsing.
pub(super) fn push_from_xml(
    record: &[u8],
    vocabulary: Option<&Vocabulary>,
    document: &mut Document,
) -> Result<()> {
    let mut id = String::new();
    for start in TAGS.iter().flat_map(|tag| tag.find_iter(record)) {
        let mut parts = record[start + 1..].split(|&byte| byte == b'<' || byte == b'>');
        let tag = parts.next().unwrap_or_default();
        match unique_identifier(tag) {
            Some(identifier) => {
                id.clear();
                id.extend(["MESH:", &text(identifier)]);
                push(&id, document);
            }
            // Files from before 2015 give only the name.
            None => {
                let name = text(parts.next().unwrap_or_default());
                push_by_name(&quick_xml::escape::unescape(&name).unwrap_or_default(), vocabulary, document)?;
            }
        }
    }
    Ok(())
}

fn unique_identifier(tag: &[u8]) -> Option<&[u8]> {
    let value = tag.get(memmem::find(tag, b"UI=")? + 4..)?;
    let length = value.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    (length > 0).then_some(&value[..length])
}

/// Adds the heading of this name, if the vocabulary has one concept that it can be.
pub(super) fn push_by_name(
    name: &str,
    vocabulary: Option<&Vocabulary>,
    document: &mut Document,
) -> Result<()> {
    let Some(vocabulary) = vocabulary else { return Ok(()) };
    let name = name.trim();
    let mut concepts = Vec::new();
    for reading in vocabulary.readings(name)? {
        concepts.extend(vocabulary.concept(reading.cui)?);
    }
    if concepts.iter().any(|concept| concept.mesh_ids().next().is_some()) {
        concepts.retain(|concept| concept.mesh_ids().next().is_some());
    }
    if concepts.len() > 1 {
        concepts.retain(|concept| concept.name.eq_ignore_ascii_case(name));
    }
    if let [concept] = &concepts[..] {
        match concept.mesh_ids().next() {
            Some(id) => push(id, document),
            None => push(concept.cui, document),
        }
    }
    Ok(())
}

/// A substance is often a heading too.
fn push(id: &str, document: &mut Document) {
    if document.indexing().len() < Document::MAX_INDEXING && document.indexing().all(|known| known != id) {
        document.push_indexing(id);
    }
}
