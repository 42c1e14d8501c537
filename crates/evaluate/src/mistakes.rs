//! The errors that a method was surest of, each in its context and with its evidence.

use hashbrown::HashMap;
use sensemill_core::{Document, Result};
use sensemill_disambiguate::{Decision, Disambiguator, Options};
use serde::Serialize;

use crate::documents::{Documents, Visited};
use crate::gold::GoldSet;
use crate::scores::Scores;

const MOST: usize = 30;
const MOST_A_TERM: usize = 3;
const MOST_REASONS: usize = 8;
const CONTEXT_CHARACTERS: usize = 240;

/// One of the two senses in a [`Mistake`].
#[derive(Clone, Debug, Serialize)]
pub struct Side {
    /// Its identifier.
    pub cui: String,
    /// Its name, or nothing.
    pub name: String,
    /// What the method gave it.
    pub probability: f64,
    /// What spoke for it, strongest first, with the weight on the method's own scale.
    pub evidence: Vec<(String, f64)>,
}

/// A wrong decision.
#[derive(Clone, Debug, Serialize)]
pub struct Mistake {
    /// The term.
    pub term: String,
    /// The text's id.
    pub document: String,
    /// The text before the mention, the mention, and the text after it.
    pub context: [String; 3],
    /// What the method chose.
    pub chosen: Side,
    /// What it should have.
    pub right: Side,
    /// The method's remarks.
    pub notes: Vec<String>,
}

impl Mistake {
    /// The surest errors in `scores`, and at most three for a term. `options` are those that gave the scores.
    pub fn worst(documents: Documents, scores: &Scores, options: &Options) -> Result<Vec<Self>> {
        let gold = documents.gold;
        let outcomes = &scores.outcomes;
        let is_wrong = |&at: &usize| outcomes[at].is_wrong(gold.instances[at].sense);
        let mut wrong: Vec<_> = (0..outcomes.len()).filter(is_wrong).collect();
        wrong.sort_by(|&a, &b| outcomes[b].confidence.total_cmp(&outcomes[a].confidence));
        let mut shown = HashMap::<_, usize>::new();
        wrong.retain(|&at| {
            *shown.entry(&gold.instances[at].term).and_modify(|count| *count += 1).or_insert(1) <= MOST_A_TERM
        });
        wrong.truncate(MOST);
        wrong.sort_unstable();

        let disambiguator = Disambiguator::new(Options { explain: true, ..options.clone() })?;
        let visited = documents.visit(&wrong, || {
            let mut session = disambiguator.session();
            move |document: &Document, spans: &[usize]| session.decide(document, spans)
        })?;
        let scores_none = gold.has_none_labels();
        let mistake = |visited: Visited<Decision>| {
            let decision = if scores_none { visited.value } else { visited.value.forced() };
            Self::new(gold, visited.instance, outcomes[visited.instance].chosen().next().flatten(), decision)
        };
        let mut mistakes: Vec<_> = visited.into_iter().map(mistake).collect();
        mistakes.sort_by(|a, b| b.chosen.probability.total_cmp(&a.chosen.probability));
        Ok(mistakes)
    }

    fn new(gold: &GoldSet, instance: usize, chosen: Option<usize>, decision: Decision) -> Self {
        let instance = &gold.instances[instance];
        let text = &gold.texts[instance.text];
        let place = instance.mention.place.clone();
        let before = &text.text[..place.start];
        let after = &text.text[place.end..];
        let before = match before.char_indices().nth_back(CONTEXT_CHARACTERS) {
            Some((at, _)) => format!("…{}", before[at..].trim_start_matches(char::is_alphanumeric)),
            None => before.into(),
        };
        let after = match after.char_indices().nth(CONTEXT_CHARACTERS) {
            Some((at, _)) => format!("{}…", after[..at].trim_end_matches(char::is_alphanumeric)),
            None => after.into(),
        };
        let side = |sense: Option<usize>| {
            let index = sense.unwrap_or(decision.probabilities.len());
            let evidence =
                decision.evidence.iter().filter(|evidence| evidence.favours == index).take(MOST_REASONS);
            Side {
                cui: instance.sense_key(sense).0.into(),
                name: instance.sense_name(sense).into(),
                probability: decision.probabilities.get(index).copied().or(decision.none).unwrap_or(0.0),
                evidence: evidence.map(|evidence| (evidence.feature.clone(), evidence.weight)).collect(),
            }
        };
        Self {
            term: instance.term.clone(),
            document: text.id.clone(),
            context: [before, text.text[place].into(), after],
            chosen: side(chosen),
            right: side(instance.sense),
            notes: decision.notes,
        }
    }
}
