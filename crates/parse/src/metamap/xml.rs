//! `<MMOs><MMO>…</MMO>…</MMOs>`, as MetaMap has written it since 2009v2. A file may hold several.

use std::sync::LazyLock;

use quick_xml::events::Event;
use sensemill_core::Result;

use super::tree::{Candidate, Citation, CmdOption, Number, Phrase, Scalar};
use crate::lines::LineNumbers;
use crate::xml::{Fault, RecordFinder, explain, push_characters};
use crate::{Batch, Chunk, Reader};

static RECORDS: LazyLock<RecordFinder> = LazyLock::new(|| RecordFinder::new(&["MMO"]));

pub(crate) struct XmlReader;

impl Reader for XmlReader {
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        RECORDS.cut(bytes)
    }

    fn expansion(&self) -> usize {
        1
    }

    fn takes_any_bytes(&self) -> bool {
        true
    }

    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()> {
        let mut numbers = LineNumbers::new(chunk);
        RECORDS.for_each(chunk, Some("MMOs"), |record| {
            let mut line = || numbers.at(record.place.start);
            let citation = record.bytes(chunk).and_then(|bytes| read(&sensemill_disk::bytes::text(bytes)));
            if let Err(cause) = citation.and_then(|citation| Ok(citation.keep(batch, &mut line)?)) {
                batch.reject(line(), record.place.len(), explain(&cause));
            }
            Ok(())
        })
    }
}

fn read(record: &str) -> Result<Citation, Fault> {
    let mut parser = quick_xml::Reader::from_str(record);
    parser.config_mut().expand_empty_elements = true;
    let mut citation = Citation::default();
    let mut text = String::new();
    let mut is_in_mapping = false;
    loop {
        match parser.read_event()? {
            Event::Start(tag) => match tag.name().as_ref() {
                // These say nothing that the mappings do not.
                "Candidates" | "Negations" if !is_in_mapping => _ = parser.read_to_end(tag.name())?,
                name => {
                    is_in_mapping |= name == "Mapping";
                    text.clear();
                    citation.open(name).ok_or_else(|| format!("<{name}> is out of place"))?;
                }
            },
            Event::End(tag) => {
                let name = tag.name().into_inner();
                is_in_mapping &= name != "Mapping";
                citation
                    .close(name, &text)
                    .ok_or_else(|| format!("<{name}> is out of place, or not a number"))?;
            }
            Event::Eof => return Ok(citation),
            event => push_characters(&event, &mut text)?,
        }
    }
}

/// Each name belongs at one place in the tree, and always to the item that was opened there last.
impl Citation {
    fn open(&mut self, name: &str) -> Option<()> {
        match name {
            "AA" => self.short_forms.push(Default::default()),
            "Utterance" => self.utterances.push(Default::default()),
            "Phrase" => self.utterances.last_mut()?.phrases.push(Default::default()),
            "SyntaxUnit" => self.phrase()?.syntax_units.push(Default::default()),
            "Tokens" => self.phrase()?.syntax_units.last_mut()?.tokens = Some(Vec::new()),
            "Mapping" => self.phrase()?.mappings.push(Default::default()),
            "Candidate" => self.phrase()?.mappings.last_mut()?.mapping_candidates.push(Default::default()),
            "MatchMap" => self.candidate()?.match_maps.push(Default::default()),
            "ConceptPI" => self.candidate()?.places.push(Default::default()),
            _ => {}
        }
        Some(())
    }

    fn close(&mut self, name: &str, text: &str) -> Option<()> {
        let word = || text.trim().to_owned();
        let number = || text.trim().parse().ok().map(Number);
        match name {
            "OptName" => self
                .cmd_line
                .get_or_insert_default()
                .options
                .push(CmdOption { opt_name: word(), ..CmdOption::default() }),
            "OptValue" => self.cmd_line.as_mut()?.options.last_mut()?.opt_value = word().into(),
            "UttSection" => self.utterances.last_mut()?.utt_section = word(),
            "MappingScore" => {
                self.phrase()?.mappings.last_mut()?.mapping_score =
                    Scalar::Text(text.trim()).try_into().ok()?
            }
            "AAText" => self.short_forms.last_mut()?.short = word(),
            "AAExp" => self.short_forms.last_mut()?.long = word(),
            "PMID" => self.utterances.last_mut()?.pmid = word(),
            "UttText" => self.utterances.last_mut()?.utt_text = text.replace("\r\n", "\n"),
            "UttStartPos" => self.utterances.last_mut()?.utt_start_pos = Some(number()?),
            "PhraseStartPos" => self.phrase()?.phrase_start_pos = Some(number()?),
            "PhraseLength" => self.phrase()?.phrase_length = Some(number()?),
            "SyntaxType" => self.phrase()?.syntax_units.last_mut()?.syntax_type = word(),
            "InputMatch" => self.phrase()?.syntax_units.last_mut()?.input_match = word(),
            // Corpora with sense tags put their target word in the place of its token.
            "Token" | "Target" => self.phrase()?.syntax_units.last_mut()?.tokens.as_mut()?.push(word()),
            "CandidateCUI" => self.candidate()?.cui = word(),
            "CandidateMatched" => self.candidate()?.candidate_matched = text.into(),
            "CandidatePreferred" => self.candidate()?.candidate_preferred = text.into(),
            "SemType" => self.candidate()?.sem_types.push(word()),
            "TextMatchStart" => self.candidate()?.match_maps.last_mut()?.text_match_start = number()?,
            "TextMatchEnd" => self.candidate()?.match_maps.last_mut()?.text_match_end = number()?,
            "StartPos" => self.candidate()?.places.last_mut()?.start_pos = number()?,
            "Length" => self.candidate()?.places.last_mut()?.length = number()?,
            _ => {}
        }
        Some(())
    }

    fn phrase(&mut self) -> Option<&mut Phrase> {
        self.utterances.last_mut()?.phrases.last_mut()
    }

    fn candidate(&mut self) -> Option<&mut Candidate> {
        self.phrase()?.mappings.last_mut()?.mapping_candidates.last_mut()
    }
}
