//! The `blend` method, which weighs everything that is known about a span's candidates.
//!
//! `train` adds its section to a model, [`Blend`] opens that section, and each thread's [`Scorer`] gives a
//! span's candidates their log-odds. [`Signal`] lists the evidence and its weights.

mod description;
mod explain;
mod mentions;
mod names;
mod profile;
mod scorer;
mod signal;
mod surroundings;
mod train;

use crate::profile::{ProfileIndex, Profiles};
use sensemill_core::{Error, Normaliser, Result, TypeCodes};
use sensemill_model::Model;

pub use explain::Reason;
pub use scorer::Scorer;
pub use signal::{Evidence, Signal, Weights};
pub use train::train;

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

impl Blend {
    /// Opens what `train` added to a model.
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
