//! The ways in which a citation is turned into questions: with [`real`] rivals, or with [`made_up`] ones.

mod made_up;
mod real;

use sensemill_core::Result;

use super::case::Case;
use super::citation::Citation;

const SHORT_FORMS_A_CITATION: usize = 4;

type Apply = fn(&mut Citation<'_, '_>) -> Result<()>;

/// Real cases are scarce, so all are taken. Of the others, each is made for a share of the citations.
pub fn apply_all(mut citation: Citation<'_, '_>) -> Result<Vec<Case>> {
    for form in citation.document.short_forms().take(SHORT_FORMS_A_CITATION) {
        real::defined_short_form(&mut citation, form)?;
    }
    real::resolved_term(&mut citation)?;
    real::named_species(&mut citation)?;
    let shares: [(f32, Apply); 6] = [
        (0.25, real::as_it_stands),
        (0.35, made_up::far_pseudo_word),
        (0.15, made_up::near_pseudo_word),
        (0.9, made_up::twins),
        (0.5, made_up::cut_name),
        (0.1, made_up::whole_name),
    ];
    for (share, recipe) in shares {
        if citation.chance(share) {
            recipe(&mut citation)?;
        }
    }
    Ok(citation.cases)
}
