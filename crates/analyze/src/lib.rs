//! The coverage paper's study of its data: which definitions and contexts are easy, and which terms are vague.

mod features;
mod fields;
mod regression;
mod senses;
mod study;
mod tagger;
mod vagueness;

use sensemill_core::Result;
use sensemill_disambiguate::{Coverage, Disambiguator, Method};
use sensemill_evaluate::{Documents, Scores};
use sensemill_similarity::WordNet;

pub use features::Features;
pub use fields::SemanticField;
pub use regression::{Coefficient, Correlation, Fit};
pub use senses::SenseProfile;
pub use study::{Regression, Study};
pub use tagger::Tagger;
pub use vagueness::{TermSenses, Vagueness, Verdict};

/// The study of one method's results on a test set.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Analysis {
    /// Whether words were tagged with WordNet's help.
    pub tagged_with_wordnet: bool,
    /// How the features of definitions go with accuracy.
    pub definitions: Study,
    /// How those of contexts do.
    pub contexts: Study,
    /// The observations behind both.
    pub senses: Vec<SenseProfile>,
    /// Only coverage has these.
    pub semantic_fields: Vec<SemanticField>,
}

impl Analysis {
    /// `scores` are those of `method`. Uses the current thread pool.
    pub fn run(documents: Documents, method: &Disambiguator, scores: &Scores) -> Result<Self> {
        let options = method.options();
        let wordnet = options.coverage.wordnet.as_deref().map(WordNet::open).transpose()?;
        let tagger = Tagger::new(wordnet.as_ref());
        let vocabulary = options.vocabulary.as_ref();
        let outcomes = &scores.outcomes;
        let senses = SenseProfile::all(documents.gold, outcomes, vocabulary, &tagger)?;
        let study = |features: fn(&SenseProfile) -> Option<Features>| {
            Study::new(senses.iter().filter_map(|sense| Some((features(sense)?, sense.accuracy))))
        };
        let semantic_fields = match method.method() {
            Method::Coverage => {
                let coverage = Coverage::new(&options.coverage, options.model.clone(), vocabulary.cloned())?;
                SemanticField::all(documents, &coverage, vocabulary, outcomes)?
            }
            _ => Vec::new(),
        };
        let definitions = study(|sense| sense.definition);
        let contexts = study(|sense| sense.context);
        Ok(Self { tagged_with_wordnet: wordnet.is_some(), definitions, contexts, senses, semantic_fields })
    }
}
