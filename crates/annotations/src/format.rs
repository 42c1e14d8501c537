//! The formats, and what each writes around its documents.

use std::borrow::Cow;
use std::io;

use sensemill_core::Document;

use crate::bioc::{Bioc, Json, Xml};
use crate::pubtator::PubTator;
use crate::table::{self, Table};
use crate::writer::{JsonItems, JsonLines, Writer};

/// A way to write answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// An object for each answer.
    JsonLines,
    /// `{"answers": [...]}`.
    Json,
    /// A row for each answer, with its sentence.
    Csv,
    /// Each document's text, and a line for each answer.
    PubTator,
    /// A BioC collection in XML.
    BiocXml,
    /// A BioC collection in JSON.
    BiocJson,
}

impl Format {
    /// What comes before the first document.
    fn header(self) -> String {
        match self {
            Self::JsonLines | Self::PubTator => String::new(),
            Self::Json => r#"{"answers":["#.into(),
            Self::Csv => table::COLUMNS.join(",") + "\n",
            Self::BiocXml => Xml::HEADER.into(),
            Self::BiocJson => Json::HEADER.into(),
        }
    }

    /// What comes after the last document.
    fn footer(self) -> &'static str {
        match self {
            Self::JsonLines | Self::Csv | Self::PubTator => "",
            Self::Json => "]}\n",
            Self::BiocXml => Xml::FOOTER,
            Self::BiocJson => Json::FOOTER,
        }
    }

    /// Appends what comes before a document's answers.
    pub fn start<'d>(self, document: &'d Document, out: &mut Vec<u8>) -> io::Result<Box<dyn Writer + 'd>> {
        Ok(match self {
            Self::JsonLines => Box::new(JsonLines),
            Self::Json => Box::new(JsonItems),
            Self::Csv => Box::new(Table::new(document)),
            Self::PubTator => Box::new(PubTator::start(document, out)?),
            Self::BiocXml => Box::new(Bioc::start(Xml, document, out)?),
            Self::BiocJson => Box::new(Bioc::start(Json, document, out)?),
        })
    }
}

/// Makes one file of what [`Writer`]s wrote, perhaps on several threads.
#[derive(Debug)]
pub struct Joiner {
    format: Format,
    has_begun: bool,
}

impl Joiner {
    /// For a file that is still empty.
    pub fn new(format: Format) -> Self {
        Self { format, has_begun: false }
    }

    /// What to write for the next bytes. The header waits for the first, so that a refused input leaves nothing.
    pub fn next<'b>(&mut self, bytes: &'b [u8]) -> Cow<'b, [u8]> {
        if self.has_begun || bytes.is_empty() {
            return bytes.into();
        }
        self.has_begun = true;
        // In JSON each item brings the comma before it.
        let comma = usize::from(matches!(self.format, Format::Json | Format::BiocJson));
        [self.format.header().as_bytes(), &bytes[comma..]].concat().into()
    }

    /// What ends the file.
    pub fn end(&self) -> String {
        let header = if self.has_begun { String::new() } else { self.format.header() };
        header + self.format.footer()
    }
}
