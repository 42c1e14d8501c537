//! What the XML readers share. Nothing here reads a DTD, and only XML's own five entities are expanded.

use std::ops::Range;

use aho_corasick::packed::{Config, Searcher};
use memchr::memmem;
use quick_xml::events::Event;
use sensemill_core::{Error, Result};

use crate::Chunk;
use crate::lines::LineNumbers;

/// Why a record is damaged.
pub(crate) type Fault = Box<dyn std::error::Error>;

/// The name of the root element, if `head` starts as XML does.
pub(crate) fn root(head: &[u8]) -> Option<String> {
    let head = sensemill_disk::bytes::text(head);
    let mut reader = quick_xml::Reader::from_str(head.trim_start());
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) if tag.starts_with(char::is_alphabetic) => {
                return Some(tag.name().as_ref().chars().take(40).collect());
            }
            Event::Decl(_) | Event::DocType(_) | Event::Comment(_) | Event::PI(_) => {}
            Event::Text(text) if text.trim().is_empty() => {}
            _ => return None,
        }
    }
}

/// Appends whatever characters an event stands for.
#[inline]
pub(crate) fn push_characters(event: &Event<'_>, out: &mut String) -> Result<(), Fault> {
    match event {
        Event::Text(text) => out.push_str(text),
        Event::CData(text) => out.push_str(text),
        Event::GeneralRef(name) => {
            match (name.resolve_char_ref()?, quick_xml::escape::resolve_xml_entity(name)) {
                (Some(character), _) => out.push(character),
                (_, Some(text)) => out.push_str(text),
                _ => return Err(format!("the entity &{:.40}; is not one of XML's own", &**name).into()),
            }
        }
        _ => {}
    }
    Ok(())
}

/// Finds records by their tags alone, many times as fast as a parser passes over them.
pub(crate) struct RecordFinder {
    tags: Searcher,
    names: &'static [&'static str],
}

/// A record, from its start tag to its end tag.
pub(crate) struct Record {
    pub(crate) name: &'static str,
    pub(crate) place: Range<usize>,
    /// False if another record, or the end of the bytes, comes before its end tag.
    pub(crate) is_closed: bool,
}

impl RecordFinder {
    /// For elements of these names, which do not nest.
    pub(crate) fn new(names: &'static [&'static str]) -> Self {
        // Without their "<" the names start with rare bytes, which is what the vector search goes by.
        let build = |config: &Config| config.builder().extend(names).extend(["<!--", "<![CDATA["]).build();
        let tags = build(&Config::new()).or_else(|| build(Config::new().only_rabin_karp(true)));
        Self { tags: tags.expect("a few short patterns"), names }
    }

    /// The next tag of a record from `at` on: the record's name, whether the tag is an end tag, and its bytes.
    fn next_tag(&self, bytes: &[u8], mut at: usize) -> Option<(&'static str, bool, Range<usize>)> {
        loop {
            let found = self.tags.find_in(bytes, (at..bytes.len()).into())?;
            let pattern = found.pattern().as_usize();
            let before = &bytes[..found.start()];
            let rest = &bytes[found.end()..];
            at = found.end();
            let Some(name) = self.names.get(pattern) else {
                at += memmem::find(rest, [b"-->", b"]]>"][pattern - self.names.len()])?;
                continue;
            };
            let is_end = before.ends_with(b"</");
            if (is_end || before.ends_with(b"<")) && b">/ \t\r\n".contains(rest.first()?) {
                let start = found.start() - 1 - usize::from(is_end);
                return Some((name, is_end, start..at + memchr::memchr(b'>', rest)? + 1));
            }
        }
    }

    fn records<'a>(&'a self, bytes: &'a [u8]) -> impl Iterator<Item = Record> {
        let mut at = 0;
        std::iter::from_fn(move || {
            let (name, is_end, tag) = self.next_tag(bytes, at)?;
            let (end, is_closed) = match is_end || bytes[tag.clone()].ends_with(b"/>") {
                true => (tag.end, !is_end),
                false => match self.next_tag(bytes, tag.end) {
                    Some((other, true, end)) => (end.end, other == name),
                    Some((_, false, next)) => (next.start, false),
                    None => (bytes.len(), false),
                },
            };
            at = end;
            Some(Record { name, place: tag.start..end, is_closed })
        })
    }

    /// For [`Reader::cut`](crate::Reader::cut).
    pub(crate) fn cut(&self, bytes: &[u8]) -> Option<usize> {
        self.records(bytes)
            .last()
            .map(|record| if record.is_closed { record.place.end } else { record.place.start })
    }

    /// Calls `each` with every record of a chunk. The last chunk must go on to close the root, if there is
    /// one, whose name ends in `root`.
    pub(crate) fn for_each(
        &self,
        chunk: &Chunk,
        root: Option<&str>,
        mut each: impl FnMut(Record) -> Result<()>,
    ) -> Result<()> {
        let mut end = 0;
        let records: Vec<_> = self.records(chunk.bytes()).inspect(|record| end = record.place.end).collect();
        let tail = sensemill_disk::bytes::text(&chunk.bytes()[end..]);
        let closes = |tag: &str, root: &str| {
            let tag = tag.split_once('>').map_or("", |(tag, _)| tag.trim_end());
            tag.starts_with('/') && tag.ends_with(root)
                || tag.strip_suffix('/').is_some_and(|tag| tag.trim_end().ends_with(root))
        };
        if chunk.is_last && root.is_some_and(|root| !tail.split('<').any(|tag| closes(tag, root))) {
            let line = LineNumbers::new(chunk).at(chunk.bytes().trim_ascii_end().len());
            return Err(Error::at_line(
                chunk.path(),
                line,
                "the file is truncated: its root element is not closed",
            ));
        }
        records.into_iter().try_for_each(&mut each)
    }
}

impl Record {
    /// Its bytes, unless it is broken off.
    pub(crate) fn bytes<'a>(&self, chunk: &'a Chunk) -> Result<&'a [u8], Fault> {
        match self.is_closed {
            true => Ok(&chunk.bytes()[self.place.clone()]),
            false => Err(format!("<{}> lacks its start or end tag", self.name).into()),
        }
    }
}

/// A fault with the causes behind it, which hold the detail of a parser's errors.
pub(crate) fn explain(fault: &Fault) -> String {
    let causes = std::iter::successors(Some(&**fault), |fault| fault.source());
    format!("{:.200}", causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
}
