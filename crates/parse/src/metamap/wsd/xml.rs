//! The request's XML, in which all but the citation stands in attributes.

use std::borrow::Cow;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use crate::metamap::tree::{Candidate, Mapping, MatchMap, Number, Phrase, Place, ShortForm, SyntaxUnit};
use crate::xml::{Fault, push_characters};

/// MetaMap sends one. Each is searched for in the whole citation.
const MAX_UTTERANCES: usize = 1000;
/// Every line of the reply repeats it.
const MAX_ID: usize = 1000;

/// A request as it was written.
#[derive(Default)]
pub(super) struct Request {
    pub(super) citation: String,
    pub(super) short_forms: Vec<ShortForm>,
    pub(super) utterances: Vec<Utterance>,
    pub(super) keeps_alive: bool,
}

#[derive(Default)]
pub(super) struct Utterance {
    pub(super) ui: String,
    pub(super) pos: u64,
    pub(super) sentence: String,
    pub(super) phrases: Vec<AskedPhrase>,
}

#[derive(Default)]
pub(super) struct AskedPhrase {
    pub(super) pos: u64,
    pub(super) text: String,
    pub(super) phrase: Phrase,
    pub(super) ambiguities: Vec<Mapping>,
}

pub(super) fn read(text: &str) -> Result<Request, Fault> {
    let mut parser = quick_xml::Reader::from_str(text);
    let mut request = Request::default();
    let mut is_in_citation = false;
    loop {
        match parser.read_event()? {
            // These say nothing that the mappings do not.
            Event::Start(tag) if tag.name().as_ref() == "candidates" => _ = parser.read_to_end(tag.name())?,
            Event::Start(tag) if tag.name().as_ref() == "citation" => is_in_citation = true,
            Event::Start(tag) | Event::Empty(tag) => request.open(&tag)?,
            Event::End(tag) if tag.name().as_ref() == "machine_output" => break,
            Event::End(_) => is_in_citation = false,
            Event::Eof => return Err("it is not a whole <machine_output> document".into()),
            event if is_in_citation => push_characters(&event, &mut request.citation)?,
            _ => {}
        }
    }
    request
        .utterances
        .iter_mut()
        .flat_map(|utterance| &mut utterance.phrases)
        .for_each(AskedPhrase::complete);
    Ok(request)
}

/// The values of these attributes, empty for any that the tag lacks.
fn values<'a, const N: usize>(tag: &'a BytesStart<'_>, names: [&str; N]) -> Result<[Cow<'a, str>; N], Fault> {
    let mut values = [const { Cow::Borrowed("") }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        if let Some(at) = names.iter().position(|name| attribute.key.as_ref() == *name) {
            values[at] = attribute.normalized_value(XmlVersion::Implicit1_0)?;
        }
    }
    Ok(values)
}

/// The numbers in a Prolog term, whatever its brackets.
fn numbers(term: &str) -> Result<Vec<Number>, Fault> {
    let digits = term.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    digits.map(|digits| Ok(Number(digits.parse()?))).collect()
}

/// The items of a list without its brackets. An item that is itself a comma is only punctuation.
fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn number(pos: &str) -> Result<u64, Fault> {
    pos.trim().parse().map_err(|_| "an utterance or phrase has no number in `pos`".into())
}

fn candidate(tag: &BytesStart<'_>) -> Result<Candidate, Fault> {
    let [cui, matched, name, types, match_map, places] =
        values(tag, ["cui", "umls_concept", "preferred_name", "semtypes", "matchmap", "pos_info"])?;
    let match_map_of =
        |entry: &[Number; 5]| MatchMap { text_match_start: entry[0], text_match_end: entry[1] };
    Ok(Candidate {
        cui: cui.into(),
        candidate_matched: matched.into(),
        candidate_preferred: name.into(),
        sem_types: items(&types).map(Into::into).collect(),
        // `[[From,To],[From,To],Variation]`, with the phrase's side first.
        match_maps: numbers(&match_map)?.as_chunks().0.iter().map(match_map_of).collect(),
        places: numbers(&places)?
            .as_chunks()
            .0
            .iter()
            .map(|&[start_pos, length]| Place { start_pos, length })
            .collect(),
    })
}

impl Request {
    /// Each name belongs at one place in the tree, and always to the item that was opened there last.
    fn open(&mut self, tag: &BytesStart<'_>) -> Result<(), Fault> {
        let name = tag.name().into_inner();
        let stray = || format!("<{name}> is out of place");
        match name {
            "aa_data" => {
                let [short, long] = values(tag, ["aa", "expansion"])?.map(Into::into);
                self.short_forms.push(ShortForm { short, long });
            }
            "utterance" => {
                let [ui, pos, sentence] = values(tag, ["ui", "pos", "sentence"])?;
                if self.utterances.len() == MAX_UTTERANCES || ui.len() > MAX_ID {
                    return Err(format!(
                        "it has over {MAX_UTTERANCES} utterances, or an id of over {MAX_ID} bytes"
                    )
                    .into());
                }
                let ui = ui.into();
                let pos = number(&pos)?;
                let sentence = sentence.into();
                self.utterances.push(Utterance { ui, pos, sentence, phrases: Vec::new() });
            }
            "phrase" => {
                let [pos, text] = values(tag, ["pos", "noun_phrase"])?;
                let phrase = AskedPhrase { pos: number(&pos)?, text: text.into(), ..AskedPhrase::default() };
                self.utterances.last_mut().ok_or_else(stray)?.phrases.push(phrase);
            }
            "phrase_element" => {
                let [syntax_type] = values(tag, ["type"])?.map(Into::into);
                let unit = SyntaxUnit { syntax_type, ..SyntaxUnit::default() };
                self.asked().ok_or_else(stray)?.phrase.syntax_units.push(unit);
            }
            "field" => {
                let unit =
                    self.asked().and_then(|asked| asked.phrase.syntax_units.last_mut()).ok_or_else(stray)?;
                match values(tag, ["name", "value"])? {
                    [name, list] if name == "inputmatch" => unit.input_match = list.replace(',', " "),
                    [name, list] if name == "tokens" => {
                        unit.tokens = Some(items(&list).map(Into::into).collect())
                    }
                    _ => {}
                }
            }
            "mapping" => self.asked().ok_or_else(stray)?.phrase.mappings.push(Mapping::default()),
            "ambiguity" => self.asked().ok_or_else(stray)?.ambiguities.push(Mapping::default()),
            "candidate" => {
                let asked = self.asked().ok_or_else(stray)?;
                let list =
                    asked.ambiguities.last_mut().or(asked.phrase.mappings.last_mut()).ok_or_else(stray)?;
                list.mapping_candidates.push(candidate(tag)?);
            }
            "serveroption" => self.keeps_alive |= values(tag, ["keepalive"])?[0].eq_ignore_ascii_case("true"),
            _ => {}
        }
        Ok(())
    }

    fn asked(&mut self) -> Option<&mut AskedPhrase> {
        self.utterances.last_mut()?.phrases.last_mut()
    }
}

impl AskedPhrase {
    /// A client other than MetaMap may give only the ambiguities. Each of their senses is then a mapping.
    fn complete(&mut self) {
        if self.phrase.mappings.is_empty() {
            let senses = self.ambiguities.iter().flat_map(|ambiguity| &ambiguity.mapping_candidates);
            self.phrase.mappings.extend(
                senses.map(|ev| Mapping { mapping_candidates: vec![ev.clone()], ..Mapping::default() }),
            );
        }
    }
}
