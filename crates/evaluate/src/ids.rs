//! Whether a test set's id and a vocabulary's name one concept.

use sensemill_core::Result;
use sensemill_vocabulary::Vocabulary;

/// Whether `annotated` is this concept's id or one of its other ids. Either may lack its CURIE prefix.
pub(crate) fn names_concept(annotated: &str, cui: &str, vocabulary: Option<&Vocabulary>) -> Result<bool> {
    if is_same(annotated, cui) {
        return Ok(true);
    }
    let concept = vocabulary.map(|vocabulary| vocabulary.concept(cui)).transpose()?.flatten();
    Ok(concept
        .is_some_and(|concept| concept.other_ids().chain([concept.cui]).any(|id| is_same(annotated, id))))
}

fn is_same(one: &str, other: &str) -> bool {
    match (split(one), split(other)) {
        ((Some(a), one), (Some(b), other)) => one == other && a.eq_ignore_ascii_case(b),
        ((_, one), (_, other)) => one == other,
    }
}

/// The prefix and the rest. GNormPlus writes a gene's species after its id, as in `22059(Tax:10090)`.
fn split(id: &str) -> (Option<&str>, &str) {
    let id = match id.split_once('(') {
        Some((gene, species)) if species.to_ascii_lowercase().starts_with("tax") => gene,
        _ => id,
    };
    id.split_once(':').map_or((None, id), |(prefix, rest)| (Some(prefix), rest))
}

#[cfg(test)]
mod tests {
    use super::is_same;

    #[test]
    fn a_prefix_may_be_missing_but_not_different() {
        assert!(is_same("D003139", "MESH:D003139"));
        assert!(is_same("MeSH:D003139", "MESH:D003139"));
        assert!(is_same("22059(Tax:10090)", "NCBIGene:22059"));
        assert!(!is_same("NCBITaxon:10090", "NCBIGene:10090"));
        assert!(!is_same("D003139", "MESH:D00313"));
    }
}
