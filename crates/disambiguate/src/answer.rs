//! A decision as users see it.

use sensemill_core::{Document, Offsets, SemanticType};
use serde::Serialize;

use crate::{Decision, Options};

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
    /// The CUI of the chosen sense. There is none in a tie, or below the minimum confidence.
    pub choice: Option<&'a str>,
    /// The CUIs that share first place, if several do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tie: Vec<&'a str>,
    /// Whether the best sense fell below the minimum confidence.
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
    /// Its probability among the span's candidates.
    pub probability: f64,
}

/// One thing that spoke for a sense.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reason<'a> {
    /// What it is, in words.
    pub feature: String,
    /// The CUI of the sense that it favours.
    pub favours: &'a str,
    /// How strongly, on the method's own scale.
    pub weight: f64,
}

impl<'a> Answer<'a> {
    pub(crate) fn new(
        document: &'a Document,
        span: usize,
        decision: Decision,
        offsets: &mut Offsets<'_>,
        options: &Options,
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
        let (abstained, is_tie) =
            (decision.confidence() < options.min_confidence, decision.winners().count() > 1);
        let winners = || decision.winners().filter(|_| !abstained).map(|sense| candidates[sense].cui);
        let (choice, tie) = if is_tie { (None, winners().collect()) } else { (winners().next(), Vec::new()) };
        let reasons = decision.evidence.into_iter().map(|evidence| Reason {
            feature: evidence.feature,
            favours: candidates[evidence.favours].cui,
            weight: evidence.weight,
        });
        let explanation = options.explain.then(|| reasons.collect());
        let place = document.place(&document.spans()[span]);
        let (text, std::ops::Range { start, end }) = (&document.text()[place.clone()], offsets.of(place));
        let (document, features, notes) = (&document.id, None, decision.notes);
        Self {
            document,
            span,
            start,
            end,
            text,
            candidates,
            choice,
            tie,
            abstained,
            explanation,
            features,
            notes,
        }
    }

    /// Whether the sense with this index was turned down. In an abstention none was.
    pub fn has_lost(&self, sense: usize) -> bool {
        let cui = self.candidates[sense].cui;
        !self.abstained && self.choice != Some(cui) && !self.tie.contains(&cui)
    }
}
