//! A request's body: one record, JSON Lines, or a JSON list of records.

use sensemill_core::Document;
use sensemill_disambiguate::{Disambiguator, Mention};
use sensemill_parse::{Passages, jsonl};
use serde::de::IgnoredAny;

/// A record that can be answered.
pub(super) struct Record {
    id: String,
    passages: Passages,
    pub(super) mentions: Option<Vec<Mention>>,
    /// Its size in the request.
    pub(super) bytes: usize,
}

impl Record {
    /// Gives an empty document the record's id and text.
    pub(super) fn fill(&self, document: &mut Document) {
        document.id.push_str(&self.id);
        document.push_text(&self.passages.text);
        document.passages.extend(&self.passages.starts);
    }

    fn read(json: &str, number: usize, method: &Disambiguator) -> Result<Self, String> {
        let record = jsonl::Record::parse(json)?;
        let passages = record.passages();
        let mentions = record.resolve_mentions(&passages.text).collect::<Result<Vec<_>, _>>()?;
        let mentions = record.mentions.is_some().then_some(mentions);
        method
            .options()
            .check_mentions(method.method(), mentions.as_deref())
            .map_err(|cause| cause.to_string())?;
        let id = record.id().unwrap_or_else(|| number.to_string());
        Ok(Self { id, passages, mentions, bytes: json.len() })
    }
}

/// Every record is checked before any is answered, so that a fault gives an error and no part of an answer.
pub(super) fn read(body: &[u8], method: &Disambiguator) -> Result<Vec<Record>, String> {
    let body = str::from_utf8(body)
        .map_err(|error| format!("byte {} of the body is not UTF-8", error.valid_up_to()))?;
    let body = body.trim_start_matches('\u{FEFF}').trim();
    let list = body.strip_prefix('[');
    let mut rest = match list {
        Some(items) => items.strip_suffix(']').ok_or("the list of records is not closed")?.trim_start(),
        None if body.is_empty() => {
            return Err(r#"the body is empty: send a record such as {"text": "..."}"#.into());
        }
        None => body,
    };
    let mut records = Vec::new();
    while !rest.is_empty() {
        let number = records.len() + 1;
        let fault = |cause: String| format!("record {number}: {cause}");
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next().transpose().map_err(|cause| fault(format!("it is not JSON: {cause}")))?;
        let (json, after) = rest.split_at(values.byte_offset());
        records.push(Record::read(json, number, method).map_err(fault)?);
        rest = after.trim_start();
        if list.is_some() {
            rest = rest.trim_prefix(',').trim_start();
        }
    }
    Ok(records)
}
