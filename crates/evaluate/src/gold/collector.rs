//! Checks what the readers find, and keeps what can be used.

use std::collections::BTreeSet;

use sensemill_core::{Document, Result};
use sensemill_mapper::{Candidate, Mapper, Mention};
use sensemill_vocabulary::Vocabulary;

use super::half::Half;
use super::instance::{Instance, Text};
use super::left_out::{Ledger, Place};
use crate::ids::names_concept;

const MOST_CANDIDATES: usize = 1000;

/// The right sense of a mention.
pub(super) enum Answer {
    /// The place of a candidate.
    Index(usize),
    /// Its CUI.
    Concept(String),
    /// A concept with its types, from a set that may number concepts otherwise than the vocabulary does.
    Annotation(Candidate),
    /// No candidate is right.
    NoneOfThese,
}

/// A mention as a reader found it. One with no candidates takes the vocabulary's.
pub(super) struct Labelled {
    pub term: String,
    pub mention: Mention,
    pub answer: Answer,
}

pub(super) struct Collector<'a> {
    pub vocabulary: Option<&'a Vocabulary>,
    half: Option<Half>,
    mapper: Mapper,
    pub texts: Vec<Text>,
    pub instances: Vec<Instance>,
    pub unknown_concepts: BTreeSet<String>,
    pub matched_by_type: usize,
    pub ledger: Ledger,
}

impl<'a> Collector<'a> {
    pub fn new(vocabulary: Option<&'a Vocabulary>, half: Option<Half>) -> Self {
        Self {
            vocabulary,
            half,
            mapper: Mapper::new(vocabulary),
            texts: Vec::new(),
            instances: Vec::new(),
            unknown_concepts: BTreeSet::new(),
            matched_by_type: 0,
            ledger: Ledger::default(),
        }
    }

    pub fn add(
        &mut self,
        place: Place,
        text: Text,
        labelled: impl IntoIterator<Item = Labelled>,
    ) -> Result<()> {
        self.add_placed(text, labelled.into_iter().map(|labelled| (place, labelled)))
    }

    /// For a text whose labels stand on lines of their own.
    pub fn add_placed<'p>(
        &mut self,
        text: Text,
        labelled: impl IntoIterator<Item = (Place<'p>, Labelled)>,
    ) -> Result<()> {
        if self.half.is_some_and(|half| half != Half::of(&text.id)) {
            return Ok(());
        }
        let before = self.instances.len();
        for (place, labelled) in labelled {
            self.add_instance(place, &text.text, labelled)?;
        }
        if self.instances.len() > before {
            self.texts.push(text);
        }
        Ok(())
    }

    fn add_instance(&mut self, place: Place, text: &str, labelled: Labelled) -> Result<()> {
        let Labelled { term, mut mention, answer } = labelled;
        if let Some(fault) = self.fault(text, &mention) {
            self.ledger.fault(place, format_args!("the mention {fault}"));
            return Ok(());
        }
        let is_none = matches!(answer, Answer::NoneOfThese);
        if mention.candidates.is_empty() {
            mention.candidates = self.look_up(&text[mention.place.clone()])?;
            if mention.candidates.len() + usize::from(is_none) < 2 {
                self.ledger.by_rule(place, "the mention is not an ambiguous name in the vocabulary");
                return Ok(());
            }
        }
        let right = match self.find(answer, &mention.candidates)?.cloned() {
            Some(right) => Some(self.describe(right)?),
            None if is_none => None,
            None => {
                self.ledger.fault(place, "the right sense is not among the candidates");
                return Ok(());
            }
        };
        let mut distinct = Vec::new();
        for candidate in mention.candidates {
            let candidate = self.describe(candidate)?;
            if !distinct.contains(&candidate) {
                distinct.push(candidate);
            }
        }
        let sense = right.and_then(|right| distinct.iter().position(|candidate| *candidate == right));
        let mention = Mention { candidates: distinct, ..mention };
        self.instances.push(Instance { term, text: self.texts.len(), mention, sense });
        Ok(())
    }

    fn find<'c>(&mut self, answer: Answer, candidates: &'c [Candidate]) -> Result<Option<&'c Candidate>> {
        let vocabulary = self.vocabulary;
        let with_cui = |cui: &str| {
            if let Some(same) = candidates.iter().find(|candidate| candidate.cui == cui) {
                return Ok(Some(same));
            }
            for candidate in candidates {
                if names_concept(cui, &candidate.cui, vocabulary)? {
                    return Ok(Some(candidate));
                }
            }
            Ok(None)
        };
        Ok(match answer {
            Answer::NoneOfThese => None,
            Answer::Index(index) => candidates.get(index),
            Answer::Concept(cui) => with_cui(&cui)?,
            Answer::Annotation(right) => match (with_cui(&right.cui)?, vocabulary) {
                (None, Some(vocabulary)) if vocabulary.concept(&right.cui)?.is_none() => {
                    let found = only_one_of_type(&right, candidates, vocabulary)?;
                    self.matched_by_type += usize::from(found.is_some());
                    found
                }
                (found, _) => found,
            },
        })
    }

    fn fault(&self, text: &str, mention: &Mention) -> Option<&'static str> {
        match mention.candidates.len() {
            _ if text.len() > Document::MAX_TEXT => Some("is in a text of over 64 MiB"),
            0 if self.vocabulary.is_none() => {
                Some("has no candidates, and there is no --vocabulary to give some")
            }
            ..=MOST_CANDIDATES => mention.fault(text),
            _ => Some("has over 1,000 candidates"),
        }
    }

    fn look_up(&mut self, name: &str) -> Result<Vec<Candidate>> {
        let mut document = Document::default();
        document.push_text(name);
        self.mapper.map(&mut document, &[], &[Mention { place: 0..name.len(), candidates: Vec::new() }])?;
        let senses = document.questions().flat_map(|span| document.senses(&document.spans()[span]));
        Ok(senses.map(|sense| Candidate::new(sense.cui)).collect())
    }

    /// The set's own name and types win over the vocabulary's.
    fn describe(&mut self, mut candidate: Candidate) -> Result<Candidate> {
        let has_name = !candidate.name.is_empty();
        let has_types = !candidate.types.is_empty();
        match self.vocabulary.map(|vocabulary| vocabulary.concept(&candidate.cui)).transpose()?.flatten() {
            Some(concept) => {
                if !has_name {
                    candidate.name = concept.name.into();
                }
                if !has_types {
                    candidate.types.extend(concept.types());
                }
            }
            None if has_name || has_types => {}
            None => drop(self.unknown_concepts.insert(candidate.cui.clone())),
        }
        Ok(candidate)
    }
}

/// The candidate that shares a type with `right`, if no other does.
fn only_one_of_type<'c>(
    right: &Candidate,
    candidates: &'c [Candidate],
    vocabulary: &Vocabulary,
) -> Result<Option<&'c Candidate>> {
    let mut sharing = Vec::new();
    for candidate in candidates {
        let concept = vocabulary.concept(&candidate.cui)?;
        if concept.is_some_and(|concept| concept.types().any(|one| right.types.contains(&one))) {
            sharing.push(candidate);
        }
    }
    Ok(sharing.pop().filter(|_| sharing.is_empty()))
}

/// `M3` is the third sense.
pub(super) fn label_index(label: &str) -> Option<usize> {
    label.trim().strip_prefix(['M', 'm'])?.parse::<usize>().ok()?.checked_sub(1)
}
