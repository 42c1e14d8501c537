//! What a model holds of vocabularies, for whoever must decide whether it may be shared.

use serde::{Deserialize, Serialize};

use crate::{Method, Summary};

/// The card's statement of the vocabulary content in a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LicensedContent {
    /// Where the concepts came from.
    pub origin: String,
    /// The vocabulary's sources, such as UMLS's abbreviations (SAB) or MeSH, if it names any.
    pub sources: Vec<String>,
    /// The kinds of content that the model holds.
    pub holds: Vec<String>,
    /// Those that it does not.
    pub lacks: Vec<String>,
}

impl LicensedContent {
    pub(crate) fn of(model: &Summary) -> Self {
        let origin = match &model.vocabulary {
            Some(vocabulary) if vocabulary.sources.is_empty() => {
                "a table of concepts, and whatever MetaMap output or given candidates the inputs held"
            }
            Some(_) => "these sources, and whatever MetaMap output or given candidates the inputs held",
            None => "the inputs' own mappings, which for MetaMap output come from the UMLS Metathesaurus",
        };
        let kinds = [
            ("semantic type abbreviations", true),
            (
                "concept names that occur in the training text, in normalised form and without their CUIs",
                true,
            ),
            ("CUIs, each with words of the text around its mentions", model.settings.method == Method::Blend),
            ("inflected forms and their lemmas from the SPECIALIST Lexicon", model.lexicon_forms > 0),
            ("definitions", false),
            ("relations", false),
            ("source codes", false),
        ];
        let those =
            |is_held| kinds.iter().filter(|kind| kind.1 == is_held).map(|kind| kind.0.into()).collect();
        let sources = model.vocabulary.iter().flat_map(|vocabulary| &vocabulary.sources).cloned().collect();
        Self { origin: origin.into(), sources, holds: those(true), lacks: those(false) }
    }
}
