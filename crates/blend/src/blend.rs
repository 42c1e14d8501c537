//! The method's part of a model.

use sensemill_core::{Error, Result};
use sensemill_model::Model;

use crate::caps::Caps;
use crate::knowledge::Learnt;
use crate::lessons::layer::Layer;
use crate::profile::released::ReleasedSection;
use crate::profile::stored::{ProfileIndex, Profiles};
use crate::weights::Weights;

#[derive(Clone, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Section {
    pub profiles: ProfileIndex,
    pub caps: Caps,
    /// See [`Weights::from_named`].
    pub weights: Vec<(String, f32)>,
}

impl Section {
    pub const NAME: &str = "blend-2";
}

/// The method's part of an open model, for any number of threads to share.
#[derive(Debug)]
pub struct Blend {
    pub(crate) learnt: Learnt,
    pub(crate) weights: Weights,
    pub(crate) layers: Vec<Layer>,
}

impl Blend {
    /// Opens what [`train`](crate::train()) and [`adapt`](crate::adapt()) added to a model.
    pub fn open(model: &Model) -> Result<Self> {
        if let Some(Section { profiles, weights, .. }) = model.section(Section::NAME)? {
            return Self::new(model, Profiles::open(model.file(), profiles)?, Weights::from_named(&weights));
        }
        let lack = "it holds no concept profiles: use --method types, or build it again with --method blend";
        let section =
            model.section(ReleasedSection::NAME)?.ok_or_else(|| Error::input(model.file().path(), lack))?;
        Self::new(model, Profiles::open_released(model.file(), section)?, Weights::defaults().clone())
    }

    pub(crate) fn new(model: &Model, profiles: Profiles, weights: Weights) -> Result<Self> {
        Ok(Self { learnt: Learnt::new(model, profiles), weights, layers: Layer::open_all(model)? })
    }

    /// Its weights, by name.
    pub fn weights(&self) -> Vec<(String, f32)> {
        self.weights.to_named()
    }
}
