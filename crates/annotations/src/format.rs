//! The formats, and what each writes around its documents.

use std::io;

use sensemill_core::Document;

use crate::bioc::{Bioc, Json, Xml};
use crate::pubtator::PubTator;
use crate::table::{self, Table};
use crate::writer::{JsonLines, Writer};

/// A way to write answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// An object for each answer.
    JsonLines,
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
    pub fn header(self) -> String {
        match self {
            Self::JsonLines | Self::PubTator => String::new(),
            Self::Csv => table::COLUMNS.join(",") + "\n",
            Self::BiocXml => Xml::HEADER.into(),
            Self::BiocJson => Json::HEADER.into(),
        }
    }

    /// What each document starts with, and the first of a file must lose.
    pub fn separator(self) -> &'static str {
        if self == Self::BiocJson { Json::SEPARATOR } else { "" }
    }

    /// What comes after the last document.
    pub fn footer(self) -> &'static str {
        match self {
            Self::JsonLines | Self::Csv | Self::PubTator => "",
            Self::BiocXml => Xml::FOOTER,
            Self::BiocJson => Json::FOOTER,
        }
    }

    /// Appends what comes before a document's answers.
    pub fn start<'d>(self, document: &'d Document, out: &mut Vec<u8>) -> io::Result<Box<dyn Writer + 'd>> {
        Ok(match self {
            Self::JsonLines => Box::new(JsonLines),
            Self::Csv => Box::new(Table::new(document)),
            Self::PubTator => Box::new(PubTator::start(document, out)?),
            Self::BiocXml => Box::new(Bioc::start(Xml, document, out)?),
            Self::BiocJson => Box::new(Bioc::start(Json, document, out)?),
        })
    }
}
