//! The input formats, told apart by their first bytes.

use std::path::Path;
use std::sync::Arc;

use memchr::memmem;
use sensemill_core::{Error, Result};
use sensemill_mapper::Mapper;

use crate::metamap::{self, mmo};
use crate::text::mapping::NEEDS_VOCABULARY;
use crate::text::plain::Unit;
use crate::text::table::{self, Columns, TableReader};
use crate::text::{bioc, indexing, jsonl, medline, metamap_lite, plain, pubmed, pubtator};
use crate::{ReadOptions, Reader, xml};

/// Changes whenever any reader would give other documents for the same bytes, so that stored citations
/// are parsed again.
pub const READER_VERSION: u32 = 2;

// The mapper is part of the readers, so a change to it must change their version too.
const _: () = assert!(Mapper::VERSION <= READER_VERSION);

const MAX_TITLE_LINES: usize = 3;
/// How the exports of reference managers start. As prose, their tags, authors and addresses would be trained on.
const BIBLIOGRAPHIES: [(&[u8], &str); 4] = [
    (b"TY  - ", "RIS"),
    (b"%0 Journal", "EndNote's tagged format"),
    (b"@article{", "BibTeX"),
    (b"FN Clarivate", "Web of Science's tagged format"),
];

/// A supported input format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// MetaMap's machine output.
    Mmo,
    /// MetaMap's XML.
    MetaMapXml,
    /// MetaMap's JSON.
    MetaMapJson,
    /// PubMed's XML, of any year.
    PubmedXml,
    /// PubMed's XML for a citation, without a set around it.
    PubmedArticle,
    /// PubMed's tagged text.
    Medline,
    /// Titles and abstracts, with or without another linker's annotations.
    PubTator {
        /// Whether it has them.
        is_annotated: bool,
    },
    /// BioC, with or without another linker's annotations.
    Bioc {
        /// Whether it is JSON and not XML.
        is_json: bool,
        /// Whether it has them.
        is_annotated: bool,
    },
    /// MetaMapLite's JSON, beside its text.
    MetaMapLite,
    /// CSV or TSV with a document in each row.
    Table(Columns),
    /// A JSON object on each line.
    JsonLines,
    /// Plain text.
    Text(Unit),
    /// Rows of a PMID and a concept, which are indexing and no text.
    IndexingTable(indexing::Layout),
}

impl Format {
    /// The format of the input at `path`, from up to 64 KiB of its first bytes.
    pub fn detect(head: &[u8], path: &Path) -> Result<Self> {
        let refuse = |cause: &str| Err(Error::input(path, cause));
        let lines =
            || head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
        // Output that was captured from a terminal starts with banners.
        let has_line = |is_wanted: fn(&[u8]) -> bool| lines().take(40).any(is_wanted);
        let bioc = |is_json| Self::Bioc { is_json, is_annotated: bioc::is_annotated(head) };
        // A note may quote a record. A file of records has at most a title above them.
        let lines_above = if plain::recognises(head, path) { MAX_TITLE_LINES } else { 40 };
        let from_first = |is_start: fn(&[u8]) -> bool| {
            lines().take(1 + lines_above).position(is_start).map(|start| lines().skip(start))
        };
        let first_line = lines().next().unwrap_or_default();
        if let Some((_, name)) = BIBLIOGRAPHIES
            .iter()
            .find(|(start, _)| lines().take(1 + MAX_TITLE_LINES).any(|line| line.starts_with(start)))
        {
            return refuse(&format!(
                "this is {name}, which is not read: export PubMed's format, or JSON Lines"
            ));
        }
        match xml::root(head).as_deref() {
            Some("PubmedArticle" | "PubmedBookArticle" | "MedlineCitation") => Ok(Self::PubmedArticle),
            Some("PubmedArticleSet" | "MedlineCitationSet" | "PubmedBookArticleSet") => Ok(Self::PubmedXml),
            Some("MMOs") => Ok(Self::MetaMapXml),
            Some("collection") => Ok(bioc(false)),
            Some(root) if head.starts_with(b"<?xml") || !plain::recognises(head, path) => {
                refuse(&format!("XML with the root <{root}> is neither PubMed's nor MetaMap's, nor BioC"))
            }
            _ if memmem::find(head, b"\"AllDocuments\"").is_some() => Ok(Self::MetaMapJson),
            _ if bioc::json::recognises(head) => Ok(bioc(true)),
            _ if metamap_lite::recognises(head, path) => Ok(Self::MetaMapLite),
            _ if let Some(columns) = Columns::find(head, path) => Ok(Self::Table(columns)),
            _ if head.trim_ascii().contains(&b'\r')
                && !head.contains(&b'\n')
                && (has_line(starts_a_record) || mmo::recognises(head)) =>
            {
                refuse("its lines end in CR alone: save it with LF or CRLF")
            }
            _ if mmo::recognises(head) => Ok(Self::Mmo),
            _ if has_line(jsonl::recognises) => Ok(Self::JsonLines),
            _ if from_first(medline::starts_record).is_some_and(medline::recognises) => Ok(Self::Medline),
            _ if from_first(pubtator::starts_record).is_some() => {
                Ok(Self::PubTator { is_annotated: lines().any(pubtator::is_annotation) })
            }
            _ if has_line(|line| line.starts_with(b"<MMOs") || line.ends_with(b"</MMOs>")) => {
                Ok(Self::MetaMapXml)
            }
            _ if has_line(is_mmi) => refuse(
                "this is MetaMap's MMI output (-N), which lists concepts without the words around them, and so \
                 holds no context to learn from or choose by: run MetaMap with -q, --XMLn or --JSONn",
            ),
            // Its reader says which fields a record has in place of those that it needs.
            _ if jsonl::is_object(first_line) && path.extension() != Some("json".as_ref()) => {
                Ok(Self::JsonLines)
            }
            _ if matches!(head.trim_ascii_start(), [b'{', ..] | [b'[', b'{' | b'\r' | b'\n', ..]) => refuse(
                "JSON must be MetaMap's, MetaMapLite's, BioC, or JSON Lines: one object on each line, with \"text\", or with \
                 \"title\" and \"abstract\"",
            ),
            _ if plain::recognises(head, path) => Ok(Self::Text(Unit::of(head))),
            _ if table::is_named_as_table(path) => refuse(
                "a table of documents needs a column called text, or title and abstract, and lists no mentions",
            ),
            _ => refuse(
                "not MetaMap machine output (MMO), XML or JSON, PubMed XML, MEDLINE text, PubTator, BioC, \
                 JSON Lines, CSV or plain text in a .txt file",
            ),
        }
    }

    /// The format of an input that is read for its indexing alone.
    pub fn of_indexing(head: &[u8], path: &Path) -> Result<Self> {
        match Self::detect(head, path) {
            Ok(format @ (Self::PubmedXml | Self::PubmedArticle | Self::Medline)) => Ok(format),
            _ => indexing::Layout::of(head).map(Self::IndexingTable).ok_or_else(|| {
                let cause = "indexing is PubMed XML, MEDLINE text, or a table with a column headed `PMID` and \
                             one headed `concept` or `GeneID`";
                Error::input(path, cause)
            }),
        }
    }

    /// Whether its documents depend on the vocabulary.
    pub fn uses_vocabulary(self) -> bool {
        !matches!(self, Self::Mmo | Self::MetaMapXml | Self::MetaMapJson | Self::IndexingTable(_))
    }

    /// Whether `bytes` end with the empty line that ends a record of this format.
    pub(crate) fn ends_record(self, bytes: &[u8]) -> bool {
        matches!(self, Self::PubTator { .. } | Self::Medline)
            && (bytes.ends_with(b"\n\n") || bytes.ends_with(b"\n\r\n"))
    }

    /// Its reader. `path` is for the error when the options lack something.
    pub fn reader(self, options: &ReadOptions, path: &Path) -> Result<Arc<dyn Reader>> {
        let mappers = options.mappers.clone();
        let skips_text = options.is_indexing;
        Ok(match self {
            Self::Mmo => Arc::new(mmo::MmoReader),
            Self::MetaMapXml => Arc::new(metamap::xml::XmlReader),
            Self::MetaMapJson => Arc::new(metamap::json::JsonReader),
            Self::JsonLines => Arc::new(jsonl::JsonLinesReader(mappers)),
            Self::PubTator { is_annotated } if is_annotated || mappers.vocabulary.is_some() => {
                Arc::new(pubtator::PubTatorReader(mappers))
            }
            Self::Bioc { is_json, is_annotated } if is_annotated || mappers.vocabulary.is_some() => {
                match is_json {
                    true => Arc::new(bioc::json::BiocJsonReader(mappers)),
                    false => Arc::new(bioc::xml::BiocXmlReader(mappers)),
                }
            }
            Self::MetaMapLite => Arc::new(metamap_lite::MetaMapLiteReader::new(path, options)?),
            Self::Table(columns) if mappers.vocabulary.is_some() => {
                Arc::new(TableReader { mappers, columns, name: options.name_of(path) })
            }
            Self::Text(_) if mappers.vocabulary.is_none() => {
                return Err(Error::input(
                    path,
                    format_args!("not MetaMap output, and plain {NEEDS_VOCABULARY}"),
                ));
            }
            Self::PubmedXml | Self::PubmedArticle if mappers.vocabulary.is_some() || skips_text => {
                Arc::new(pubmed::PubmedReader { mappers, is_set: self == Self::PubmedXml, skips_text })
            }
            Self::Medline if mappers.vocabulary.is_some() => {
                Arc::new(medline::MedlineReader { mappers, skips_text })
            }
            Self::IndexingTable(layout) => Arc::new(layout),
            Self::Text(unit) => Arc::new(plain::PlainReader { mappers, unit, name: options.name_of(path) }),
            _ => return Err(Error::input(path, format_args!("its {NEEDS_VOCABULARY}"))),
        })
    }
}

fn starts_a_record(line: &[u8]) -> bool {
    jsonl::recognises(line) || medline::starts_record(line) || pubtator::starts_record(line)
}

fn is_mmi(line: &[u8]) -> bool {
    let mut fields = line.split(|&byte| byte == b'|');
    matches!(fields.nth(1), Some(b"MMI" | b"MM" | b"AA" | b"UA")) && fields.count() > 4
}
