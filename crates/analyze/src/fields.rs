//! Semantic fields: the words of the contexts that covered a sense's definition when it was chosen.

use std::collections::BTreeMap;

use sensemill_core::{Document, Result};
use sensemill_disambiguate::{Cover, Coverage};
use sensemill_evaluate::{Documents, Outcome};
use sensemill_vocabulary::Vocabulary;

use crate::senses::definition_text;

const WORDS_A_FIELD: usize = 10;
/// Instances are taken this many at a time, since each one's words are many times the size of its text.
const BATCH: usize = 4096;

/// The field of one sense, from either its right or its wrong decisions.
#[derive(Clone, Debug, serde::Serialize)]
pub struct SemanticField {
    /// The sense's term.
    pub term: String,
    /// The sense.
    pub cui: String,
    /// Its name, or nothing.
    pub name: String,
    /// Whether choosing it was right.
    pub is_right: bool,
    /// How many such decisions there were.
    pub decisions: usize,
    /// The words that added most to its coverage in them.
    pub words: Vec<String>,
    /// The mean similarity of all pairs of those words.
    pub coherence: Option<f64>,
    /// What they covered.
    pub definition_text: String,
}

impl SemanticField {
    /// From the untied decisions in `outcomes`, which `coverage` made with these definitions.
    pub fn all(
        documents: Documents,
        coverage: &Coverage,
        definitions: Option<&Vocabulary>,
        outcomes: &[Outcome],
    ) -> Result<Vec<Self>> {
        let untied: Vec<_> = (0..outcomes.len()).filter(|&at| outcomes[at].best.len() == 1).collect();
        let mut fields = BTreeMap::<_, (usize, BTreeMap<String, f64>)>::new();
        for batch in untied.chunks(BATCH) {
            let visited = Documents { vocabulary: None, ..documents }.visit(batch, || {
                let mut coverer = coverage.coverer();
                move |document: &Document, spans: &[usize]| {
                    let mut all = Vec::new();
                    coverer.cover(document, spans, true, &mut |_, covers| {
                        all.push(covers.to_vec());
                        Ok(())
                    })?;
                    Ok(all)
                }
            })?;
            for mut visited in visited {
                let instance = &documents.gold.instances[visited.instance];
                let chosen = outcomes[visited.instance].best[0];
                let sense = (instance.sense_key(Some(chosen)), instance.sense_name(Some(chosen)));
                let key = (&instance.term, sense, Some(chosen) != instance.sense);
                let Cover { words, .. } = visited.value.swap_remove(chosen);
                let (decisions, shares) = fields.entry(key).or_default();
                *decisions += 1;
                for (word, share) in words.into_iter().filter_map(|word| Some((word.covered_by?, word.share)))
                {
                    *shares.entry(word.to_lowercase()).or_default() += share;
                }
            }
        }
        let mut coverer = coverage.coverer();
        let fields = fields.into_iter().map(|((term, ((cui, _), name), is_wrong), (decisions, shares))| {
            let mut shares = Vec::from_iter(shares);
            shares.sort_by(|a, b| b.1.total_cmp(&a.1));
            let words: Vec<_> = shares.into_iter().take(WORDS_A_FIELD).map(|(word, _)| word).collect();
            let coherence = coverer.coherence(&words)?;
            let definition_text = definition_text(definitions, cui)?;
            Ok(Self {
                term: term.clone(),
                cui: cui.into(),
                name: name.into(),
                is_right: !is_wrong,
                decisions,
                words,
                coherence,
                definition_text,
            })
        });
        fields.collect()
    }
}
