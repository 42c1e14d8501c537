//! From lines to citations: where one ends, and which one a fault belongs to.

use sensemill_core::{Error, Result};

use super::mappings::{MappingsReader, Part};
use super::phrase::Units;
use super::prolog::{Cursor, Quoting};
use super::terms::{self, Term, UtteranceId};
use crate::metamap::assemble::{Assembler, Fault, Options};
use crate::{Batch, Chunk};

const NO_MAPPINGS: Fault = "a phrase has no mappings term";
const NO_ENDING: Fault = "an utterance has no 'EOU'";

pub(super) fn read(chunk: &Chunk, batch: &mut Batch) -> Result<()> {
    let bytes = chunk.bytes();
    batch.start();
    let mut reader = Citations {
        chunk: bytes,
        batch,
        line: chunk.first_line,
        line_start: 0,
        citation_start: 0,
        citation: Citation::default(),
        unowned: None,
        assembler: Assembler::default(),
        units: Units::default(),
        mappings: MappingsReader::new(bytes),
    };
    let mut rest = bytes;
    while !rest.is_empty() {
        rest = reader.read_line(rest);
        reader.line += 1;
        reader.line_start = bytes.len() - rest.len();
    }
    reader.line -= 1;
    let last_line = bytes[memchr::memrchr(b'\n', bytes).map_or(0, |newline| newline + 1)..].trim_ascii();
    let is_line_whole = matches!(last_line, [] | [.., b'.' | b'>']);
    if chunk.is_last && (reader.citation.is_unfinished() || !is_line_whole) {
        return Err(Error::at_line(
            chunk.path(),
            reader.line,
            "the file is truncated: it ends within a citation",
        ));
    }
    reader.close();
    Ok(())
}

/// What is known of the citation being read.
#[derive(Default)]
struct Citation<'a> {
    has_args: bool,
    has_header: bool,
    last_utterance: Option<UtteranceId<'a>>,
    is_in_utterance: bool,
    has_positions: bool,
    has_endings: bool,
    has_phrases: bool,
    awaits_mappings: bool,
    fault: Option<(u64, Fault)>,
}

impl Citation<'_> {
    /// Files cut down to their utterances and mappings have no endings to miss.
    fn lacks_ending(&self) -> bool {
        self.is_in_utterance && (self.has_endings || self.has_phrases)
    }

    fn is_unfinished(&self) -> bool {
        self.lacks_ending() || self.has_header && self.last_utterance.is_none() && self.fault.is_none()
    }
}

struct Citations<'a, 'b> {
    chunk: &'a [u8],
    batch: &'b mut Batch,
    line: u64,
    line_start: usize,
    citation_start: usize,
    citation: Citation<'a>,
    /// A fault in an utterance with no readable id, which may belong to this citation or to the next.
    unowned: Option<(u64, Fault)>,
    assembler: Assembler<'a>,
    units: Units<'a>,
    mappings: MappingsReader<'a>,
}

impl<'a> Citations<'a, '_> {
    /// Reads the first line of `bytes`, and gives the others.
    #[inline]
    fn read_line(&mut self, bytes: &'a [u8]) -> &'a [u8] {
        let (has_ending, line) = terms::strip_ending(bytes);
        if has_ending {
            self.citation.has_endings = true;
            self.end_utterance();
        }
        let split_line = || {
            let mut cursor = Cursor { rest: line, quoting: Quoting::Raw };
            (cursor.take_line(), cursor.rest)
        };
        let Some((term, rest)) = Term::of(line) else { return split_line().1 };
        if matches!(term, Term::Args | Term::ShortForms | Term::Negations) {
            if self.citation.last_utterance.is_some() || term == Term::Args && self.citation.has_header {
                self.close();
            }
            self.citation.has_header = true;
        }
        // Each writer's quoting can be malformed under the other's, so the likelier one goes first.
        let is_old = self.citation.is_in_utterance && !self.citation.has_positions;
        let [first, second] =
            if is_old { [Quoting::Raw, Quoting::Escaped] } else { [Quoting::Escaped, Quoting::Raw] };
        let outcome = self.read_term(term, Cursor { rest, quoting: first }).or_else(|fault| {
            if split_line().0.contains(&b'\\') {
                self.read_term(term, Cursor { rest, quoting: second })
            } else {
                Err(fault)
            }
        });
        match outcome {
            Err(fault) if self.citation.is_in_utterance || self.citation.last_utterance.is_none() => {
                self.fail(fault)
            }
            Err(fault) => drop(self.unowned.get_or_insert((self.line, fault))),
            Ok(later_lines) => return later_lines,
        }
        split_line().1
    }

    /// Gives the lines after the term's. Changes nothing before the term is known to be well formed.
    #[inline]
    fn read_term(&mut self, term: Term, mut cursor: Cursor<'a>) -> Result<&'a [u8], Fault> {
        let cursor = &mut cursor;
        match term {
            Term::Args => {
                self.assembler.options = cursor.aside(terms::read_args)?;
                self.citation.has_args = true;
                self.batch.restrictions.add(self.assembler.options.restrictions);
                if self.assembler.options.disambiguates {
                    self.batch.wsd_line.get_or_insert(self.line);
                }
            }
            Term::ShortForms => {
                for [short, long] in cursor.aside(terms::read_short_forms)? {
                    self.batch.open().push_short_form(&short, &long);
                }
            }
            Term::Utterance => cursor.aside(|cursor| self.read_utterance(cursor))?,
            Term::Phrase | Term::Mappings if !self.citation.is_in_utterance => {
                return Err("a phrase stands outside any utterance");
            }
            Term::Phrase => {
                self.units.read(cursor)?;
                if self.citation.awaits_mappings {
                    self.fail(NO_MAPPINGS);
                } else if !self.citation.has_phrases && self.batch.open().phrases > 0 {
                    self.fail("mappings come without their phrase");
                }
                self.citation.has_phrases = true;
                self.citation.awaits_mappings = true;
                self.units.assemble(&mut self.assembler, self.batch.open());
            }
            Term::Mappings => self.read_mappings(cursor)?,
            // Candidates are a third of the bytes, and say nothing that the mappings do not.
            Term::Candidates | Term::Negations if cursor.take_line().trim_ascii_end().ends_with(b").") => {}
            Term::Candidates | Term::Negations => return Err("a term is cut short"),
        }
        Ok(cursor.rest)
    }

    fn read_utterance(&mut self, cursor: &mut Cursor<'a>) -> Result<(), Fault> {
        if self.citation.lacks_ending() {
            self.fail(NO_ENDING);
        }
        self.end_utterance();
        let id = UtteranceId::read(cursor)?;
        if self.citation.last_utterance.as_ref().is_some_and(|last| id.starts_citation_after(last)) {
            let inherited = self.unowned.take_if(|_| !id.is_opening());
            self.close();
            self.citation.fault = inherited;
        }
        self.citation.fault = self.citation.fault.or(self.unowned.take());
        if self.citation.last_utterance.is_none() {
            self.assembler.identify(self.batch.open(), id.citation(), id.section());
        }
        self.citation.last_utterance = Some(id);
        self.citation.is_in_utterance = true;
        let after_id = *cursor;
        let (text, start) = terms::read_utterance(cursor).unwrap_or_else(|fault| {
            self.fail(fault);
            *cursor = after_id;
            cursor.take_line();
            Default::default()
        });
        self.citation.has_positions = start.is_some();
        self.assembler.start_utterance(self.batch.open(), &text, start);
        Ok(())
    }

    #[inline(always)]
    fn read_mappings(&mut self, cursor: &mut Cursor<'a>) -> Result<(), Fault> {
        let document = self.batch.documents().len();
        let first_span = self.batch.open().spans().len() as u32;
        let mut record = self.batch.mappings.as_mut();
        record.iter_mut().for_each(|record| record.start_phrase(document, self.line));
        self.mappings.read(cursor, &mut self.assembler.readings, |readings, part| {
            let Some(record) = &mut record else { return };
            let place = |text: &[u8]| {
                let start = text.as_ptr().addr() - self.chunk.as_ptr().addr();
                start..start + text.len()
            };
            match part {
                Part::Ev(candidate, text) => {
                    let (span, sense) = readings.locate(candidate);
                    record.push_ev(first_span + span, sense, place(text));
                }
                Part::Map(text) => record.end_map(place(text)),
                Part::BetterScore => record.start_phrase(document, self.line),
            }
        })?;
        if !std::mem::take(&mut self.citation.awaits_mappings) && self.citation.has_phrases {
            self.fail("mappings come without their phrase");
        } else if let Err(fault) = self.assembler.end_phrase(self.batch.open()) {
            self.fail(fault);
        }
        Ok(())
    }

    fn end_utterance(&mut self) {
        if std::mem::take(&mut self.citation.awaits_mappings) {
            self.fail(NO_MAPPINGS);
        }
        if std::mem::take(&mut self.citation.is_in_utterance) {
            self.assembler.end_utterance(self.batch.open());
        }
    }

    #[cold]
    fn fail(&mut self, fault: Fault) {
        self.citation.fault.get_or_insert((self.line, fault));
    }

    /// Keeps or rejects the citation, and starts the next.
    fn close(&mut self) {
        if self.citation.lacks_ending() {
            self.fail(NO_ENDING);
        }
        self.end_utterance();
        let citation = std::mem::take(&mut self.citation);
        if let Some((line, fault)) = citation.fault.or(self.unowned.take()) {
            self.batch.reject(line, self.line_start - self.citation_start, fault);
            let kept = self.batch.documents().len();
            self.batch.mappings.iter_mut().for_each(|record| record.forget_from(kept));
        } else if citation.last_utterance.is_some() {
            self.batch.lacks_options |= !citation.has_args && !citation.has_positions;
            self.batch.keep();
        }
        self.citation_start = self.line_start;
        self.assembler.options = Options::default();
        self.batch.start();
    }
}
