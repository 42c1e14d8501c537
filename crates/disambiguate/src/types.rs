//! Fan and Friedman's method: multinomial naive Bayes over semantic types, and its prior alone as a baseline.

use std::sync::Arc;

use sensemill_core::{Document, Result, SemanticType};
use sensemill_extract::{Feature, Terms};
use sensemill_model::{Counts, Model};

use crate::decision::{Classifier, Decision, Evidence, Scorer, Sink};

/// Scores a sense as the likeliest of its types.
pub(crate) struct TypeClassifier {
    pub(crate) model: Arc<Model>,
    /// What is added to every count. `None` ignores the context, which gives the most frequent type.
    pub(crate) smoothing: Option<f64>,
}

impl Classifier for TypeClassifier {
    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(TypeScorer {
            model: &self.model,
            smoothing: self.smoothing,
            terms: Terms::default(),
            term_counts: Vec::new(),
            type_counts: vec![None; SemanticType::LIMIT],
            window: Vec::new(),
        })
    }
}

struct TypeScorer<'a> {
    model: &'a Model,
    smoothing: Option<f64>,
    terms: Terms,
    /// What the model holds of each term and each type feature, once it has been asked.
    term_counts: Vec<Option<Option<Counts<'a>>>>,
    type_counts: Vec<Option<Option<Counts<'a>>>>,
    /// The features of the current span. Those that the model has never seen are no evidence.
    window: Vec<(Feature, Counts<'a>)>,
}

impl Scorer for TypeScorer<'_> {
    fn decide(&mut self, document: &Document, spans: &[usize], explain: bool, each: Sink<'_>) -> Result<()> {
        if self.smoothing.is_some() {
            self.terms.read(document, self.model.normaliser());
            self.term_counts.clear();
            self.term_counts.resize(self.terms.len(), None);
        }
        let mut best_types = Vec::new();
        for &span in spans {
            if self.smoothing.is_some() {
                self.look_up_window(span)?;
            }
            best_types.clear();
            let scores = document.senses(&document.spans()[span]).map(|sense| {
                let best =
                    sense.types.iter().map(|&of| (self.log_score(of), of)).max_by(|a, b| a.0.total_cmp(&b.0));
                best_types.push(best.map(|(_, semantic_type)| semantic_type));
                best.map_or(f64::NEG_INFINITY, |(score, _)| score)
            });
            let mut decision = Decision::from_log_scores(scores.collect());
            if explain {
                self.explain(&mut decision, &best_types);
            }
            each(decision)?;
        }
        Ok(())
    }
}

impl TypeScorer<'_> {
    fn look_up_window(&mut self, span: usize) -> Result<()> {
        self.window.clear();
        let mut outcome = Ok(());
        self.terms.features(span, self.model.summary().settings.extraction, |feature| {
            let known = match feature {
                Feature::Term(term) => &mut self.term_counts[term],
                Feature::Type(semantic_type) => &mut self.type_counts[semantic_type.index()],
            };
            if known.is_none() {
                match self.model.feature(&self.terms.name(feature)) {
                    Ok(counts) => *known = Some(counts.filter(Counts::is_trained)),
                    Err(error) => outcome = Err(error),
                }
            }
            self.window.extend(known.flatten().map(|counts| (feature, counts)));
        });
        outcome
    }

    /// The logarithm of the type's prior and the window's likelihood, but for a term common to all types.
    fn log_score(&self, semantic_type: SemanticType) -> f64 {
        let likelihood = self.likelihood(semantic_type);
        let mut logarithm = 0.0;
        let mut product = self.model.centres(semantic_type) as f64;
        for (_, counts) in &self.window {
            product *= likelihood(counts);
            // Multiplying is cheaper than taking logarithms, for as long as it cannot underflow.
            if product < 1e-150 {
                logarithm += std::mem::replace(&mut product, 1.0).ln();
            }
        }
        logarithm + product.ln()
    }

    fn likelihood(&self, semantic_type: SemanticType) -> impl Fn(&Counts<'_>) -> f64 {
        let smoothing = self.smoothing.unwrap_or_default();
        let total =
            self.model.feature_total(semantic_type) as f64 + smoothing * self.model.summary().features as f64;
        move |counts| (counts.with(semantic_type) as f64 + smoothing) / total
    }

    /// Splits the log odds of the best sense against the runner-up into the prior's part and each feature's.
    fn explain(&self, decision: &mut Decision, best_types: &[Option<SemanticType>]) {
        let mut ranked: Vec<_> = (0..best_types.len()).collect();
        ranked.sort_by(|&a, &b| decision.probabilities[b].total_cmp(&decision.probabilities[a]));
        let [winner, rival, ..] = ranked[..] else { return };
        let trained = |sense: usize| best_types[sense].filter(|&of| self.model.centres(of) > 0);
        let (Some(won), Some(lost)) = (trained(winner), trained(rival)) else {
            return decision.notes.push("a sense has no semantic type that the model was trained on".into());
        };
        if won == lost {
            return decision.notes.push(format!("the two best senses share the type {}", won.name()));
        }
        let prior = (
            "how common the type is".to_owned(),
            self.model.centres(won) as f64 / self.model.centres(lost) as f64,
        );
        let features = self.window.iter().map(|(feature, counts)| {
            let name = match *feature {
                Feature::Term(term) => self.terms.text(term).to_owned(),
                Feature::Type(of) => format!("a nearby {} ({})", of.name(), of.tui().unwrap_or("own type")),
            };
            (name, self.likelihood(won)(counts) / self.likelihood(lost)(counts))
        });
        let evidence = features.chain([prior]).map(|(feature, odds)| Evidence {
            feature,
            favours: if odds >= 1.0 { winner } else { rival },
            weight: odds.ln().abs(),
        });
        decision.evidence = evidence.collect();
        decision.evidence.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    }
}
