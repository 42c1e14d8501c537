//! Gold JSON Lines: the input of `disambiguate`, with a `sense` for each mention.

use sensemill_core::Result;
use sensemill_parse::jsonl::Record;
use serde::{Deserialize, Deserializer};

use super::collector::{Answer, Collector, Labelled};
use super::instance::Text;
use super::left_out::Place;

/// What a line holds besides the input of `disambiguate`.
#[derive(Deserialize)]
struct Labels {
    mentions: Option<Vec<Label>>,
}

#[derive(Deserialize)]
struct Label {
    term: Option<String>,
    /// A missing field is no label, and `null` is "none of these".
    #[serde(default, deserialize_with = "present")]
    sense: Option<Option<String>>,
}

fn present<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(field).map(Some)
}

pub(super) fn read_line(place: Place, line: &str, set: &mut Collector) -> Result<()> {
    let record = match Record::parse(line) {
        Ok(record) => record,
        Err(cause) => {
            set.ledger.fault(place, cause);
            return Ok(());
        }
    };
    let passages = record.passages();
    let labels =
        serde_json::from_str::<Labels>(line).ok().and_then(|labels| labels.mentions).unwrap_or_default();
    let mut labelled = Vec::new();
    for (label, mention) in labels.into_iter().zip(record.resolve_mentions(&passages.text)) {
        match (mention, label.sense) {
            (Err(cause), _) => set.ledger.fault(place, cause),
            (_, None) => set.ledger.fault(place, "the mention has no \"sense\""),
            (Ok(mention), Some(sense)) => {
                let term = label.term.unwrap_or_else(|| passages.text[mention.place.clone()].to_lowercase());
                let answer = sense.map_or(Answer::NoneOfThese, |sense| Answer::Concept(sense.trim().into()));
                labelled.push(Labelled { term, mention, answer });
            }
        }
    }
    if record.mentions.is_none() {
        set.ledger.fault(place, "the document has no \"mentions\"");
    }
    let id = record.id().unwrap_or_else(|| format!("line {}", place.1));
    set.add(place, Text { id, text: passages.text, breaks: passages.starts }, labelled)
}
