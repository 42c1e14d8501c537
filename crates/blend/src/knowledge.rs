//! All that evidence is gathered from.

use sensemill_core::{Normaliser, Result, SemanticType, TypeCodes};
use sensemill_model::Model;
use sensemill_vocabulary::{Concept, Vocabulary};

use crate::profile::stored::Profiles;

/// What a model has learnt from its corpus.
#[derive(Debug)]
pub struct Learnt {
    pub profiles: Profiles,
    pub normaliser: Normaliser,
    pub type_codes: TypeCodes,
}

impl Learnt {
    pub fn new(model: &Model, profiles: Profiles) -> Self {
        Self { profiles, normaliser: model.normaliser().clone(), type_codes: model.type_codes().clone() }
    }

    /// The codes of those types that the model knows.
    pub fn codes(&self, types: &[SemanticType]) -> Box<[usize]> {
        types.iter().filter_map(|&one| self.type_codes.encode(one)).collect()
    }
}

/// That, and the vocabulary if there is one. It need not be the one that the model was built with.
#[derive(Clone, Copy, Debug)]
pub struct Knowledge<'a> {
    pub learnt: &'a Learnt,
    pub vocabulary: Option<&'a Vocabulary>,
}

impl<'a> Knowledge<'a> {
    pub fn profiles(self) -> &'a Profiles {
        &self.learnt.profiles
    }

    pub fn concept(self, cui: &str) -> Result<Option<Concept<'a>>> {
        self.vocabulary.map_or(Ok(None), |vocabulary| vocabulary.concept(cui))
    }
}
