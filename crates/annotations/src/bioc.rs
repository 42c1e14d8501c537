//! BioC: passages, each with its annotations. Offsets count characters, as PubTator's own BioC does.

use std::io::{self, Write};
use std::ops::Range;

use sensemill_core::{Document, Offsets};
use sensemill_disambiguate::Answer;
use serde_json::json;

use crate::passages::{blanked, offsets_in_text, passages};
use crate::writer::{NO_CONCEPT, Writer, annotation_type, rounded};

pub(crate) struct Passage<'a> {
    kind: &'static str,
    offset: u64,
    text: &'a str,
    is_first: bool,
}

pub(crate) struct Annotation<'a> {
    id: usize,
    infons: Vec<(&'static str, String)>,
    offsets: Range<u64>,
    text: &'a str,
    is_first: bool,
}

/// How XML or JSON spells each part.
pub(crate) trait Syntax {
    const PASSAGE_END: &str;
    const DOCUMENT_END: &str;

    fn start_document(&self, id: &str, out: &mut Vec<u8>) -> io::Result<()>;
    fn start_passage(&self, passage: &Passage<'_>, out: &mut Vec<u8>) -> io::Result<()>;
    fn annotation(&self, annotation: &Annotation<'_>, out: &mut Vec<u8>) -> io::Result<()>;
}

pub(crate) struct Bioc<'d, S> {
    syntax: S,
    document: &'d Document,
    offsets: Offsets<'d>,
    passages: Vec<Range<usize>>,
    started_passages: usize,
    annotations: usize,
    annotations_before_passage: usize,
}

impl<'d, S: Syntax> Bioc<'d, S> {
    pub(crate) fn start(syntax: S, document: &'d Document, out: &mut Vec<u8>) -> io::Result<Self> {
        syntax.start_document(&document.id, out)?;
        let mut writer = Self {
            syntax,
            document,
            offsets: offsets_in_text(document),
            passages: passages(document),
            started_passages: 0,
            annotations: 0,
            annotations_before_passage: 0,
        };
        writer.start_passages(writer.passages[0].start, out)?;
        Ok(writer)
    }

    /// Goes on to the passage that holds this byte.
    fn start_passages(&mut self, byte: usize, out: &mut Vec<u8>) -> io::Result<()> {
        while let Some(place) = self.passages.get(self.started_passages).filter(|next| next.start <= byte) {
            let is_first = self.started_passages == 0;
            if !is_first {
                out.extend(S::PASSAGE_END.as_bytes());
            }
            let kind = match self.passages.len() {
                1 => "text",
                _ if is_first => "title",
                _ => "abstract",
            };
            let offset = self.offsets.of(place.start..place.start).start;
            let text = &self.document.text()[place.clone()];
            self.syntax.start_passage(&Passage { kind, offset, text, is_first }, out)?;
            self.started_passages += 1;
            self.annotations_before_passage = self.annotations;
        }
        Ok(())
    }
}

impl<S: Syntax> Writer for Bioc<'_, S> {
    fn push(&mut self, answer: &Answer<'_>, out: &mut Vec<u8>) -> io::Result<()> {
        let place = self.document.place(&self.document.spans()[answer.span]);
        if place.is_empty() {
            return Ok(());
        }
        self.start_passages(place.start, out)?;
        let mut infons = vec![
            ("type", annotation_type(answer)),
            ("identifier", answer.choice.unwrap_or(NO_CONCEPT).into()),
        ];
        if let Some(chosen) = answer.chosen() {
            infons.push(("name", chosen.name.into()));
            infons.push(("probability", rounded(chosen.probability)));
        }
        infons.extend(answer.none.map(|none| ("none", rounded(none))));
        let annotation = Annotation {
            id: self.annotations,
            infons,
            offsets: self.offsets.of(place),
            text: answer.text,
            is_first: self.annotations == self.annotations_before_passage,
        };
        self.annotations += 1;
        self.syntax.annotation(&annotation, out)
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        self.start_passages(usize::MAX, out)?;
        write!(out, "{}{}", S::PASSAGE_END, S::DOCUMENT_END)
    }
}

pub(crate) struct Xml;

impl Xml {
    pub(crate) const HEADER: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE collection SYSTEM \
        \"BioC.dtd\">\n<collection><source>sensemill</source><date></date><key></key>\n";
    pub(crate) const FOOTER: &str = "</collection>\n";
}

/// XML has no way to write most control characters, and reads a bare CR as LF.
fn escaped(text: &str) -> String {
    let allowed =
        blanked(text, |character| matches!(character, '\t' | '\n' | '\r' | ' '..='\u{FFFD}' | '\u{10000}'..));
    quick_xml::escape::partial_escape(allowed).replace('\r', "&#13;")
}

impl Syntax for Xml {
    const PASSAGE_END: &str = "</passage>\n";
    const DOCUMENT_END: &str = "</document>\n";

    fn start_document(&self, id: &str, out: &mut Vec<u8>) -> io::Result<()> {
        writeln!(out, "<document><id>{}</id>", escaped(id))
    }

    fn start_passage(
        &self,
        Passage { kind, offset, text, .. }: &Passage<'_>,
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        let text = escaped(text);
        writeln!(
            out,
            "<passage><infon key=\"type\">{kind}</infon><offset>{offset}</offset><text>{text}</text>"
        )
    }

    fn annotation(&self, annotation: &Annotation<'_>, out: &mut Vec<u8>) -> io::Result<()> {
        write!(out, "<annotation id=\"{}\">", annotation.id)?;
        for (key, value) in &annotation.infons {
            write!(out, "<infon key=\"{key}\">{}</infon>", escaped(value))?;
        }
        let Range { start, end } = annotation.offsets;
        write!(out, "<location offset=\"{start}\" length=\"{}\"/>", end - start)?;
        writeln!(out, "<text>{}</text></annotation>", escaped(annotation.text))
    }
}

pub(crate) struct Json;

impl Json {
    pub(crate) const HEADER: &str = r#"{"source":"sensemill","date":"","key":"","infons":{},"documents":["#;
    pub(crate) const FOOTER: &str = "\n]}\n";
}

fn comma_unless(is_first: bool) -> &'static str {
    if is_first { "" } else { "," }
}

impl Syntax for Json {
    const PASSAGE_END: &str = "]}";
    const DOCUMENT_END: &str = "]}";

    fn start_document(&self, id: &str, out: &mut Vec<u8>) -> io::Result<()> {
        writeln!(out, ",")?;
        write!(out, r#"{{"id":{},"infons":{{}},"annotations":[],"relations":[],"passages":["#, json!(id))
    }

    fn start_passage(&self, passage: &Passage<'_>, out: &mut Vec<u8>) -> io::Result<()> {
        let Passage { kind, offset, text, is_first } = *passage;
        write!(out, r#"{}{{"offset":{offset},"infons":{{"type":"{kind}"}},"#, comma_unless(is_first))?;
        write!(out, r#""text":{},"sentences":[],"relations":[],"annotations":["#, json!(text))
    }

    fn annotation(&self, annotation: &Annotation<'_>, out: &mut Vec<u8>) -> io::Result<()> {
        write!(out, r#"{}{{"id":"{}","infons":{{"#, comma_unless(annotation.is_first), annotation.id)?;
        for (at, (key, value)) in annotation.infons.iter().enumerate() {
            write!(out, r#"{}"{key}":"#, comma_unless(at == 0))?;
            serde_json::to_writer(&mut *out, value)?;
        }
        let Range { start, end } = annotation.offsets;
        write!(
            out,
            r#"}},"text":{},"locations":[{{"offset":{start},"length":{}}}]}}"#,
            json!(annotation.text),
            end - start
        )
    }
}
