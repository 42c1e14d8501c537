//! Inverse document frequency: how much a word of a definition weighs.

use std::sync::Arc;

use hashbrown::HashMap;
use sensemill_core::{Normaliser, Result, words};
use sensemill_model::Model;
use sensemill_vocabulary::Vocabulary;

pub(super) enum Idf {
    Uniform,
    /// The documents are those that the model was trained on.
    Corpus(Arc<Model>),
    /// Each concept's definitions are one document.
    Definitions {
        documents: u64,
        holding: HashMap<String, Frequency>,
    },
}

#[derive(Default)]
pub(super) struct Frequency {
    documents: u64,
    last_document: u64,
}

impl Idf {
    pub(super) fn of_definitions(vocabulary: &Vocabulary, normaliser: &Normaliser) -> Result<Self> {
        let mut documents = 0;
        let mut holding = HashMap::<_, Frequency>::new();
        let mut lemma = String::new();
        vocabulary.for_each_concept(|concept| {
            documents += u64::from(concept.definitions().next().is_some());
            for definition in concept.definitions() {
                for word in words(definition) {
                    lemma.clear();
                    normaliser.push_lemma(&definition[word], &mut lemma);
                    let frequency = holding.entry_ref(&lemma[..]).or_insert_with(Frequency::default);
                    frequency.documents += u64::from(frequency.last_document != documents);
                    frequency.last_document = documents;
                }
            }
            Ok(())
        })?;
        Ok(Self::Definitions { documents, holding })
    }

    /// Above zero even for a word that is in every document, so that a small collection still ranks senses.
    pub(super) fn of(&self, lemma: &str) -> Result<f64> {
        let (documents, holding) = match self {
            Self::Uniform => return Ok(1.0),
            Self::Corpus(model) => (
                model.summary().totals.citations,
                model.feature(lemma)?.map_or(0, |counts| counts.documents()),
            ),
            Self::Definitions { documents, holding } => {
                (*documents, holding.get(lemma).map_or(0, |word| word.documents))
            }
        };
        Ok(((documents as f64 + 1.0) / (holding.min(documents) as f64 + 0.5)).ln())
    }
}
