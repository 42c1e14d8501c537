//! Checks what the readers find, and keeps what can be used.

use std::collections::BTreeSet;

use sensemill_core::{Document, Result};
use sensemill_mapper::{Candidate, Mapper, Mention};
use sensemill_vocabulary::Vocabulary;

use super::left_out::{Ledger, Place};
use super::{Instance, Text};

const MOST_CANDIDATES: usize = 1000;

/// The right sense of a mention.
pub(super) enum Answer {
    /// The place of a candidate.
    Index(usize),
    /// Its CUI.
    Concept(String),
    /// A concept with its types, from a set that may number concepts otherwise than the vocabulary does.
    Annotation(Candidate),
}

/// A mention as a reader found it. One with no candidates takes the vocabulary's.
pub(super) struct Labelled {
    pub term: String,
    pub mention: Mention,
    pub answer: Answer,
}

pub(super) struct Collector<'a> {
    pub vocabulary: Option<&'a Vocabulary>,
    mapper: Mapper,
    pub texts: Vec<Text>,
    pub instances: Vec<Instance>,
    pub unknown_concepts: BTreeSet<String>,
    pub matched_by_type: usize,
    pub ledger: Ledger,
}

impl<'a> Collector<'a> {
    pub fn new(vocabulary: Option<&'a Vocabulary>) -> Self {
        let (texts, instances, unknown_concepts, ledger) = Default::default();
        let mapper = Mapper::new(vocabulary);
        Self { vocabulary, mapper, texts, instances, unknown_concepts, matched_by_type: 0, ledger }
    }

    pub fn add(
        &mut self,
        place: Place,
        text: Text,
        labelled: impl IntoIterator<Item = Labelled>,
    ) -> Result<()> {
        let before = self.instances.len();
        for Labelled { term, mut mention, answer } in labelled {
            let is_open = mention.candidates.is_empty();
            if let Some(fault) = self.fault(&text.text, &mention) {
                self.ledger.fault(place, format_args!("the mention {fault}"));
                continue;
            } else if is_open {
                mention.candidates = self.look_up(&text.text[mention.place.clone()])?;
            }
            if is_open && mention.candidates.len() < 2 {
                self.ledger.by_rule(place, "the mention is not an ambiguous name in the vocabulary");
                continue;
            }
            match self.find(answer, &mention.candidates)?.cloned() {
                None => self.ledger.fault(place, "the right sense is not among the candidates"),
                Some(right) => {
                    let (right, mut distinct) = (self.describe(right)?, Vec::new());
                    for candidate in mention.candidates {
                        distinct
                            .extend(Some(self.describe(candidate)?).filter(|new| !distinct.contains(new)));
                    }
                    let sense = distinct.iter().take_while(|candidate| **candidate != right).count();
                    let mention = Mention { candidates: distinct, ..mention };
                    self.instances.push(Instance { term, text: self.texts.len(), mention, sense });
                }
            }
        }
        self.texts.extend((self.instances.len() > before).then_some(text));
        Ok(())
    }

    fn find<'c>(&mut self, answer: Answer, candidates: &'c [Candidate]) -> Result<Option<&'c Candidate>> {
        let with_cui = |cui: &str| candidates.iter().find(|candidate| candidate.cui == cui);
        Ok(match answer {
            Answer::Index(index) => candidates.get(index),
            Answer::Concept(cui) => with_cui(&cui),
            Answer::Annotation(right) => match self.vocabulary {
                Some(vocabulary) if vocabulary.concept(&right.cui)?.is_none() => {
                    let found = only_one_of_type(&right, candidates, vocabulary)?;
                    self.matched_by_type += usize::from(found.is_some());
                    found
                }
                _ => with_cui(&right.cui),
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
        let (has_name, has_types) = (!candidate.name.is_empty(), !candidate.types.is_empty());
        match self.vocabulary.map(|vocabulary| vocabulary.concept(&candidate.cui)).transpose()?.flatten() {
            Some(concept) => {
                candidate.name.extend((!has_name).then_some(concept.name));
                candidate.types.extend(concept.types().filter(|_| !has_types));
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
        let shares = concept.is_some_and(|concept| concept.types().any(|one| right.types.contains(&one)));
        sharing.extend(shares.then_some(candidate));
    }
    Ok(sharing.pop().filter(|_| sharing.is_empty()))
}
