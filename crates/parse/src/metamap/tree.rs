//! MetaMap's XML and JSON, which are two spellings of one tree.

use sensemill_core::Document;
use serde::Deserialize;

use super::assemble::{self, Assembler, Ev, Fault, Position, Readings};
use crate::Batch;

/// The parts of a citation that matter, under MetaMap's names.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Citation {
    pub(super) cmd_line: Option<CmdLine>,
    #[serde(default, rename = "AAs")]
    pub(super) short_forms: Vec<ShortForm>,
    pub(super) utterances: Vec<Utterance>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct CmdLine {
    pub(super) options: Vec<CmdOption>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct CmdOption {
    pub(super) opt_name: String,
    /// A string, a number or a list.
    pub(super) opt_value: serde_json::Value,
}

#[derive(Debug, Default, Deserialize)]
pub(super) struct ShortForm {
    #[serde(rename = "AAText")]
    pub(super) short: String,
    #[serde(rename = "AAExp")]
    pub(super) long: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Utterance {
    #[serde(rename = "PMID")]
    pub(super) pmid: String,
    #[serde(default)]
    pub(super) utt_section: String,
    pub(super) utt_text: String,
    pub(super) utt_start_pos: Option<Number>,
    pub(super) phrases: Vec<Phrase>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Phrase {
    pub(super) syntax_units: Vec<SyntaxUnit>,
    pub(super) phrase_start_pos: Option<Number>,
    pub(super) phrase_length: Option<Number>,
    pub(super) mappings: Vec<Mapping>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct SyntaxUnit {
    pub(super) syntax_type: String,
    pub(super) input_match: String,
    pub(super) tokens: Option<Vec<String>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Mapping {
    #[serde(default)]
    pub(super) mapping_score: Score,
    #[serde(alias = "Candidates")]
    pub(super) mapping_candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Candidate {
    #[serde(rename = "CandidateCUI")]
    pub(super) cui: String,
    pub(super) candidate_matched: String,
    pub(super) candidate_preferred: String,
    pub(super) sem_types: Vec<String>,
    pub(super) match_maps: Vec<MatchMap>,
    #[serde(rename = "ConceptPIs")]
    pub(super) places: Vec<Place>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct MatchMap {
    pub(super) text_match_start: Number,
    pub(super) text_match_end: Number,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Place {
    pub(super) start_pos: Number,
    pub(super) length: Number,
}

/// MetaMap's JSON writes numbers as strings.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "Scalar")]
pub(super) struct Number(pub(super) u64);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a whole number")]
pub(super) enum Scalar<'a> {
    Text(&'a str),
    Number(i64),
}

impl TryFrom<Scalar<'_>> for Number {
    type Error = std::num::ParseIntError;

    fn try_from(scalar: Scalar<'_>) -> Result<Self, Self::Error> {
        match scalar {
            Scalar::Text(text) => text.parse().map(Self),
            Scalar::Number(number) => number.to_string().parse().map(Self),
        }
    }
}

/// How good a mapping is. MetaMap writes it negated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "Scalar")]
pub(super) struct Score(u64);

impl TryFrom<Scalar<'_>> for Score {
    type Error = std::num::ParseIntError;

    fn try_from(scalar: Scalar<'_>) -> Result<Self, Self::Error> {
        match scalar {
            Scalar::Text(text) => text.trim_start_matches('-').parse().map(Self),
            Scalar::Number(number) => Ok(Self(number.unsigned_abs())),
        }
    }
}

fn position(start: Number, length: Number) -> Position {
    start.0..start.0.saturating_add(length.0)
}

impl Citation {
    /// Adds it to the batch. `line` is only called when a message needs it.
    pub(super) fn keep(&self, batch: &mut Batch, line: impl FnOnce() -> u64) -> Result<(), Fault> {
        // MetaMap writes a record with no utterance for empty input.
        let Some(first) = self.utterances.first() else { return Ok(()) };
        let mut assembler = Assembler::default();
        for option in self.cmd_line.iter().flat_map(|command| &command.options) {
            assembler.options.note(&option.opt_name, option.opt_value.as_str().unwrap_or_default());
        }
        batch.restrictions.add(assembler.options.restrictions);
        if assembler.options.disambiguates {
            batch.wsd_line.get_or_insert_with(line);
        }
        let document = batch.start();
        assembler.identify(document, &first.pmid, &first.utt_section);
        self.short_forms.iter().for_each(|form| document.push_short_form(&form.short, &form.long));
        for utterance in &self.utterances {
            if utterance.utt_text.is_empty() && !utterance.phrases.is_empty() {
                return Err("an utterance has no UttText");
            }
            assembler.start_utterance(
                document,
                &utterance.utt_text,
                utterance.utt_start_pos.map(|start| start.0),
            );
            for phrase in &utterance.phrases {
                phrase.assemble(&mut assembler, document)?;
            }
            assembler.end_utterance(document);
        }
        batch.keep();
        Ok(())
    }
}

impl Phrase {
    pub(super) fn assemble<'a>(
        &'a self,
        assembler: &mut Assembler<'a>,
        document: &mut Document,
    ) -> Result<(), Fault> {
        if !self.syntax_units.is_empty() {
            let place = self.phrase_start_pos.zip(self.phrase_length);
            assembler.start_phrase(document, place.map(|(start, length)| position(start, length)));
        }
        for unit in &self.syntax_units {
            assembler.start_unit(unit.syntax_type.as_bytes());
            let pieces = unit.input_match.split_ascii_whitespace();
            let words =
                pieces.clone().filter(|piece| piece.contains(|c: char| !c.is_ascii() || c.is_alphanumeric()));
            // Match maps count tokens, so those take the place of pieces that hold other words.
            match unit.tokens.as_ref().filter(|tokens| tokens.len() != words.count()) {
                Some(tokens) => {
                    tokens.iter().for_each(|token| assembler.push_piece(document, token.as_bytes()))
                }
                None => pieces.for_each(|piece| assembler.push_piece(document, piece.as_bytes())),
            }
        }
        let readings = &mut assembler.readings;
        readings.clear();
        // `metamap -b` prints worse mappings too.
        let best = self.mappings.iter().map(|mapping| mapping.mapping_score).max();
        for mapping in self.mappings.iter().filter(|mapping| Some(mapping.mapping_score) == best) {
            readings.start_mapping();
            for ev in &mapping.mapping_candidates {
                let candidate = ev.push_to(readings)?;
                readings.choose(candidate);
            }
        }
        assembler.end_phrase(document)
    }
}

impl Candidate {
    pub(super) fn push_to<'a>(&'a self, readings: &mut Readings<'a>) -> Result<assemble::Candidate, Fault> {
        self.sem_types.iter().try_for_each(|name| readings.push_type(name.as_bytes()))?;
        for MatchMap { text_match_start: from, text_match_end: to } in &self.match_maps {
            readings.push_match(from.0, to.0)?;
        }
        self.places.iter().for_each(|place| readings.push_place(position(place.start_pos, place.length)));
        let matched = self.candidate_matched.as_bytes().into();
        let name = self.candidate_preferred.as_str().into();
        readings.end_ev(Ev { cui: self.cui.as_str().into(), matched, name })
    }
}
