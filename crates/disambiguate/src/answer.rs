//! A decision as users see it.

use sensemill_core::{Document, Offsets, SemanticType};
use serde::Serialize;

use crate::decision::Decision;
use crate::options::Asking;

/// What became of one span. Serialised, it is a line of `sensemill disambiguate`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Answer<'a> {
    /// The document's id.
    pub document: &'a str,
    /// The span's index in the document.
    #[serde(skip)]
    pub span: usize,
    /// Where the span starts, in Unicode code points.
    pub start: u64,
    /// Where it ends, exclusive.
    pub end: u64,
    /// The text between the two.
    pub text: &'a str,
    /// Its senses, in the input's order.
    pub candidates: Vec<Candidate<'a>>,
    /// The probability that no candidate is right, if the method can tell. With theirs it sums to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub none: Option<f64>,
    /// The CUI of the chosen sense. It is absent in a tie, below the minimum confidence, and where `none` is the
    /// most probable.
    pub choice: Option<&'a str>,
    /// What the vocabulary's other sources call the chosen sense.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_ids: Vec<&'a str>,
    /// The CUIs that share first place, if several do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tie: Vec<&'a str>,
    /// Whether the highest probability fell below the minimum confidence.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub abstained: bool,
    /// The evidence, strongest first, if it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Vec<Reason<'a>>>,
    /// The type model's features around the span, as `sensemill export` names them, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub features: Option<Vec<String>>,
    /// What the user should know of how the answer was reached.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// A sense, with its probability.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate<'a> {
    /// The concept's identifier.
    pub cui: &'a str,
    /// Its preferred name.
    pub name: &'a str,
    /// Its semantic types.
    pub types: &'a [SemanticType],
    /// The probability that the span means it.
    pub probability: f64,
}

/// One thing that spoke for a sense.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reason<'a> {
    /// What it is, in words.
    pub feature: String,
    /// The CUI of the sense that it favours, or [`Answer::NONE`].
    pub favours: &'a str,
    /// How strongly, on the method's own scale.
    pub weight: f64,
}

impl<'a> Answer<'a> {
    /// What stands for "none of these" in place of a CUI.
    pub const NONE: &'static str = "none";

    pub(crate) fn new(
        document: &'a Document,
        span: usize,
        decision: Decision,
        offsets: &mut Offsets<'_>,
        asking: Asking,
    ) -> Self {
        let senses = document.senses(&document.spans()[span]).zip(&decision.probabilities);
        let candidates: Vec<_> = senses
            .map(|(sense, &probability)| Candidate {
                cui: sense.cui,
                name: sense.name,
                types: sense.types,
                probability,
            })
            .collect();
        let abstained = decision.confidence() < asking.min_confidence;
        let mut choice = None;
        let mut tie = Vec::new();
        if !abstained && !decision.is_none_of_these() {
            let mut winners = decision.winners().map(|sense| candidates[sense].cui);
            match decision.winners().count() {
                1 => choice = winners.next(),
                _ => tie.extend(winners),
            }
        }
        let reasons = decision.evidence.into_iter().map(|evidence| Reason {
            feature: evidence.feature,
            favours: candidates.get(evidence.favours).map_or(Self::NONE, |candidate| candidate.cui),
            weight: evidence.weight,
        });
        let explanation = asking.explain.then(|| reasons.collect());
        let place = document.place(&document.spans()[span]);
        let shown = offsets.of(place.clone());
        Self {
            document: &document.id,
            span,
            start: shown.start,
            end: shown.end,
            text: &document.text()[place],
            candidates,
            none: decision.none,
            choice,
            other_ids: Vec::new(),
            tie,
            abstained,
            explanation,
            features: None,
            notes: decision.notes,
        }
    }

    /// The candidate that was chosen.
    pub fn chosen(&self) -> Option<&Candidate<'a>> {
        let cui = self.choice?;
        let same = self.candidates.iter().filter(|candidate| candidate.cui == cui);
        same.max_by(|a, b| a.probability.total_cmp(&b.probability))
    }

    /// The highest probability, be it a candidate's or `none`.
    pub fn confidence(&self) -> f64 {
        self.candidates.iter().map(|candidate| candidate.probability).chain(self.none).fold(0.0, f64::max)
    }

    /// Whether "none of these" is the answer.
    pub fn is_none_of_these(&self) -> bool {
        self.none.is_some() && !self.abstained && self.choice.is_none() && self.tie.is_empty()
    }

    /// Whether another sense was preferred to the one with this index.
    pub fn has_lost(&self, sense: usize) -> bool {
        let cui = self.candidates[sense].cui;
        match self.choice {
            Some(choice) => choice != cui,
            None => !self.tie.is_empty() && !self.tie.contains(&cui),
        }
    }
}
