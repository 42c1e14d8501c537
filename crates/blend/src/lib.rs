//! The `blend` method, which weighs everything that is known about a span's candidates.
//!
//! [`train`] adds its section to a model, [`Blend`] opens that section, and each thread's [`Scorer`] gives a
//! span's candidates their log-odds. [`Signal`] lists the evidence and its weights.

mod calibrate;
mod description;
mod explain;
mod fit;
mod mentions;
mod names;
mod scorer;
mod signal;
mod surroundings;

use sensemill_core::{Error, Normaliser, Result, TypeCodes};
use sensemill_disk::Workspace;
use sensemill_merge::Corpus;
use sensemill_model::{Model, ModelWriter};
use sensemill_profile::{ProfileIndex, Profiles, Training};
use sensemill_vocabulary::Vocabulary;

pub use explain::Reason;
pub use scorer::Scorer;
pub use signal::{Evidence, Signal, Weights};

/// The name of the model's section. Another layout, or another list of signals, needs another name.
const SECTION: &str = "blend-1";

/// A model holds its own weights, so that a later release gives the same answers with it.
#[derive(Clone, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
struct Section {
    profiles: ProfileIndex,
    word_weights: Weights,
    short_form_weights: Weights,
}

/// The method's part of an open model, for any number of threads to share.
#[derive(Debug)]
pub struct Blend {
    profiles: Profiles,
    word_weights: Weights,
    short_form_weights: Weights,
    normaliser: Normaliser,
    type_codes: TypeCodes,
}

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
    let profiles = sensemill_profile::train(training, |citation| held_out.holds(citation), writer.blocks())?;
    let draft =
        Section { profiles, word_weights: Weights::FOR_WORDS, short_form_weights: Weights::FOR_SHORT_FORMS };
    let cases = held_out.cases(|| Blend::new(&writer.preview()?, draft.clone()))?;
    writer.add_section(SECTION, &Section { short_form_weights: fit::fit(&cases), ..draft })
}

impl Blend {
    /// Opens what [`train`] added to a model.
    pub fn open(model: &Model) -> Result<Self> {
        let lack = "it holds no concept profiles: use --method types, or build it again with --method blend";
        Self::new(model, model.section(SECTION)?.ok_or_else(|| Error::input(model.file().path(), lack))?)
    }

    fn new(model: &Model, section: Section) -> Result<Self> {
        Ok(Self {
            profiles: Profiles::open(model.file(), section.profiles)?,
            word_weights: section.word_weights,
            short_form_weights: section.short_form_weights,
            normaliser: model.normaliser().clone(),
            type_codes: model.type_codes().clone(),
        })
    }
}
