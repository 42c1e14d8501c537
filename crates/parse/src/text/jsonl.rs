//! JSON Lines: a citation or a text on each line, with or without mentions.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use memchr::memmem;
use sensemill_core::{Error, Identity, Result, SemanticType};
use sensemill_mapper::{Candidate, Mention, byte_positions};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::mapping::{EXPANSION, Mappers, NEEDS_VOCABULARY, Passages, keep};
use crate::lines::lines;
use crate::{Batch, Chunk, Reader};

/// One line. Other fields are ignored.
#[derive(Debug, Deserialize)]
#[serde(expecting = "an object")]
pub struct Record<'a> {
    #[serde(alias = "PMID")]
    pmid: Option<Label>,
    #[serde(alias = "ID")]
    id: Option<Label>,
    #[serde(borrow, alias = "Title", alias = "ArticleTitle")]
    title: Option<Text<'a>>,
    #[serde(borrow, rename = "abstract", alias = "Abstract", alias = "abstractText", alias = "AbstractText")]
    summary: Option<Text<'a>>,
    #[serde(borrow, alias = "Text")]
    text: Option<Text<'a>>,
    /// The spans that another linker or a test set chose.
    pub mentions: Option<Vec<GivenMention>>,
}

/// serde borrows a `Cow` only where it is a field's whole type.
#[derive(Debug, Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected an identifier, as a string or a whole number")]
enum Label {
    Text(String),
    Number(u64),
    /// A data frame writes a column of whole numbers that has gaps as `103.0`.
    Float(f64),
}

impl Label {
    fn to_text(&self) -> String {
        match self {
            Self::Text(text) => text.trim().into(),
            Self::Number(number) => number.to_string(),
            Self::Float(number) => number.to_string(),
        }
    }
}

/// An item of `mentions`.
#[derive(Debug, Deserialize)]
pub struct GivenMention {
    /// The offset of its first code point.
    #[serde(deserialize_with = "offset")]
    pub start: usize,
    /// The offset after its last.
    #[serde(deserialize_with = "offset")]
    pub end: usize,
    /// What a test set groups it under.
    pub term: Option<String>,
    /// The right CUI, in a test set. Nothing is ever learnt from it.
    pub sense: Option<String>,
    #[serde(default)]
    candidates: Vec<GivenCandidate>,
}

/// R and pandas write whole numbers as `9.0`.
fn offset<'de, D: serde::Deserializer<'de>>(field: D) -> Result<usize, D::Error> {
    let number = f64::deserialize(field)?;
    let whole = (number >= 0.0 && number.fract() == 0.0).then_some(number as usize);
    whole.ok_or_else(|| serde::de::Error::custom(format_args!("{number} is not an offset")))
}

#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a candidate, as a CUI or as an object with \"cui\", \"name\" and \"types\""
)]
enum GivenCandidate {
    Cui(Label),
    Described {
        #[serde(alias = "id", alias = "concept")]
        cui: Label,
        name: Option<String>,
        #[serde(alias = "semantic_types")]
        types: Option<Vec<String>>,
    },
}

impl<'a> Record<'a> {
    /// Reads a line. The error is the cause alone, without the file or the line.
    pub fn parse(line: &'a str) -> Result<Self, String> {
        let record: Self = serde_json::from_str(line).map_err(|error| {
            let cause = error.to_string().replace(" at line 1 column", " at column");
            if error.is_eof() { "the line stops within its JSON object".into() } else { cause }
        })?;
        if record.title.is_none() && record.summary.is_none() && record.text.is_none() {
            let fields = field_names(line).unwrap_or_default();
            return Err(format!(
                "the object has no \"text\", \"title\" or \"abstract\"; its fields are {{{fields}}}"
            ));
        }
        Ok(record)
    }

    /// Its `id`, or else its `pmid`.
    pub fn id(&self) -> Option<String> {
        self.id.as_ref().or(self.pmid.as_ref()).map(Label::to_text)
    }

    /// Its `text`, or else its title, a blank and its abstract.
    pub fn passages(&self) -> Passages {
        let parts = if self.text.is_some() { [&self.text, &None] } else { [&self.title, &self.summary] };
        Passages::of(parts.into_iter().flatten().map(|text| &*text.0))
    }

    /// Each of its mentions as the mapper takes it, or what is wrong with that mention.
    pub fn resolve_mentions<'r>(&'r self, text: &'r str) -> impl Iterator<Item = Result<Mention, String>> {
        let positions = self.mentions.as_ref().map(|mentions| (mentions, byte_positions(text)));
        positions.into_iter().flat_map(move |(mentions, positions)| {
            mentions.iter().map(move |GivenMention { start, end, candidates, .. }| {
                let fault = |cause: &str| format!("the mention at {start}..{end} {cause}");
                let place = positions(*start..*end).ok_or_else(|| fault("is not within the text"))?;
                let candidates = candidates.iter().map(GivenCandidate::resolve).collect::<Result<_, _>>()?;
                let mention = Mention { place, candidates };
                mention.fault(text).map_or(Ok(mention), |cause| Err(fault(cause)))
            })
        })
    }
}

impl GivenCandidate {
    fn resolve(&self) -> Result<Candidate, String> {
        match self {
            Self::Cui(cui) => Ok(Candidate::new(cui.to_text())),
            Self::Described { cui, name, types } => {
                let types =
                    types.iter().flatten().map(|name| SemanticType::new(name)).collect::<Result<_, _>>();
                let name = name.clone().unwrap_or_default();
                let types = types.map_err(|cause| cause.to_string())?;
                Ok(Candidate { cui: cui.to_text(), name, types })
            }
        }
    }
}

/// The names of an object's fields, for a message.
fn field_names(line: &str) -> Option<String> {
    let fields: BTreeMap<String, IgnoredAny> = serde_json::from_str(line).ok()?;
    Some(fields.keys().take(20).map(|name| format!("\"{name:.40}\"")).collect::<Vec<_>>().join(", "))
}

pub(crate) fn is_object(line: &[u8]) -> bool {
    str::from_utf8(line).ok().and_then(field_names).is_some()
}

pub(crate) fn recognises(line: &[u8]) -> bool {
    let keys = ["\"text\"", "\"title\"", "\"abstract\"", "\"mentions\"", "\"pmid\""];
    line.starts_with(b"{")
        && keys.iter().any(|key| memmem::find(&line.to_ascii_lowercase(), key.as_bytes()).is_some())
}

pub(crate) struct JsonLinesReader(pub(crate) Arc<Mappers>);

impl Reader for JsonLinesReader {
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        memchr::memrchr(b'\n', bytes).map(|newline| newline + 1)
    }

    fn expansion(&self) -> usize {
        EXPANSION
    }

    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()> {
        self.0.with(|mapper| {
            for (number, place) in (chunk.first_line..).zip(lines(chunk.bytes())) {
                let whole = sensemill_disk::bytes::text(&chunk.bytes()[place]);
                // Files that were joined bring their byte-order marks along.
                let line = whole.trim_start_matches('\u{FEFF}').trim();
                let read = Record::parse(line).and_then(|record| {
                    let passages = record.passages();
                    let mentions = record.resolve_mentions(&passages.text).collect::<Result<Vec<_>, _>>()?;
                    Ok((record.mentions.is_some().then_some(mentions), passages, record))
                });
                let (mentions, passages, record) = match read {
                    Ok(read) => read,
                    Err(_) if line.is_empty() => continue,
                    Err(_) if !whole.ends_with('\n') && line.starts_with('{') && !line.ends_with('}') => {
                        return Err(Error::at_line(
                            chunk.path(),
                            number,
                            "the file is truncated: it ends within an object",
                        ));
                    }
                    Err(cause) => {
                        batch.reject(number, whole.len(), cause);
                        continue;
                    }
                };
                if self.0.vocabulary.is_none() && !mentions.as_deref().is_some_and(has_own_types) {
                    return Err(Error::at_line(chunk.path(), number, format_args!("its {NEEDS_VOCABULARY}")));
                }
                let [id, pmid] = [&record.id, &record.pmid].map(|label| label.as_ref().map(Label::to_text));
                let place = number.to_string();
                let identity = Identity::of_fields(id.as_deref(), pmid.as_deref(), &place);
                keep(batch, mapper, identity, &passages, mentions.as_deref())?;
            }
            Ok(())
        })
    }
}

/// Whether no mention leaves its candidates, or all of their types, to the vocabulary.
fn has_own_types(mentions: &[Mention]) -> bool {
    mentions.iter().all(|mention| mention.candidates.iter().any(|candidate| !candidate.types.is_empty()))
}
