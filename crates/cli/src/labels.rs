//! Reading labels for `adapt` and `build`, and saying what came of them.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use sensemill_blend::{Adapted, Label};
use sensemill_build::Labels;
use sensemill_core::{Document, Result};
use sensemill_evaluate::{Documents, GoldOptions, GoldSet, Half, LeftOut};
use sensemill_vocabulary::Vocabulary;

use crate::output;

/// The labels that can be used, and the others by reason, which it also lists for the user.
///
/// Where one mention is labelled twice, the later label stands.
pub fn read(
    paths: &[PathBuf],
    vocabulary: Option<&Vocabulary>,
    half: Option<Half>,
) -> Result<(Labels, Vec<LeftOut>)> {
    let options = || GoldOptions { vocabulary, all_terms: true, keep_none: true, half };
    let sets = paths.iter().map(|path| GoldSet::open(path, options())).collect::<Result<Vec<_>>>()?;
    let mut labels = Vec::new();
    let mut left_out = Vec::new();
    let mut seen = HashSet::new();
    for gold in sets.iter().rev() {
        let is_last = |&at: &usize| {
            let instance = &gold.instances[at];
            let text = &gold.texts[instance.text];
            seen.insert((&text.id, &text.text, instance.mention.place.clone()))
        };
        let mut wanted: Vec<_> = (0..gold.instances.len()).rev().filter(is_last).collect();
        wanted.reverse();
        labels.push(documents(gold, vocabulary, &wanted)?);

        let replaced = LeftOut {
            reason: "a later label of the same mention replaces it".into(),
            is_fault: false,
            count: (gold.instances.len() - wanted.len()) as u64,
            places: Vec::new(),
        };
        for unused in gold.left_out.iter().cloned().chain([replaced]).filter(|unused| unused.count > 0) {
            name(gold, &unused);
            left_out.push(unused);
        }
    }
    Ok((labels.into_iter().rev().flatten().collect(), left_out))
}

fn name(gold: &GoldSet, LeftOut { reason, count, places, .. }: &LeftOut) {
    let more = if *count > places.len() as u64 { ", …" } else { "" };
    let places = if places.is_empty() { gold.path.display().to_string() } else { places.join(", ") + more };
    output::message(format_args!("{count} left out of the labels: {reason} ({places})"));
}

/// The documents that `evaluate` would make, with the answers of the `wanted` instances.
fn documents(gold: &GoldSet, vocabulary: Option<&Vocabulary>, wanted: &[usize]) -> Result<Labels> {
    let keep = |document: &Document, spans: &[usize]| {
        let document = Arc::new(document.clone());
        Ok(spans.iter().map(|&span| (document.clone(), span)).collect())
    };
    let mut labelled = Vec::<(Arc<Document>, Vec<Label>)>::new();
    for visited in (Documents { gold, vocabulary, metamap: &[] }).visit(wanted, || keep)? {
        let (document, span) = visited.value;
        let label = Label { span, sense: gold.instances[visited.instance].sense };
        match labelled.last_mut().filter(|(last, _)| Arc::ptr_eq(last, &document)) {
            Some((_, labels)) => labels.push(label),
            None => labelled.push((document, vec![label])),
        }
    }
    Ok(labelled.into_iter().map(|(document, labels)| (Arc::unwrap_or_clone(document), labels)).collect())
}

/// One line for the user.
pub fn summary(adapted: &Adapted) -> String {
    let Adapted { labels, terms, accuracy_before, accuracy_after, .. } = adapted;
    let accuracy = match accuracy_after {
        Some(after) => format!("accuracy {accuracy_before:.3} before and, cross-validated, {after:.3} after"),
        None => format!("accuracy {accuracy_before:.3} before, and too few documents to cross-validate"),
    };
    format!("learnt from {labels} labels of {terms} terms; {accuracy}")
}
