//! Reading MeSH's XML files of descriptors and of supplementary concept records.
//!
//! A record is one concept, since that is what citations are indexed with. The terms of its narrower and
//! related concepts are its loose names.

use std::io::{BufRead, Read};
use std::path::Path;

use compact_str::CompactString;
use hashbrown::HashMap;
use quick_xml::events::{BytesStart, Event};
use sensemill_core::{Error, IoContext, Result};
use sensemill_disk::interrupt;

use super::mesh_types;
use super::rows::{MAX_ROW, type_name};
use crate::concept::NameKind;
use crate::facts::{FactWriter, Link, List};
use crate::ids::{MESH, cas_number};

/// MeSH nests eight deep.
const MAX_DEPTH: usize = 64;

pub(super) fn starts(start: &str) -> bool {
    start.starts_with('<') && (start.contains("<DescriptorRecord") || start.contains("<SupplementalRecord"))
}

/// The elements that matter, and those above them.
#[derive(Clone, Copy, PartialEq)]
enum Tag {
    Record,
    Id,
    RecordName,
    Concept,
    Term,
    String,
    Note,
    ScopeNote,
    TreeNumber,
    RegistryNumber,
    SemanticType,
    MappedTo,
    Other,
}

impl Tag {
    fn of(name: &str) -> Self {
        match name {
            "DescriptorRecord" | "SupplementalRecord" => Self::Record,
            "DescriptorUI" | "SupplementalRecordUI" => Self::Id,
            "DescriptorName" | "SupplementalRecordName" => Self::RecordName,
            "Concept" => Self::Concept,
            "Term" => Self::Term,
            "String" => Self::String,
            "Note" => Self::Note,
            "ScopeNote" => Self::ScopeNote,
            "TreeNumber" => Self::TreeNumber,
            "RegistryNumber" => Self::RegistryNumber,
            "SemanticTypeUI" => Self::SemanticType,
            "HeadingMappedTo" => Self::MappedTo,
            _ => Self::Other,
        }
    }
}

#[derive(Default)]
struct Record {
    id: String,
    /// From a supplementary record's class.
    usual_type: &'static str,
    /// Files up to 2014 have the Semantic Network's.
    has_types: bool,
    is_in_preferred_concept: bool,
    tree_numbers: Vec<CompactString>,
}

struct Reader<'a, 'w> {
    path: &'a Path,
    out: &'a mut FactWriter<'w>,
    line: u64,
    open: Vec<Tag>,
    text: String,
    record: Record,
    /// A descriptor names its parents only by their places. MeSH has about 65,000.
    tree: HashMap<CompactString, CompactString>,
}

pub(super) fn read(path: &Path, file: &mut dyn BufRead, out: &mut FactWriter<'_>) -> Result<()> {
    let mut reader = Reader {
        path,
        out,
        line: 1,
        open: Vec::new(),
        text: String::new(),
        record: Record::default(),
        tree: HashMap::new(),
    };
    let mut xml = quick_xml::Reader::from_reader(file.take(MAX_ROW));
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        xml.get_mut().set_limit(MAX_ROW);
        match xml.read_event_into(&mut buffer) {
            _ if xml.get_ref().limit() == 0 || reader.text.len() as u64 > MAX_ROW => {
                return Err(reader.fault("an element is longer than 1 MiB"));
            }
            Ok(Event::Eof) if reader.open.is_empty() => return reader.add_parents(),
            Ok(Event::Eof) => return Err(reader.fault("the file is cut short")),
            Ok(event) => reader.take(&event)?,
            Err(quick_xml::Error::Io(cause)) => {
                return Err(std::io::Error::other(cause)).cannot("read", path);
            }
            Err(cause) => return Err(reader.fault(cause)),
        }
        reader.line += memchr::memchr_iter(b'\n', &buffer).count() as u64;
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<CompactString> {
    Some(tag.try_get_attribute(name).ok()??.value.as_ref().into())
}

impl Reader<'_, '_> {
    fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::at_line(self.path, self.line, cause)
    }

    fn take(&mut self, event: &Event<'_>) -> Result<()> {
        match event {
            Event::Start(tag) => self.start(tag)?,
            Event::End(_) => self.end()?,
            _ if self.open.last().is_none_or(|&tag| tag == Tag::Other) => {}
            Event::Text(text) => self.text.push_str(text),
            Event::CData(text) => self.text.push_str(text),
            Event::GeneralRef(name) => {
                let reference = format!("&{};", &**name);
                let meant = quick_xml::escape::unescape(&reference).map_err(|cause| self.fault(cause))?;
                self.text.push_str(&meant);
            }
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, start: &BytesStart<'_>) -> Result<()> {
        if self.open.len() == MAX_DEPTH {
            return Err(self.fault("elements nest more than 64 deep"));
        }
        let tag = Tag::of(start.name().as_ref());
        if tag == Tag::Record {
            interrupt::check()?;
            let usual_type = match attribute(start, "SCRClass").as_deref() {
                Some("1") => "chem",
                Some("2") => "topp",
                Some("3") => "dsyn",
                Some("4") => "orgm",
                Some("5") => "popg",
                Some("6") => "anst",
                // "Male" and "Female" have no place in the tree.
                _ => "cnce",
            };
            self.record = Record { usual_type, ..Record::default() };
        } else if tag == Tag::Concept {
            self.record.is_in_preferred_concept =
                attribute(start, "PreferredConceptYN").as_deref() == Some("Y");
        }
        self.open.push(tag);
        self.text.clear();
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        let text = self.text.trim();
        let record = &mut self.record;
        let id = &record.id;
        let is_preferred = record.is_in_preferred_concept;
        match self.open[..] {
            [.., Tag::Record, Tag::Id] => record.id = format!("{MESH}{text}"),
            [.., Tag::Record] | [.., Tag::Record, Tag::RecordName] if id.is_empty() => {
                return Err(self.fault("the record does not start with its UI"));
            }
            _ if id.is_empty() => {}
            [.., Tag::Record, Tag::RecordName, Tag::String] => {
                self.out.name(id, text, NameKind::Preferred)?
            }
            [.., Tag::Term, Tag::String] if is_preferred => self.out.name(id, text, NameKind::Exact)?,
            [.., Tag::Term, Tag::String] => self.out.name(id, text, NameKind::Loose)?,
            [.., Tag::Record, Tag::Note] => self.out.add(id, List::Definitions, text)?,
            [.., Tag::Concept, Tag::ScopeNote] if is_preferred => {
                self.out.add(id, List::Definitions, text)?
            }
            [.., Tag::RegistryNumber] if is_preferred => {
                self.out.link(id, &cas_number(text).unwrap_or_default(), Link::Loose)?;
            }
            [.., Tag::SemanticType] if is_preferred => {
                let name = type_name(text).map_err(|cause| Error::at_line(self.path, self.line, cause))?;
                self.out.add(id, List::Types, name)?;
                record.has_types = true;
            }
            [.., Tag::TreeNumber] => record.tree_numbers.push(text.into()),
            // A star marks the main one of the headings that a supplementary record is indexed under.
            [.., Tag::MappedTo, _, Tag::Id] => {
                self.out.parent(id, &format!("{MESH}{}", text.trim_start_matches('*')))?
            }
            [.., Tag::Record] => self.end_record()?,
            _ => {}
        }
        self.open.pop();
        self.text.clear();
        Ok(())
    }

    fn end_record(&mut self) -> Result<()> {
        let Record { id, usual_type, has_types, tree_numbers, .. } = std::mem::take(&mut self.record);
        if !has_types {
            mesh_types::add(&id, tree_numbers.iter().map(CompactString::as_str), usual_type, self.out)?;
        }
        self.tree.extend(tree_numbers.into_iter().map(|number| (number, id.as_str().into())));
        Ok(())
    }

    fn add_parents(self) -> Result<()> {
        for (number, id) in &self.tree {
            if let Some(parent) = number.rsplit_once('.').and_then(|(above, _)| self.tree.get(above)) {
                self.out.parent(id, parent)?;
            }
        }
        Ok(())
    }
}
