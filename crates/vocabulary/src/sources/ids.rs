//! One spelling for the ids that sources write in several.

use crate::concept::MESH;

/// Prefixes as sources write them, and as sensemill does. CUIs have none.
const PREFIXES: [(&str, &str); 16] = [
    ("MESH", MESH),
    ("MSH", MESH),
    ("UMLS", ""),
    ("UMLS_CUI", ""),
    ("NCBIGene", "NCBIGene:"),
    ("GeneID", "NCBIGene:"),
    ("NCI", "NCIT:"),
    ("NCIT", "NCIT:"),
    ("ORDO", "Orphanet:"),
    ("ORPHA", "Orphanet:"),
    ("MIM", "OMIM:"),
    ("OMIM", "OMIM:"),
    ("CAS", "CAS:"),
    ("FLYBASE", "FB:"),
    ("WormBase", "WB:"),
    ("SCTID", "SCTID:"),
];

/// Another source's id as a CURIE. `None` for a web address or free text.
pub(super) fn curie(reference: &str) -> Option<String> {
    let (prefix, local) = reference.trim().split_once(':')?;
    if local.is_empty() || local.starts_with("//") || reference.trim().contains(' ') {
        return None;
    }
    // "HGNC:HGNC:5" and "DO:DOID:2841" name the database, and then the id with its own prefix.
    if local.contains(':') {
        return Some(local.into());
    }
    // "SNOMEDCT_US_2016_03_01" names a release.
    let prefix = if prefix.starts_with("SNOMEDCT") { "SCTID" } else { prefix };
    Some(match PREFIXES.iter().find(|(written, _)| written.eq_ignore_ascii_case(prefix)) {
        Some((_, usual)) => format!("{usual}{local}"),
        None => format!("{prefix}:{local}"),
    })
}

/// Whether a bare id is MeSH's. A CUI has seven digits.
pub(super) fn is_mesh(id: &str) -> bool {
    let digits = id.strip_prefix(['C', 'D']).unwrap_or_default();
    matches!(digits.len(), 6 | 9) && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// A CAS Registry Number, such as 50-78-2, as a CURIE. MeSH mixes them with other codes.
pub(super) fn cas_number(code: &str) -> Option<String> {
    let is_number =
        code.split('-').count() == 3 && code.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    is_number.then(|| format!("CAS:{code}"))
}
