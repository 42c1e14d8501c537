//! Splitting the log-odds between two outcomes among the kinds of evidence.

use crate::formula::Scores;
use crate::signal::{Evidence, Observation, Signal};

/// Signals that a reader would think of as one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    LongForm,
    Capitals,
    KindOfName,
    Named,
    Kin,
    Unqualified,
    Species,
    Words,
    Neighbours,
    Gloss,
    Subject,
    Types,
    Usage,
    /// What the evidence must come to, for a candidate to beat "none of these".
    Threshold,
    /// The layer of lessons with this number.
    Layer(usize),
}

impl Topic {
    fn of(signal: Signal) -> Self {
        use Signal::*;
        match signal {
            LongForm | Defined => Self::LongForm,
            WrongCase | SymbolCase => Self::Capitals,
            Official | Loose => Self::KindOfName,
            Named => Self::Named,
            Kin => Self::Kin,
            Unqualified => Self::Unqualified,
            Species | SpeciesAgreed => Self::Species,
            Words => Self::Words,
            Neighbours => Self::Neighbours,
            GlossWords => Self::Gloss,
            Topics | GlossTopics | UnseenTopics | Unseen => Self::Subject,
            Types | Adjacent => Self::Types,
            Doubt | Share | Stem | Familiarity | Undefined | DefinedOtherwise => Self::Usage,
            Bias | Cohesion => Self::Threshold,
        }
    }
}

/// One topic's part of the log-odds.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub topic: Topic,
    pub lead: f32,
    /// Whether more of it is the sentence's than the document's.
    pub is_local: bool,
}

/// The shares of one candidate's lead over another.
pub fn of_choice(seen: &Observation, scores: &Scores, one: usize, other: usize) -> Vec<Share> {
    // The document's say is capped, and each of its signals loses the same part.
    let uncapped = seen.document[one].dot(&scores.weights) - seen.document[other].dot(&scores.weights);
    let capped =
        (scores.by_document[one] + scores.prior[one]) - (scores.by_document[other] + scores.prior[other]);
    let kept = scores.document_weight * if uncapped.abs() < 1e-3 { 1.0 } else { capped / uncapped };
    let parts = Signal::OF_CHOICE.iter().map(|&signal| {
        let lead = |evidence: &[Evidence]| {
            scores.weights[signal] * (evidence[one][signal] - evidence[other][signal])
        };
        if Signal::OF_CONTEXT.contains(&signal) {
            (Topic::of(signal), scores.sentence_weight * lead(&seen.sentence), kept * lead(&seen.document))
        } else {
            (Topic::of(signal), 0.0, (1.0 - scores.document_weight + kept) * lead(&seen.document))
        }
    });
    by_topic(parts)
}

/// The shares of a candidate's lead over "none of these".
pub fn of_fit(scores: &Scores, candidate: usize) -> Vec<Share> {
    let parts = Signal::OF_FIT
        .iter()
        .map(|&signal| (Topic::of(signal), 0.0, scores.expected[signal] * scores.fit_weights[signal]));
    by_topic(parts.chain([(Topic::Threshold, 0.0, scores.choice[candidate])]))
}

/// Adds up parts, each with its sentence's and its document's lead.
fn by_topic(parts: impl Iterator<Item = (Topic, f32, f32)>) -> Vec<Share> {
    let mut sums: Vec<(Topic, f32, f32)> = Vec::new();
    for (topic, sentence, document) in parts {
        match sums.iter_mut().find(|(held, ..)| *held == topic) {
            Some(sum) => *sum = (topic, sum.1 + sentence, sum.2 + document),
            None => sums.push((topic, sentence, document)),
        }
    }
    let share = |(topic, sentence, document): (Topic, f32, f32)| Share {
        topic,
        lead: sentence + document,
        is_local: sentence.abs() > document.abs(),
    };
    sums.into_iter().map(share).collect()
}
