//! Gold JSON Lines: the input of `disambiguate`, with a `sense` for each mention.

use sensemill_core::Result;
use sensemill_parse::jsonl::Record;

use super::{Answer, Collector, Labelled, Place, Text};

pub(super) fn read_line(place: Place, line: &str, set: &mut Collector) -> Result<()> {
    let record = match Record::parse(line) {
        Ok(record) => record,
        Err(cause) => {
            set.ledger.fault(place, cause);
            return Ok(());
        }
    };
    let (passages, mut labelled) = (record.passages(), Vec::new());
    for (given, mention) in record.mentions.iter().flatten().zip(record.resolve_mentions(&passages.text)) {
        match (mention, &given.sense) {
            (Err(cause), _) => set.ledger.fault(place, cause),
            (_, None) => set.ledger.fault(place, "the mention has no \"sense\""),
            (Ok(mention), Some(sense)) => {
                let term =
                    given.term.clone().unwrap_or_else(|| passages.text[mention.place.clone()].to_lowercase());
                labelled.push(Labelled { term, mention, answer: Answer::Concept(sense.trim().into()) });
            }
        }
    }
    if record.mentions.is_none() {
        set.ledger.fault(place, "the document has no \"mentions\"");
    }
    let id = record.id().unwrap_or_else(|| format!("line {}", place.1));
    set.add(place, Text { id, text: passages.text, breaks: passages.starts }, labelled)
}
