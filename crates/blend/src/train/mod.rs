//! Adding the method's section to a model: profiles first, then weights that suit them.

mod calibrate;
mod fit;

use crate::profile::Training;
use sensemill_core::Result;
use sensemill_corpus::Corpus;
use sensemill_disk::Workspace;
use sensemill_model::ModelWriter;
use sensemill_vocabulary::Vocabulary;

use crate::{Blend, SECTION, Section, Weights};

/// Learns from the citations, on the current rayon pool, and adds the result to a model.
pub fn train(
    corpus: &Corpus,
    vocabulary: Option<&Vocabulary>,
    space: &Workspace,
    writer: &mut ModelWriter,
) -> Result<()> {
    let (model, held_out) = (writer.preview()?, calibrate::HeldOut::new(corpus, vocabulary));
    let training = Training {
        corpus,
        normaliser: model.normaliser(),
        type_codes: model.type_codes(),
        min_documents: model.summary().settings.min_documents,
        space,
    };
    let profiles = crate::profile::train(training, |citation| held_out.holds(citation), writer.blocks())?;
    let draft =
        Section { profiles, word_weights: Weights::FOR_WORDS, short_form_weights: Weights::FOR_SHORT_FORMS };
    let cases = held_out.cases(|| Blend::new(&writer.preview()?, draft.clone()))?;
    writer.add_section(SECTION, &Section { short_form_weights: fit::fit(&cases), ..draft })
}
