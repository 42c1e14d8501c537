//! Runs methods on a test set, beside the baselines.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rayon::prelude::*;
use sensemill_core::{Document, Result};
use sensemill_disambiguate::{Disambiguator, Method, Model, Options};
use serde::Serialize;

use crate::baselines;
use crate::documents::Documents;
use crate::gold::{GoldFormat, GoldSet, Instance, LeftOut};
use crate::measures::{Calibration, NoneMeasures, Outcome, Resampler};
use crate::scores::{Comparison, Role, Scores};

/// A method under test.
pub struct Entrant {
    /// What the results call it.
    pub name: String,
    /// Why it is there.
    pub role: Role,
    /// The method itself.
    pub disambiguator: Disambiguator,
}

/// A method that has nothing to go on in this test set.
#[derive(Clone, Debug, Serialize)]
pub struct NotApplicable {
    /// Its name.
    pub method: String,
    /// What the set lacks.
    pub reason: &'static str,
}

/// Where the test features came from, counted in instances.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct FeatureSources {
    /// MetaMap's output for the test documents.
    pub metamap: usize,
    /// sensemill's own mapper.
    pub mapper: usize,
}

/// How much of the test set a model was trained on.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Overlap {
    /// The distinct PMIDs of the test set.
    pub pmids: usize,
    /// How many of those were in the training data.
    pub in_training: usize,
}

/// The results of every method on one test set.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The test set.
    pub gold: PathBuf,
    /// Its layout.
    pub format: GoldFormat,
    /// How many texts hold an instance.
    pub documents: usize,
    /// Where the test features came from.
    pub features: FeatureSources,
    /// `None` with no model.
    pub training_overlap: Option<Overlap>,
    /// What the test set holds besides its instances.
    pub left_out: Vec<LeftOut>,
    /// The candidates that neither the set nor the vocabulary describes.
    pub unknown_concepts: Vec<String>,
    /// How many instances have such a candidate.
    pub instances_with_unknown_concepts: usize,
    /// See [`GoldSet::matched_by_type`].
    pub matched_by_type: usize,
    /// The candidates whose names stood in for a definition. Empty unless `coverage` was run.
    pub concepts_without_definition: BTreeSet<String>,
    /// The entrants that have no results.
    pub not_applicable: Vec<NotApplicable>,
    /// The others in their order, and then the first-sense and majority baselines.
    pub methods: Vec<Scores>,
    /// Each method against each later one and each baseline.
    pub comparisons: Vec<Comparison>,
}

impl Evaluation {
    /// What the results call the baseline that takes each mention's first candidate.
    pub const FIRST_SENSE: &str = "first sense";
    /// What they call the test set's own majority sense.
    pub const MAJORITY: &str = "majority (oracle)";

    /// Uses the current thread pool. Each text is mapped once, whatever the number of entrants.
    pub fn run(documents: Documents, entrants: &[Entrant], resampler: Resampler) -> Result<Self> {
        let gold = documents.gold;
        let (outcomes, metamap) = decide(documents, entrants)?;
        let mut applied = Vec::new();
        let mut not_applicable = Vec::new();
        for (entrant, outcomes) in entrants.iter().zip(outcomes) {
            match lack(entrant.disambiguator.method(), gold, &outcomes) {
                Some(reason) => not_applicable.push(NotApplicable { method: entrant.name.clone(), reason }),
                None => applied.push((entrant, outcomes)),
            }
        }
        let plain = [
            (Self::FIRST_SENSE, Role::Baseline, baselines::first_sense(gold)),
            (Self::MAJORITY, Role::Oracle, baselines::majority(gold)),
        ];
        let plain = plain
            .into_par_iter()
            .map(|(name, role, outcomes)| Scores::new(name, role, outcomes, gold, resampler));
        let scored =
            applied.into_par_iter().map(|(entrant, outcomes)| entrant.score(outcomes, gold, resampler));
        let methods: Vec<_> = scored.chain(plain).collect();

        let asked_for = methods.iter().enumerate().filter(|(_, scores)| scores.role == Role::Method);
        let pairs: Vec<_> =
            asked_for.flat_map(|(at, one)| methods[at + 1..].iter().map(move |other| (one, other))).collect();
        let comparisons =
            pairs.into_par_iter().map(|(one, other)| Comparison::new(one, other, gold, resampler));
        let model = entrants.iter().find_map(|entrant| entrant.disambiguator.options().model.as_deref());
        let has_unknown = |instance: &&Instance| {
            instance.mention.candidates.iter().any(|candidate| gold.unknown_concepts.contains(&candidate.cui))
        };
        Ok(Self {
            gold: gold.path.clone(),
            format: gold.format,
            documents: gold.texts.len(),
            features: FeatureSources { metamap, mapper: gold.instances.len() - metamap },
            training_overlap: model.map(|model| Overlap::new(model, gold)).transpose()?,
            left_out: gold.left_out.clone(),
            unknown_concepts: gold.unknown_concepts.iter().cloned().collect(),
            instances_with_unknown_concepts: gold.instances.iter().filter(has_unknown).count(),
            matched_by_type: gold.matched_by_type,
            concepts_without_definition: without_definition(gold, entrants)?,
            not_applicable,
            comparisons: comparisons.collect(),
            methods,
        })
    }

    /// The results of the method with this name, if it applied.
    pub fn scores(&self, method: &str) -> Option<&Scores> {
        self.methods.iter().find(|scores| scores.method == method)
    }
}

/// Each entrant's outcomes with no threshold, and how many instances MetaMap's output held.
fn decide(mut documents: Documents, entrants: &[Entrant]) -> Result<(Vec<Vec<Outcome>>, usize)> {
    let reads_spans =
        |entrant: &Entrant| matches!(entrant.disambiguator.method(), Method::Types | Method::Blend);
    documents.vocabulary = documents.vocabulary.filter(|_| entrants.iter().any(reads_spans));
    // Published figures are those of a forced choice, so only a set that has the label scores "none of these".
    let scores_none = documents.gold.has_none_labels();
    let visited = documents.visit(&Vec::from_iter(0..documents.gold.instances.len()), || {
        let mut sessions: Vec<_> = entrants.iter().map(|entrant| entrant.disambiguator.session()).collect();
        move |document: &Document, spans: &[usize]| {
            let mut by_span = vec![Vec::new(); spans.len()];
            for session in &mut sessions {
                for (outcomes, decision) in by_span.iter_mut().zip(session.decide(document, spans)?) {
                    let decision = if scores_none { decision } else { decision.forced() };
                    outcomes.push(Outcome {
                        best: decision.winners().collect(),
                        is_none: decision.is_none_of_these(),
                        confidence: decision.confidence(),
                    });
                }
            }
            Ok(by_span)
        }
    })?;
    let mut outcomes = vec![vec![Outcome::default(); documents.gold.instances.len()]; entrants.len()];
    let from_metamap = visited.iter().filter(|visited| visited.is_from_metamap).count();
    for visited in visited {
        outcomes.iter_mut().zip(visited.value).for_each(|(all, one)| all[visited.instance] = one);
    }
    Ok((outcomes, from_metamap))
}

/// A method does not apply where it never prefers a sense, and the set lacks what it would need to.
fn lack(method: Method, gold: &GoldSet, outcomes: &[Outcome]) -> Option<&'static str> {
    let is_blind = gold
        .instances
        .iter()
        .zip(outcomes)
        .all(|(instance, outcome)| outcome.best.len() == instance.mention.candidates.len());
    let candidates = || gold.instances.iter().flat_map(|instance| &instance.mention.candidates);
    let has_types = candidates().any(|candidate| !candidate.types.is_empty());
    let has_words = gold.definitions.is_some() || candidates().any(|candidate| !candidate.name.is_empty());
    let reason = match method {
        Method::Baseline | Method::Types if !has_types => {
            "no candidate has a semantic type, in the test set or in --vocabulary"
        }
        Method::Coverage if !has_words => {
            "no candidate has a definition or a name, in the test set or in --vocabulary"
        }
        Method::Blend if !has_types && !has_words => "neither the model nor --vocabulary knows any candidate",
        _ => return None,
    };
    is_blind.then_some(reason)
}

fn without_definition(gold: &GoldSet, entrants: &[Entrant]) -> Result<BTreeSet<String>> {
    let mut methods = entrants.iter().map(|entrant| &entrant.disambiguator);
    let Some(coverage) = methods.find(|method| method.method() == Method::Coverage) else {
        return Ok(BTreeSet::new());
    };
    let cuis: BTreeSet<_> = gold
        .instances
        .iter()
        .flat_map(|instance| &instance.mention.candidates)
        .map(|sense| &sense.cui)
        .collect();
    let mut lacking = BTreeSet::new();
    for cui in cuis {
        let concept =
            coverage.options().vocabulary.as_ref().map(|vocabulary| vocabulary.concept(cui)).transpose()?;
        if concept.flatten().is_none_or(|concept| concept.definitions().next().is_none()) {
            lacking.insert(cui.clone());
        }
    }
    Ok(lacking)
}

impl Entrant {
    /// Sets a method up, or says what it lacks.
    pub fn new(name: impl Into<String>, role: Role, options: Options) -> Result<Self> {
        Ok(Self { name: name.into(), role, disambiguator: Disambiguator::new(options)? })
    }

    fn score(&self, mut outcomes: Vec<Outcome>, gold: &GoldSet, resampler: Resampler) -> Scores {
        let answers = outcomes.iter().zip(&gold.instances);
        let answers = answers.map(|(outcome, instance)| (outcome.confidence, outcome.credit(instance.sense)));
        let calibration = Calibration::new(answers.collect(), outcomes.len());
        let threshold = self.disambiguator.options().min_confidence;
        for outcome in outcomes.iter_mut().filter(|outcome| outcome.confidence < threshold) {
            outcome.best.clear();
            outcome.is_none = false;
        }
        let judged = || outcomes.iter().zip(gold.instances.iter().map(|instance| instance.sense));
        let none = NoneMeasures::new(judged());
        let confidently_wrong = judged()
            .filter(|(outcome, sense)| outcome.is_wrong(*sense) && outcome.confidence >= Outcome::CONFIDENT);
        let confidently_wrong = Some(confidently_wrong.count() as f64 / outcomes.len() as f64);
        Scores {
            calibration,
            confidently_wrong,
            none,
            ..Scores::new(&self.name, self.role, outcomes, gold, resampler)
        }
    }
}

impl Overlap {
    fn new(model: &Model, gold: &GoldSet) -> Result<Self> {
        let pmids = gold.pmids();
        let in_training = pmids.iter().map(|&pmid| model.was_trained_on(pmid).map(usize::from));
        Ok(Self { pmids: pmids.len(), in_training: in_training.sum::<Result<_>>()? })
    }
}
