//! The coverage paper's method: choose the sense whose definition the document covers best.
//!
//! ```text
//!                  Σ  maxSim(w, document) · idf(w)
//! coverage  =  ───────────────────────────────────────   over the words w of the definition
//!                            Σ  idf(w)
//! ```

mod cover;
mod idf;
mod lexicon;
mod options;
mod sources;

use std::sync::Arc;

use sensemill_core::{Document, Error, Normaliser, Result};
use sensemill_model::Model;
use sensemill_similarity::{Cosine, InformationContent, Similarity, Taxonomy, Vectors, WordNet};
use sensemill_vocabulary::Vocabulary;

pub use cover::{Cover, CoverSink, CoveredWord, Coverer};
pub use options::{CoverageOptions, SimilarityKind};

use crate::decision::{Classifier, Decision, Evidence, Scorer, Sink};
use cover::Covering;
use idf::Idf;
use sources::Sources;

/// Probabilities are a softmax of this many times the coverage: a lead of 0.03 gives odds of three to one.
const SHARPNESS: f64 = 35.0;

enum Measure {
    Cosine(Box<Cosine>),
    WordNet(Box<Taxonomy>),
}

/// The method, with its similarity measure loaded.
pub struct Coverage {
    sources: Sources,
    measure: Measure,
}

impl Coverage {
    /// Loads what the settings name, or says what it lacks.
    pub fn new(
        settings: &CoverageOptions,
        model: Option<Arc<Model>>,
        vocabulary: Option<Vocabulary>,
    ) -> Result<Self> {
        let kind = settings.kind()?;
        let lacks = |what: &str| Error::refused(format!("the similarity `{kind}` needs {what}"));
        let measure = match kind.on_wordnet() {
            None => {
                let vectors = Vectors::open(settings.vectors.as_ref().ok_or_else(|| lacks("--vectors"))?)?;
                Measure::Cosine(Box::new(Cosine::new(vectors, settings.centre)))
            }
            Some(measure) => {
                let folder = settings.wordnet.as_ref().ok_or_else(|| lacks("--wordnet"))?;
                let wordnet = WordNet::open(folder)?;
                let content = InformationContent::open(&settings.content_file(folder)?, &wordnet)?;
                Measure::WordNet(Box::new(Taxonomy::new(wordnet, content, measure)))
            }
        };
        let plain_normaliser = Normaliser::default();
        let idf = match (&model, &vocabulary) {
            (Some(model), _) if settings.idf => Idf::Corpus(model.clone()),
            (None, Some(vocabulary)) if settings.idf => Idf::of_definitions(vocabulary, &plain_normaliser)?,
            _ => Idf::Uniform,
        };
        Ok(Self { sources: Sources { vocabulary, model, plain_normaliser, idf }, measure })
    }

    /// Starts work on one thread.
    pub fn coverer(&self) -> Box<dyn Coverer + '_> {
        fn start<'a>(similarity: &'a impl Similarity, sources: &'a Sources) -> Box<dyn Coverer + 'a> {
            Box::new(Covering::new(similarity, sources))
        }
        match &self.measure {
            Measure::Cosine(cosine) => start(&**cosine, &self.sources),
            Measure::WordNet(taxonomy) => start(&**taxonomy, &self.sources),
        }
    }
}

impl Classifier for Coverage {
    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(CoverageScorer(self.coverer()))
    }
}

struct CoverageScorer<'a>(Box<dyn Coverer + 'a>);

impl Scorer for CoverageScorer<'_> {
    fn decide(&mut self, document: &Document, spans: &[usize], explain: bool, each: Sink<'_>) -> Result<()> {
        self.0.cover(document, spans, explain, &mut |span, covers| {
            let scores = covers.iter().map(|cover| SHARPNESS * cover.score);
            let mut decision = Decision::from_log_scores(scores.collect());
            let senses = document.senses(&document.spans()[span]);
            for (favours, (cover, sense)) in covers.iter().zip(senses).enumerate() {
                if cover.is_from_names {
                    decision
                        .notes
                        .push(format!("{} has no definition, so its names stand for one", sense.cui));
                }
                let evidence =
                    |word: &CoveredWord| Evidence { feature: word.to_string(), favours, weight: word.share };
                decision.evidence.extend(cover.words.iter().map(evidence));
            }
            decision.evidence.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            each(decision)
        })
    }
}
