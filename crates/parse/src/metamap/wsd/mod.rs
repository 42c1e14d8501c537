//! What `metamap -y` sends its WSD server: one utterance with its mappings, and the citation as plain text.

mod citation;
mod expansion;
mod xml;

use sensemill_core::{Document, Error, Result};

use super::tree::Number;
use crate::metamap::assemble::Assembler;
use crate::xml::{Fault, explain};
use citation::{Citation, Splitter};
use xml::{AskedPhrase, Request, Utterance};

/// Stands for the position of an utterance that is not found in its citation. No ev lies so far on.
const NOWHERE: u64 = u32::MAX as u64;
/// How far after the last phrase the next one's text is looked for.
const MAX_GAP: usize = 64;

/// A request, as the same kind of document that MetaMap's own output gives.
#[derive(Debug)]
pub struct Questions<'a> {
    /// The citation. Only the utterance that was asked about has spans.
    pub document: &'a Document,
    /// What MetaMap wants decided, in phrase order.
    pub ambiguities: Vec<Ambiguity>,
    /// Whether the client will send more requests on this connection.
    pub keeps_alive: bool,
}

/// Senses of one span that MetaMap could not choose among.
#[derive(Debug)]
pub struct Ambiguity {
    /// The utterance's id.
    pub ui: String,
    /// The utterance's number.
    pub utterance: u64,
    /// The phrase's number.
    pub phrase: u64,
    /// The span's index in the document.
    pub span: usize,
    /// Each sense's preferred name, and its place among the span's senses.
    pub senses: Vec<(String, usize)>,
}

/// Reads one request after another.
#[derive(Debug, Default)]
pub struct RequestReader {
    document: Document,
    splitter: Splitter,
}

impl RequestReader {
    /// Reads a `<machine_output>` document.
    pub fn read(&mut self, bytes: &[u8]) -> Result<Questions<'_>> {
        let refuse = |fault: Fault| Error::refused(explain(&fault));
        let mut request = xml::read(&sensemill_disk::bytes::text(bytes)).map_err(refuse)?;
        let ambiguities = self.assemble(&mut request).map_err(refuse)?;
        Ok(Questions { document: &self.document, ambiguities, keeps_alive: request.keeps_alive })
    }

    fn assemble(&mut self, request: &mut Request) -> Result<Vec<Ambiguity>, Fault> {
        let Self { document, splitter } = self;
        document.clear();
        request.short_forms.iter().for_each(|form| document.push_short_form(&form.short, &form.long));
        let mut citation = Citation::new(&request.citation, &request.short_forms);
        let mut ambiguities = Vec::new();
        for utterance in &mut request.utterances {
            let mut origin = NOWHERE;
            if let Some(found) = citation.pass(&utterance.sentence, utterance.first_position()) {
                splitter.push_sentences(found.before, document)?;
                utterance.sentence = found.written;
                origin = found.position;
            }
            utterance.place_phrases(origin);
            utterance.assemble(origin, document, &mut ambiguities)?;
        }
        splitter.push_sentences(citation.rest(), document)?;

        // Ending a sentence has sorted its spans, which so far were known by their order of arrival.
        let mut indexes = vec![0; document.spans().len()];
        for (index, span) in document.spans().iter().enumerate() {
            span.mention.into_iter().for_each(|number| indexes[number as usize] = index);
        }
        for ambiguity in &mut ambiguities {
            ambiguity.span = indexes[ambiguity.span];
            let count = document.senses(&document.spans()[ambiguity.span]).len();
            if ambiguity.senses.iter().any(|&(_, place)| place >= count) {
                return Err("an ambiguity has a candidate that is in no mapping".into());
            }
        }
        Ok(ambiguities)
    }
}

impl Utterance {
    fn first_position(&self) -> Option<u64> {
        let mappings = self.phrases.iter().flat_map(|asked| &asked.phrase.mappings);
        let places = mappings.flat_map(|mapping| &mapping.mapping_candidates).flat_map(|ev| &ev.places);
        places.map(|place| place.start_pos.0).min()
    }

    /// Gives phrases the positions that machine output has and a request lacks.
    fn place_phrases(&mut self, origin: u64) {
        let mut at = 0;
        for AskedPhrase { text, phrase, .. } in &mut self.phrases {
            let near = &self.sentence.as_bytes()[at..self.sentence.len().min(at + text.len() + MAX_GAP)];
            if let Some(gap) = memchr::memmem::find(near, text.as_bytes()).filter(|_| !text.is_empty()) {
                phrase.phrase_start_pos = Some(Number(origin + (at + gap) as u64));
                phrase.phrase_length = Some(Number(text.len() as u64));
                at += gap + text.len();
            }
        }
    }

    fn assemble(&self, origin: u64, document: &mut Document, out: &mut Vec<Ambiguity>) -> Result<(), Fault> {
        let mut assembler = Assembler::default();
        assembler.start_utterance(document, &self.sentence, Some(origin));
        for asked in &self.phrases {
            let first_span = document.spans().len();
            asked.phrase.assemble(&mut assembler, document)?;
            for ambiguity in &asked.ambiguities {
                let mut spans = Vec::new();
                let mut senses = Vec::new();
                for ev in &ambiguity.mapping_candidates {
                    let known = ev.push_to(&mut assembler.readings)?;
                    let (span, place) = assembler.readings.locate(known);
                    spans.push(first_span + span as usize);
                    senses.push((ev.candidate_preferred.clone(), place as usize));
                }
                let Some(&span) = spans.first() else { continue };
                if spans.iter().any(|&other| other != span) || span >= document.spans().len() {
                    return Err("an ambiguity's candidates are not one span of the phrase's mappings".into());
                }
                out.push(Ambiguity {
                    ui: self.ui.clone(),
                    utterance: self.pos,
                    phrase: asked.pos,
                    span,
                    senses,
                });
            }
        }
        assembler.end_utterance(document);
        Ok(())
    }
}
