//! One spelling for the ids that sources write in several.

/// The start of every MeSH id.
pub const MESH: &str = "MESH:";
/// The start of every id from NCBI Gene.
pub const NCBI_GENE: &str = "NCBIGene:";
/// The start of every id from NCBI Taxonomy.
pub const NCBI_TAXON: &str = "NCBITaxon:";

/// Prefixes as sources write them, and as sensemill does. CUIs have none.
const PREFIXES: [(&str, &str); 16] = [
    ("MESH", MESH),
    ("MSH", MESH),
    ("UMLS", ""),
    ("UMLS_CUI", ""),
    ("NCBIGene", NCBI_GENE),
    ("GeneID", NCBI_GENE),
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
pub(crate) fn curie(reference: &str) -> Option<String> {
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

/// Whether a bare id is all digits, as NCBI's are.
pub fn is_number(id: &str) -> bool {
    !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a bare id is MeSH's. A CUI has seven digits.
pub fn is_mesh(id: &str) -> bool {
    let digits = id.strip_prefix(['C', 'D']).unwrap_or_default();
    matches!(digits.len(), 6 | 9) && is_number(digits)
}

/// A CAS Registry Number, such as 50-78-2, as a CURIE. MeSH mixes them with other codes.
pub(crate) fn cas_number(code: &str) -> Option<String> {
    let is_number =
        code.split('-').count() == 3 && code.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    is_number.then(|| format!("CAS:{code}"))
}
