//! `<collection>`, read a `<document>` at a time.

use std::sync::{Arc, LazyLock};

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use sensemill_core::Result;
use sensemill_disk::bytes::text;

use super::record::{Annotation, Location, Part};
use crate::lines::LineNumbers;
use crate::text::mapping::{EXPANSION, Mappers};
use crate::xml::{Fault, RecordFinder, explain, push_characters};
use crate::{Batch, Chunk, Reader};

static RECORDS: LazyLock<RecordFinder> = LazyLock::new(|| RecordFinder::new(&["document"]));

type Parser<'a> = quick_xml::Reader<&'a [u8]>;

pub(crate) struct BiocXmlReader(pub(crate) Arc<Mappers>);

impl Reader for BiocXmlReader {
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        RECORDS.cut(bytes)
    }

    fn expansion(&self) -> usize {
        EXPANSION
    }

    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()> {
        let mut numbers = LineNumbers::new(chunk);
        self.0.with(|mapper| {
            RECORDS.for_each(chunk, Some("collection"), |record| {
                let line = numbers.at(record.place.start);
                match record.bytes(chunk).and_then(|bytes| read_document(&text(bytes))) {
                    Ok(document) => document.keep(line, batch, mapper)?,
                    Err(cause) => batch.reject(line, record.place.len(), explain(&cause)),
                }
                Ok(())
            })
        })
    }
}

fn read_document(record: &str) -> Result<Part, Fault> {
    let mut parser = Parser::from_str(record);
    parser.config_mut().expand_empty_elements = true;
    parser.read_event()?;
    read_part(&mut parser, "passage")
}

/// Reads to the end of the open document, passage or sentence. Only elements called `inner` nest in it.
fn read_part(parser: &mut Parser<'_>, inner: &str) -> Result<Part, Fault> {
    let mut part = Part::default();
    while let Some(tag) = next_child(parser)? {
        match tag.name().as_ref() {
            "passage" if inner == "passage" => part.passages.push(read_part(parser, "sentence")?),
            "sentence" if inner == "sentence" => part.sentences.push(read_part(parser, "")?),
            "id" => part.id = read_text(parser)?.into(),
            "offset" => part.offset = number(&read_text(parser)?)?,
            "text" => part.text = Some(read_text(parser)?),
            "annotation" => part.annotations.push(read_annotation(parser)?),
            _ => _ = parser.read_to_end(tag.name())?,
        }
    }
    Ok(part)
}

fn read_annotation(parser: &mut Parser<'_>) -> Result<Annotation, Fault> {
    let mut annotation = Annotation::default();
    while let Some(tag) = next_child(parser)? {
        let content = read_text(parser)?;
        match tag.name().as_ref() {
            "infon" => _ = annotation.infons.insert(attribute(&tag, "key")?, content.into()),
            "text" => annotation.text = Some(content),
            "location" => annotation.locations.push(Location {
                offset: number(&attribute(&tag, "offset")?)?,
                length: number(&attribute(&tag, "length")?)?,
            }),
            _ => {}
        }
    }
    Ok(annotation)
}

fn next_child<'a>(parser: &mut Parser<'a>) -> Result<Option<BytesStart<'a>>, Fault> {
    loop {
        match parser.read_event()? {
            Event::Start(tag) => return Ok(Some(tag)),
            Event::End(_) => return Ok(None),
            Event::Eof => return Err("an element is not closed".into()),
            _ => {}
        }
    }
}

fn read_text(parser: &mut Parser<'_>) -> Result<String, Fault> {
    let mut content = String::new();
    loop {
        match parser.read_event()? {
            Event::End(_) => return Ok(content),
            Event::Start(_) | Event::Eof => {
                return Err("an element that should hold only text holds more".into());
            }
            // XML makes one character of a line's end, whatever the file has.
            Event::Text(text) => content.push_str(&text.replace("\r\n", "\n")),
            event => push_characters(&event, &mut content)?,
        }
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Result<String, Fault> {
    let attribute =
        tag.try_get_attribute(name)?.ok_or_else(|| format!("<{}> has no {name}", tag.name().as_ref()))?;
    Ok(attribute.normalized_value(XmlVersion::Implicit1_0)?.into())
}

fn number(text: &str) -> Result<usize, Fault> {
    text.trim().parse().map_err(|_| format!("\"{text:.20}\" is not an offset or a length").into())
}
