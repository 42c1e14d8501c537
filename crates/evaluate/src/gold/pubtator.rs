//! PubTator as a test set. An annotation gives the right concept, and the vocabulary gives its rivals.

use std::path::Path;

use sensemill_core::Result;
use sensemill_mapper::Mention;
use sensemill_parse::pubtator::{Record, starts_record};

use super::{Answer, Collector, Labelled, Place, Text};

/// The lines of the record that is being read, with their numbers.
#[derive(Default)]
pub(super) struct Records(Vec<(u64, String)>);

/// Past this many bad lines, the record itself is at fault.
const MOST_RETRIES: usize = 100;

impl Records {
    pub fn read_line(&mut self, place: Place, line: &str, set: &mut Collector) -> Result<()> {
        if starts_record(line.as_bytes()) {
            self.finish(place.0, set)?;
        }
        self.0.push((place.1, format!("{line}\n")));
        Ok(())
    }

    pub fn finish(&mut self, path: &Path, set: &mut Collector) -> Result<()> {
        let mut lines = std::mem::take(&mut self.0);
        let Some(place) = lines.first().map(|line| Place(path, line.0)) else { return Ok(()) };
        for _ in 0..MOST_RETRIES {
            match Record::parse(&lines.iter().map(|line| &*line.1).collect::<String>()) {
                Ok(record) => return add(place, record, set),
                Err((at, cause)) => set.ledger.fault(Place(path, lines.remove(at as usize).0), cause),
            }
        }
        set.ledger.fault(place, "the document has too many bad lines");
        Ok(())
    }
}

fn add(place: Place, Record { id, passages, mentions }: Record, set: &mut Collector) -> Result<()> {
    let mut labelled = Vec::new();
    for Mention { place: bytes, candidates } in mentions {
        if let [right] = &candidates[..] {
            let (term, answer) =
                (passages.text[bytes.clone()].to_lowercase(), Answer::Concept(right.cui.clone()));
            labelled.push(Labelled {
                term,
                mention: Mention { place: bytes, candidates: Vec::new() },
                answer,
            });
        } else {
            set.ledger.by_rule(place, "the annotation names no concept, or several");
        }
    }
    set.add(place, Text { id: id.into(), text: passages.text, breaks: passages.starts }, labelled)
}
