//! What a report says in sentences.

use sensemill_analyze::Vagueness;
use sensemill_evaluate::{Evaluation, FeatureSources, NotApplicable, Overlap};

use crate::tested::Tested;

const MOST_REASONS: usize = 10;

/// What was measured.
pub(crate) fn facts(Tested { gold, evaluation, .. }: &Tested) -> Vec<String> {
    let Evaluation { documents, features, left_out, concepts_without_definition: undefined, .. } = evaluation;
    let instances = gold.instances.len();
    let terms = gold.by_term().len();
    let source = match features {
        FeatureSources { metamap: 0, .. } => "the built-in mapper".into(),
        FeatureSources { mapper: 0, .. } => "MetaMap's output".into(),
        FeatureSources { metamap, mapper } => {
            format!("MetaMap's output for {metamap}, and the built-in mapper for {mapper}")
        }
    };
    let mut facts =
        vec![format!("Instances: {instances}. Terms: {terms}. Documents: {documents}. Features: {source}.")];
    facts.extend(left_out.iter().filter(|reason| !reason.is_fault).map(|reason| format!("{reason}.")));
    if !undefined.is_empty() {
        facts.push(format!(
            "Concepts with no definition, which coverage knows by their names: {}.",
            some_of(undefined)
        ));
    }
    facts
}

pub(crate) fn warnings(Tested { evaluation, published, .. }: &Tested) -> Vec<String> {
    let lacking = evaluation.not_applicable.iter();
    let mut warnings: Vec<_> = lacking
        .map(|NotApplicable { method, reason }| {
            format!("`{method}` does not apply to this test set: {reason}")
        })
        .collect();
    let mut faults = evaluation.left_out.iter().filter(|reason| reason.is_fault);
    warnings.extend(faults.by_ref().take(MOST_REASONS).map(ToString::to_string));
    if let more @ 1.. = faults.map(|reason| reason.count).sum::<u64>() {
        warnings.push(format!("{more} more left out: `left_out` in the JSON lists every reason"));
    }
    if !evaluation.unknown_concepts.is_empty() {
        let instances = evaluation.instances_with_unknown_concepts;
        let concepts = some_of(&evaluation.unknown_concepts);
        warnings.push(format!("candidates that neither the test set nor --vocabulary describes: {concepts}, in {instances} instances, which are still scored"));
    }
    if let matched @ 1.. = evaluation.matched_by_type {
        warnings.push(format!(
            "in {matched} instances --vocabulary lacks the annotated concept, so the one candidate of its type \
             was taken as right"
        ));
    }
    if let Some(Overlap { pmids, in_training: in_training @ 1.. }) = evaluation.training_overlap {
        warnings.push(format!(
            "{in_training} of the {pmids} test documents were in the training data, which may flatter the figures: \
             write their PMIDs with --write-pmids FILE, and build with --exclude FILE"
        ));
    }
    let unmatched = published.iter().map(|published| &published.unmatched).filter(|terms| !terms.is_empty());
    warnings.extend(
        unmatched.map(|terms| format!("published terms that the test set lacks: {}", some_of(terms))),
    );
    warnings
}

pub(crate) fn vagueness(all: &Vagueness) -> String {
    let Vagueness { vague, sharing_a_type, with_parent_and_child, ambiguous, unknown, .. } = all;
    format!(
        "Vague terms: {vague} ({sharing_a_type} with senses that share a type, {with_parent_and_child} with a parent \
         and child). Ambiguous: {ambiguous}. Unknown for lack of types: {unknown}."
    )
}

/// A count, and the first three.
fn some_of<'a>(items: impl IntoIterator<Item = &'a String, IntoIter: ExactSizeIterator>) -> String {
    let items = items.into_iter();
    let count = items.len();
    let first: Vec<_> = items.take(3).map(|item| item.escape_debug().to_string()).collect();
    format!("{count} ({}{})", first.join(", "), if count > first.len() { ", …" } else { "" })
}
