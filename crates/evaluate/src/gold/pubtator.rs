//! PubTator or BioC as a test set. An annotation gives the right concept. Its rivals are the vocabulary's other
//! concepts of that name or, with no vocabulary, those that the set itself gives the same words elsewhere.

use std::collections::BTreeMap;
use std::path::Path;

use sensemill_core::Result;
use sensemill_mapper::{Candidate, Mention};
use sensemill_parse::pubtator::{Record, starts_record};

use super::annotated::AnnotatedSet;
use super::collector::{Answer, Collector, Labelled};
use super::instance::Text;
use super::left_out::Place;

/// Past this many bad lines, the record itself is at fault.
const MOST_RETRIES: usize = 100;

#[derive(Default)]
pub(super) struct Records {
    /// The lines of the record that is being read, with their numbers.
    lines: Vec<(u64, String)>,
    /// Each earlier record, after the number of its first line.
    read: Vec<(u64, Text, Vec<Mention>)>,
}

impl Records {
    /// From documents that another reader has read, and whose lines are not known.
    pub fn of(annotated: AnnotatedSet, set: &mut Collector) -> Self {
        for reject in &annotated.rejects.first {
            set.ledger.fault(Place(&annotated.path, reject.line), &reject.cause);
        }
        let read = annotated.documents.into_iter().map(|document| (0, document.text, document.annotations));
        Self { lines: Vec::new(), read: read.collect() }
    }

    pub fn read_line(&mut self, place: Place, line: &str, set: &mut Collector) {
        if starts_record(line.as_bytes()) {
            self.end_record(place.0, set);
        }
        self.lines.push((place.1, format!("{line}\n")));
    }

    /// A bad annotation costs only itself.
    fn end_record(&mut self, path: &Path, set: &mut Collector) {
        let mut lines = std::mem::take(&mut self.lines);
        let Some(&(first, _)) = lines.first() else { return };
        for _ in 0..MOST_RETRIES {
            match Record::parse(&lines.iter().map(|line| &*line.1).collect::<String>()) {
                Ok(Record { id, passages, mentions }) => {
                    let text = Text { id: id.into(), text: passages.text, breaks: passages.starts };
                    return self.read.push((first, text, mentions));
                }
                Err((at, cause)) => set.ledger.fault(Place(path, lines.remove(at as usize).0), cause),
            }
        }
        set.ledger.fault(Place(path, first), "the document has too many bad lines");
    }

    pub fn finish(mut self, path: &Path, set: &mut Collector) -> Result<()> {
        self.end_record(path, set);
        let own_senses = set.vocabulary.is_none().then(|| self.senses_by_term());
        for (line, text, mentions) in self.read {
            let place = Place(path, line);
            let mut labelled = Vec::new();
            for same_place in mentions.chunk_by(|a, b| a.place == b.place) {
                let mention = &same_place[0];
                let ([_], [right]) = (same_place, &mention.candidates[..]) else {
                    set.ledger.by_rule(place, "the annotation names no concept, or several");
                    continue;
                };
                let term = term_of(&text, mention);
                let answer = Answer::Annotation(right.clone());
                let senses = own_senses.iter().flat_map(|senses| senses[&term].values());
                let candidates: Vec<_> = senses.cloned().collect();
                if candidates.len() == 1 {
                    set.ledger.by_rule(
                        place,
                        "the set gives these words one concept, and there is no --vocabulary",
                    );
                } else {
                    labelled.push(Labelled {
                        term,
                        mention: Mention { place: mention.place.clone(), candidates },
                        answer,
                    });
                }
            }
            set.add(place, text, labelled)?;
        }
        Ok(())
    }

    fn senses_by_term(&self) -> BTreeMap<String, BTreeMap<String, Candidate>> {
        let mut terms = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (_, text, mentions) in &self.read {
            for mention in mentions {
                let senses = mention.candidates.iter().map(|sense| (sense.cui.clone(), sense.clone()));
                terms.entry(term_of(text, mention)).or_default().extend(senses);
            }
        }
        terms
    }
}

fn term_of(text: &Text, mention: &Mention) -> String {
    text.text[mention.place.clone()].to_lowercase()
}
