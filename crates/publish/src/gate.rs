//! Refusing a model that is much worse than the one that readers have now.

use std::collections::BTreeMap;
use std::sync::Arc;

use sensemill_core::{Error, Result};
use sensemill_disambiguate::{Model, Options, Vocabulary};
use sensemill_evaluate::{Documents, Entrant, Evaluation, GoldOptions, GoldSet, Resampler, Role};

use crate::{GateOptions, Store, Version};

const DEFAULT_MAX_ACCURACY_DROP: f64 = 0.01;
const DEFAULT_MAX_CITATION_DROP: f64 = 0.1;
/// A fall of exactly the limit passes, however it was rounded.
const ROUNDING: f64 = 1e-9;

/// A new model's figures, ready to set against any version.
pub(crate) struct Gate<'a> {
    options: &'a GateOptions,
    vocabulary: Option<&'a Vocabulary>,
    citations: u64,
    accuracies: Vec<(GoldSet, f64)>,
}

impl<'a> Gate<'a> {
    pub(crate) fn new(
        model: &Arc<Model>,
        options: &'a GateOptions,
        vocabulary: Option<&'a Vocabulary>,
    ) -> Result<Self> {
        if options.gold.is_empty() && options.max_accuracy_drop.is_some() {
            return Err(Error::refused("the gate has a `max-accuracy-drop`, but no `gold` to measure it on"));
        }
        let measure = |path: &std::path::PathBuf| {
            let gold = GoldSet::open(path, GoldOptions { vocabulary, ..GoldOptions::default() })?;
            accuracy(model, &gold, vocabulary).map(|accuracy| (gold, accuracy))
        };
        let accuracies = options.gold.iter().map(measure).collect::<Result<_>>()?;
        Ok(Self { options, vocabulary, citations: model.summary().totals.citations, accuracies })
    }

    /// The new model's accuracy by each gold set's file name, and its number too if that name is taken.
    pub(crate) fn scores(&self) -> BTreeMap<String, f64> {
        let mut scores = BTreeMap::new();
        for (number, (gold, accuracy)) in (1..).zip(&self.accuracies) {
            let name = gold.path.file_name().unwrap_or_default().display().to_string();
            scores.insert(
                if scores.contains_key(&name) { format!("{name} ({number})") } else { name },
                *accuracy,
            );
        }
        scores
    }

    /// Scores `current` afresh. Its recorded scores may come from another gold set, vocabulary or release.
    pub(crate) fn check(&self, current: &Version, store: &Store) -> Result<()> {
        let refuse = |cause: String| Err(Error::refused(format_args!("the gate refuses the model: {cause}")));
        let Version { number, citations: before, .. } = *current;
        let drop = 1.0 - self.citations as f64 / before as f64;
        let limit = self.options.max_citation_drop.unwrap_or(DEFAULT_MAX_CITATION_DROP);
        if drop > limit + ROUNDING {
            let now = self.citations;
            return refuse(format!(
                "it has {now} citations and version {number} has {before}, a fall of {drop:.4} where \
                 max-citation-drop allows {limit}"
            ));
        }
        if self.accuracies.is_empty() {
            return Ok(());
        }
        let model = store.open_model(current)?.into();
        let limit = self.options.max_accuracy_drop.unwrap_or(DEFAULT_MAX_ACCURACY_DROP);
        for (gold, now) in &self.accuracies {
            let before = accuracy(&model, gold, self.vocabulary)?;
            if before - now > limit + ROUNDING {
                return refuse(format!(
                    "its accuracy on {} is {now:.4} and version {number}'s is {before:.4}, a fall of more than \
                     the {limit} that max-accuracy-drop allows",
                    gold.path.display()
                ));
            }
        }
        Ok(())
    }
}

/// What `sensemill evaluate` reports for the method that the model was built for.
fn accuracy(model: &Arc<Model>, gold: &GoldSet, vocabulary: Option<&Vocabulary>) -> Result<f64> {
    let definitions = gold.definitions.as_ref().or(vocabulary).cloned();
    let options = Options { model: Some(model.clone()), vocabulary: definitions, ..Options::default() };
    let entrant = Entrant::new("model", Role::Baseline, options)?;
    let evaluation = Evaluation::run(Documents { gold, vocabulary, metamap: &[] }, &[entrant], Resampler(0))?;
    evaluation.scores("model").map(|scores| scores.measures.accuracy).ok_or_else(|| {
        let reason = evaluation.not_applicable.first().map_or("", |method| method.reason);
        Error::input(&gold.path, format_args!("the gate cannot score a model on it: {reason}"))
    })
}
