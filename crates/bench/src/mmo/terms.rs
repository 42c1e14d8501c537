//! The Prolog terms of one citation.

use std::fmt::{self, Write};
use std::ops::Range;

use sensemill_core::{Document, SemanticType, Sense, stable_hash};

use super::phrases::{Unit, phrases};

const HEADER: &str =
    "args('metamap -qE',[machine_output-[],indicate_citation_end-[]]).\naas([]).\nneg_list([]).\n";
const SOURCES: [&str; 12] =
    ["AOD", "CHV", "CSP", "FMA", "LCH", "LNC", "MSH", "MTH", "NCI", "NDFRT", "SNMI", "SNOMEDCT"];
/// MetaMap counts from the start of the MEDLINE record, in which the title stands about here.
const TITLE_AT: usize = 140;

#[derive(Clone, Copy, PartialEq, PartialOrd, clap::ValueEnum)]
pub enum Era {
    /// No header, positions or sources
    #[value(name = "2005")]
    Y2005,
    /// Every candidate is listed
    #[value(name = "2012")]
    Y2012,
    /// The list of candidates is empty
    #[value(name = "2015")]
    Y2015,
}

struct Writer<'a> {
    document: &'a Document,
    /// The document's, byte for byte in ASCII.
    text: String,
    era: Era,
}

pub fn citation(document: &Document, pmid: usize, era: Era) -> Result<String, fmt::Error> {
    let writer = Writer { document, text: ascii(document.text()), era };
    let mut out = String::from(if era > Era::Y2005 { HEADER } else { "" });
    let sentences: Vec<_> =
        document.sentences().iter().filter(|sentence| !sentence.words.is_empty()).collect();
    for (number, sentence) in sentences.iter().enumerate() {
        let end = sentences.get(number + 1).map_or(writer.text.len(), |next| writer.place(&next.words).start);
        let place = writer.place(&sentence.words).start..end;
        let label = if number == 0 { "ti.1".into() } else { format!("ab.{number}") };
        let text = writer.text[place.clone()].replace('"', "\"\"");
        writeln!(out, "utterance('{pmid}.{label}',\"{text}\"{}).", writer.position(place))?;
        for phrase in phrases(document, sentence, era > Era::Y2005) {
            writer.phrase(&phrase, &mut out)?;
        }
        out.push_str("'EOU'.\n");
    }
    Ok(out)
}

fn ascii(text: &str) -> String {
    let stand_in = |character: char| match character {
        ' '..='~' if character != '\\' => character,
        _ if character.is_alphanumeric() => 'x',
        _ => ' ',
    };
    text.chars()
        .flat_map(|character| std::iter::repeat_n(stand_in(character), character.len_utf8()))
        .collect()
}

fn atom(text: &str) -> String {
    let is_bare = text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if is_bare { text.into() } else { format!("'{}'", ascii(text).replace('\'', "\\'")) }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(","))
}

impl Writer<'_> {
    fn place(&self, words: &Range<usize>) -> Range<usize> {
        let all = self.document.words();
        all[words.start].place().start..all[words.end - 1].place().end
    }

    fn spellings(&self, words: Range<usize>) -> impl Iterator<Item = &str> {
        self.document.words()[words].iter().map(|word| &self.text[word.place()])
    }

    fn tokens(&self, words: Range<usize>) -> String {
        list(self.spellings(words).map(|word| atom(&word.to_lowercase())))
    }

    fn position(&self, place: Range<usize>) -> String {
        if self.era > Era::Y2005 {
            format!(",{}/{},[]", TITLE_AT + place.start, place.len())
        } else {
            String::new()
        }
    }

    fn phrase(&self, units: &[Unit<'_>], out: &mut String) -> fmt::Result {
        // Match maps count function words only in a composite phrase.
        let is_composite = units
            .array_windows()
            .any(|[unit, next]| unit.function.is_none() && next.function == Some("prep"));
        let mut syntax = Vec::new();
        let mut candidates = Vec::new();
        let mut mappings = vec![Vec::new()];
        let mut position = 1;
        for (at, unit) in units.iter().enumerate() {
            let kind = unit.function.unwrap_or(if at + 1 == units.len() { "head" } else { "mod" });
            syntax.push(format!(
                "{kind}([lexmatch([{}]),inputmatch({}),tag({}),tokens({})])",
                atom(&self.text[self.place(&unit.words)].to_lowercase()),
                list(self.spellings(unit.words.clone()).map(atom)),
                unit.function.unwrap_or("noun"),
                self.tokens(unit.words.clone())
            ));
            if let Some(span) = unit.span {
                let senses = self.document.senses(span);
                let evs: Vec<_> =
                    senses.map(|sense| self.ev(sense, unit.words.clone(), position, -861)).collect();
                let extended = |mapping: &Vec<String>| {
                    evs.iter().map(|ev| [mapping, std::slice::from_ref(ev)].concat()).collect::<Vec<_>>()
                };
                mappings = mappings.iter().flat_map(extended).collect();
                candidates.extend(evs);
                // Each word also has a weaker candidate, which no mapping takes.
                for (word, name) in unit.words.clone().zip(self.spellings(unit.words.clone())) {
                    let sense = Sense { cui: name, name, types: &[] };
                    candidates.push(self.ev(sense, word..word + 1, position + word - unit.words.start, -627));
                }
            }
            if is_composite || unit.function.is_none() {
                position += unit.words.len();
            }
        }
        let place = self.place(&(units[0].words.start..units[units.len() - 1].words.end));
        writeln!(
            out,
            "phrase({},{}{}).",
            atom(&self.text[place.clone()]),
            list(syntax),
            self.position(place)
        )?;
        let count = candidates.len();
        match self.era {
            Era::Y2005 => writeln!(out, "candidates({}).", list(candidates))?,
            Era::Y2012 => writeln!(out, "candidates({count},0,0,{count},{}).", list(candidates))?,
            Era::Y2015 => writeln!(out, "candidates({count},0,0,{count},[]).")?,
        }
        let mappings = mappings.into_iter().filter(|evs| !evs.is_empty());
        writeln!(out, "mappings({}).", list(mappings.map(|evs| format!("map(-888,{})", list(evs)))))
    }

    fn ev(&self, sense: Sense<'_>, words: Range<usize>, position: usize, score: i32) -> String {
        let hash = stable_hash(sense.cui.as_bytes());
        let is_cui = sense
            .cui
            .strip_prefix('C')
            .is_some_and(|digits| digits.len() == 7 && digits.parse::<u32>().is_ok());
        let cui = if is_cui { sense.cui.into() } else { format!("C{:07}", hash % 10_000_000) };
        let in_network = sense.types.iter().filter(|one| one.tui().is_some()).copied();
        let mut types: Vec<_> = in_network.collect();
        if types.is_empty() {
            types.extend(SemanticType::from_index(hash as usize % SemanticType::IN_NETWORK));
        }
        let place = self.place(&words);
        let mut ev = format!(
            "ev({score},'{cui}',{},{},{},{},[[[{position},{}],[1,{}],0]],yes,no",
            atom(&self.text[place.clone()]),
            atom(sense.name),
            self.tokens(words.clone()),
            list(types.iter().map(|one| one.abbreviation().into())),
            position + words.len() - 1,
            words.len()
        );
        if self.era > Era::Y2005 {
            let sources = (0..SOURCES.len()).filter(|bit| hash >> bit & 1 == 1).map(|bit| atom(SOURCES[bit]));
            let flags = if self.era == Era::Y2015 { "0,0" } else { "0" };
            ev += &format!(",{},[{}/{}],{flags}", list(sources), TITLE_AT + place.start, place.len());
        }
        ev + ")"
    }
}
