//! The CSV that `disambiguate` writes, with the right sense filled in, as a spreadsheet saves it.
//!
//! A document is put together again from the sentences of its rows, labelled or not.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};
use std::ops::Range;
use std::path::Path;

use csv::ByteRecord;
use sensemill_annotations::table::LIST_SEPARATOR;
use sensemill_core::{Error, IoContext, Result, SemanticType};
use sensemill_disk::delimited::{Header, rows, unescape_formula};
use sensemill_mapper::{Candidate, Mention, byte_positions};

use super::collector::{Answer, Collector, Labelled};
use super::instance::Text;
use super::left_out::Place;

const NEEDED: [&str; 6] = ["document", "start", "end", "sense", "sentence", "startinsentence"];
const NONE_OF_THESE: [&str; 4] = ["none", "none of these", "none of the above", "null"];

/// The header, if `head` starts a table of mentions.
pub(super) fn header(head: &[u8]) -> Option<Header> {
    if head.trim_ascii_start().starts_with(b"{") {
        return None;
    }
    Header::find(head, |header| {
        NEEDED.iter().filter(|name| header.column(&[name]).is_some()).count() > NEEDED.len() / 2
    })
}

/// A label, with its mention's place in its sentence.
struct Label {
    line: u64,
    labelled: Labelled,
}

/// Labels by their sentence, and sentences by their offset in the document.
type Sentences = BTreeMap<(u64, String), Vec<Label>>;

struct Row<'a> {
    header: &'a Header,
    record: &'a ByteRecord,
}

pub(super) fn read(
    path: &Path,
    header: &Header,
    mut content: impl BufRead,
    set: &mut Collector,
) -> Result<()> {
    if let Some(lacking) = NEEDED.iter().find(|name| header.column(&[name]).is_none()) {
        let lacking = lacking.replace("startinsentence", "start_in_sentence");
        return Err(Error::input(path, format_args!("the table of labels has no column {lacking}")));
    }
    let mut above = Vec::new();
    content.by_ref().take(header.end as u64).read_to_end(&mut above).cannot("read", path)?;
    // A row is named as a spreadsheet numbers it.
    let mut line = rows(header.separator, &above[..]).byte_records().count() as u64;
    let mut documents = BTreeMap::<String, Sentences>::new();
    for record in rows(header.separator, content).byte_records() {
        let record = record.map_err(|cause| Error::input(path, cause))?;
        line += 1;
        if record.iter().all(|field| field.trim_ascii().is_empty()) {
            continue;
        }
        let row = Row { header, record: &record };
        if let Err(cause) = row.add_to(&mut documents, line, set, path) {
            set.ledger.fault(Place(path, line), cause);
        }
    }
    for (id, sentences) in documents {
        let mut text = Text { id, ..Text::default() };
        let mut labels = Vec::new();
        for ((_, sentence), of_sentence) in sentences {
            let start = text.text.len();
            text.breaks.push(start);
            text.text.extend([&sentence, " "]);
            for Label { line, mut labelled } in of_sentence {
                let place = &mut labelled.mention.place;
                *place = start + place.start..start + place.end;
                labels.push((Place(path, line), labelled));
            }
        }
        set.add_placed(text, labels)?;
    }
    Ok(())
}

impl Row<'_> {
    fn cell(&self, name: &str) -> Result<&str, String> {
        let bytes =
            self.header.column(&[name]).and_then(|column| self.record.get(column)).unwrap_or_default();
        let not_utf8 = |_| "the row is not UTF-8: save the table as \"CSV UTF-8\"".into();
        str::from_utf8(bytes).map(unescape_formula).map_err(not_utf8)
    }

    fn number(&self, name: &str) -> Result<usize, String> {
        let cell = self.cell(name)?.trim();
        let whole = cell.trim_suffix(".0");
        whole.parse().map_err(|_| "start, end or start_in_sentence is not a whole number".into())
    }

    fn add_to(
        &self,
        documents: &mut BTreeMap<String, Sentences>,
        line: u64,
        set: &mut Collector,
        path: &Path,
    ) -> Result<(), String> {
        let sentence = self.cell("sentence")?;
        let start = self.number("start")?;
        let within = self.number("startinsentence")?;
        let sentences = documents.entry(self.cell("document")?.trim().into()).or_default();
        let labels = sentences.entry((start.saturating_sub(within) as u64, sentence.into())).or_default();
        let sense = self.cell("sense")?.trim();
        if sense.is_empty() {
            set.ledger.by_rule(Place(path, line), "the column sense is empty");
            return Ok(());
        }
        let place =
            self.place(sentence, within..within.saturating_add(self.number("end")?.saturating_sub(start)))?;
        let candidates = self.candidates()?;
        let answer = answer(sense, &candidates)?;
        let term = sentence[place.clone()].to_lowercase();
        labels.push(Label {
            line,
            labelled: Labelled { term, mention: Mention { place, candidates }, answer },
        });
        Ok(())
    }

    /// The offsets lead, since a spreadsheet turns the text "SEPT2" into a date. If the sentence was edited, the
    /// mention is the nearest use of the text.
    fn place(&self, sentence: &str, offsets: Range<usize>) -> Result<Range<usize>, String> {
        let written = self.cell("text")?.trim();
        let given = byte_positions(sentence)(offsets.clone());
        let is_there = given.clone().is_some_and(|place| sentence[place].eq_ignore_ascii_case(written));
        let uses =
            sentence.match_indices(written).filter(|_| !is_there && written.chars().count() == offsets.len());
        let nearest = uses
            .map(|(at, _)| at..at + written.len())
            .min_by_key(|place| place.start.abs_diff(offsets.start));
        nearest.or(given).ok_or_else(|| "the mention is not within its sentence".into())
    }

    fn candidates(&self) -> Result<Vec<Candidate>, String> {
        let list = |name| -> Result<_, String> {
            Ok(self.cell(name)?.split(LIST_SEPARATOR).map(|item| item.trim_matches([' ', '|'])))
        };
        let mut names = list("candidatenames")?;
        let mut types = list("candidatetypes")?;
        let candidate = |cui: &str| {
            let types = types.next().unwrap_or_default().split(',').filter(|name| !name.is_empty());
            let types =
                types.map(SemanticType::new).collect::<Result<_, _>>().map_err(|cause| cause.to_string())?;
            Ok(Candidate { cui: cui.into(), name: names.next().unwrap_or_default().into(), types })
        };
        list("candidates")?.filter(|cui| !cui.is_empty()).map(candidate).collect()
    }
}

/// A sense is written as a candidate's id or name, or as "none".
fn answer(sense: &str, candidates: &[Candidate]) -> Result<Answer, String> {
    if let Some(index) = candidates.iter().position(|candidate| candidate.cui.eq_ignore_ascii_case(sense)) {
        return Ok(Answer::Index(index));
    }
    let lower = sense.to_lowercase();
    if NONE_OF_THESE.contains(&&*lower) {
        return Ok(Answer::NoneOfThese);
    }
    let mut named = (0..candidates.len()).filter(|&index| candidates[index].name.to_lowercase() == lower);
    match (named.next(), named.next()) {
        (Some(index), None) => Ok(Answer::Index(index)),
        (Some(_), Some(_)) => {
            Err("several candidates have the name in the column sense: write the id".into())
        }
        (None, _) => Ok(Answer::Concept(sense.into())),
    }
}
