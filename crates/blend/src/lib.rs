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
use sensemill_model::{Model, ModelWriter};
use sensemill_profile::{ProfileIndex, Profiles, Training};
use sensemill_vocabulary::Vocabulary;

pub use explain::Reason;
pub use scorer::Scorer;
pub use sensemill_profile::Citations;
pub use signal::{Evidence, Scales, Signal};

/// The name of the model's section. Another layout, or another list of signals, needs another name.
const SECTION: &str = "blend-1";

#[derive(Clone, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
struct Section {
    profiles: ProfileIndex,
    short_form_scales: Scales,
}

/// The method's part of an open model, for any number of threads to share.
#[derive(Debug)]
pub struct Blend {
    profiles: Profiles,
    short_form_scales: Scales,
    normaliser: Normaliser,
    type_codes: TypeCodes,
}

/// Learns from the citations, on the current rayon pool, and adds the result to a model.
pub fn train(
    citations: &dyn Citations,
    vocabulary: Option<&Vocabulary>,
    space: &Workspace,
    writer: &mut ModelWriter,
) -> Result<()> {
    let (model, held_out) = (writer.preview()?, calibrate::HeldOut::new(citations, vocabulary));
    let training = Training {
        citations,
        normaliser: model.normaliser(),
        type_codes: model.type_codes(),
        min_documents: model.summary().settings.min_documents,
        space,
    };
    let profiles = sensemill_profile::train(
        training,
        &|hash, citation| held_out.holds(hash, citation),
        writer.blocks(),
    )?;
    let draft = Section { profiles, short_form_scales: Scales::NONE };
    let short_form_scales = held_out.fit(&Blend::new(&writer.preview()?, draft.clone())?)?;
    writer.add_section(SECTION, &Section { short_form_scales, ..draft })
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
            short_form_scales: section.short_form_scales,
            normaliser: model.normaliser().clone(),
            type_codes: model.type_codes().clone(),
        })
    }
}
