//! One text's answers in a few buffers. A batch keeps millions, too many to allocate for each.

use std::ops::Range;

use sensemill_disambiguate::{Answer, Candidate, Reason, SemanticType};

pub(crate) struct Packed {
    strings: String,
    types: Vec<SemanticType>,
    senses: Vec<Sense>,
    spans: Vec<Span>,
}

struct Sense {
    cui: Range<usize>,
    name_end: usize,
    types: Range<u32>,
    probability: f64,
    is_best: bool,
}

struct Span {
    start: u64,
    end: u64,
    text: Range<usize>,
    senses: Range<u32>,
    none: Option<f64>,
    is_tie: bool,
    abstained: bool,
    extras: Option<Box<Extras>>,
}

/// What most answers lack.
#[derive(Default, PartialEq)]
struct Extras {
    other_ids: Vec<String>,
    explanation: Option<Vec<(String, String, f64)>>,
    features: Option<Vec<String>>,
    notes: Vec<String>,
}

fn part<'a, T>(all: &'a [T], range: &Range<u32>) -> &'a [T] {
    &all[range.start as usize..range.end as usize]
}

impl Packed {
    pub(crate) fn new(answers: Vec<Answer<'_>>) -> Self {
        let senses = || answers.iter().flat_map(|answer| &answer.candidates);
        let names = senses().map(|sense| sense.cui.len() + sense.name.len());
        let mut packed = Self {
            strings: String::with_capacity(names.chain(answers.iter().map(|answer| answer.text.len())).sum()),
            types: Vec::with_capacity(senses().map(|sense| sense.types.len()).sum()),
            senses: Vec::with_capacity(senses().count()),
            spans: Vec::with_capacity(answers.len()),
        };
        answers.into_iter().for_each(|answer| packed.push(answer));
        packed
    }

    fn push(&mut self, answer: Answer<'_>) {
        let first = self.senses.len() as u32;
        let has_winner = answer.choice.is_some() || !answer.tie.is_empty();
        for (at, &Candidate { cui, name, types, probability }) in answer.candidates.iter().enumerate() {
            let cui = self.keep(cui);
            let name_end = self.keep(name).end;
            let first_type = self.types.len() as u32;
            self.types.extend(types);
            let types = first_type..self.types.len() as u32;
            let is_best = has_winner && !answer.has_lost(at);
            self.senses.push(Sense { cui, name_end, types, probability, is_best });
        }
        let Answer {
            start, end, text, none, other_ids, tie, abstained, explanation, features, notes, ..
        } = answer;
        let owned = |reason: Reason<'_>| (reason.feature, reason.favours.into(), reason.weight);
        let explanation = explanation.map(|reasons| reasons.into_iter().map(owned).collect());
        let other_ids = other_ids.into_iter().map(String::from).collect();
        let extras = Extras { other_ids, explanation, features, notes };
        let text = self.keep(text);
        self.spans.push(Span {
            start,
            end,
            text,
            senses: first..self.senses.len() as u32,
            none,
            is_tie: !tie.is_empty(),
            abstained,
            extras: (extras != Extras::default()).then(|| Box::new(extras)),
        });
    }

    fn keep(&mut self, string: &str) -> Range<usize> {
        self.strings.push_str(string);
        self.strings.len() - string.len()..self.strings.len()
    }

    pub(crate) fn len(&self) -> usize {
        self.spans.len()
    }

    /// An answer without its candidates or anything else that would need memory.
    pub(crate) fn outline(&self, index: usize) -> Answer<'_> {
        let span = &self.spans[index];
        Answer {
            start: span.start,
            end: span.end,
            text: &self.strings[span.text.clone()],
            none: span.none,
            choice: self.best(span).next().filter(|_| !span.is_tie),
            abstained: span.abstained,
            ..Answer::default()
        }
    }

    /// An answer as it was given.
    pub(crate) fn whole(&self, index: usize) -> Answer<'_> {
        let span = &self.spans[index];
        let candidates = part(&self.senses, &span.senses).iter().map(|sense| Candidate {
            cui: &self.strings[sense.cui.clone()],
            name: &self.strings[sense.cui.end..sense.name_end],
            types: part(&self.types, &sense.types),
            probability: sense.probability,
        });
        let extras = span.extras.as_deref();
        let reasons = extras.and_then(|extras| extras.explanation.as_ref()).map(|reasons| {
            reasons.iter().map(|(feature, favours, weight)| Reason {
                feature: feature.clone(),
                favours,
                weight: *weight,
            })
        });
        Answer {
            candidates: candidates.collect(),
            other_ids: extras.iter().flat_map(|extras| &extras.other_ids).map(String::as_str).collect(),
            tie: self.best(span).filter(|_| span.is_tie).collect(),
            explanation: reasons.map(Iterator::collect),
            features: extras.and_then(|extras| extras.features.clone()),
            notes: extras.map(|extras| extras.notes.clone()).unwrap_or_default(),
            ..self.outline(index)
        }
    }

    fn best(&self, span: &Span) -> impl Iterator<Item = &str> {
        let best = part(&self.senses, &span.senses).iter().filter(|sense| sense.is_best);
        best.map(|sense| &self.strings[sense.cui.clone()])
    }
}
