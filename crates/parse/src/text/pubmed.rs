//! PubMed XML: baseline and update files of any year, and what E-utilities give.

use std::sync::{Arc, LazyLock};

use memchr::memmem;
use quick_xml::events::{BytesStart, Event};
use sensemill_core::{Error, Pmid, Result};
use sensemill_disk::bytes::text;

use super::mapping::{EXPANSION, Identity, Mappers, Passages, keep};
use crate::lines::LineNumbers;
use crate::xml::{Fault, RecordFinder, explain, push_characters};
use crate::{Batch, Chunk, Reader};

static RECORDS: LazyLock<RecordFinder> = LazyLock::new(|| {
    RecordFinder::new(&["MedlineCitation", "BookDocument", "DeleteCitation", "DeleteDocument"])
});
static TEXT_ENDS: LazyLock<[memmem::Finder<'_>; 2]> =
    LazyLock::new(|| ["</ArticleTitle>", "</AbstractText>"].map(memmem::Finder::new));

type Parser<'a> = quick_xml::Reader<&'a [u8]>;

pub(crate) struct PubmedReader(pub(crate) Arc<Mappers>);

impl Reader for PubmedReader {
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        RECORDS.cut(bytes)
    }

    /// Most of a record is markup, authors and references.
    fn expansion(&self) -> usize {
        EXPANSION / 6
    }

    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()> {
        let mut numbers = LineNumbers::new(chunk);
        self.0.with(|mapper| {
            RECORDS.for_each(chunk, "Set", |record| {
                let mut line = || numbers.at(record.place.start);
                if record.name.starts_with("Delete") {
                    // Leaving this record out would keep citations that NLM has withdrawn.
                    let deleted = record.bytes(chunk).and_then(|bytes| read_deletions(&text(bytes), batch));
                    return deleted.map_err(|cause| Error::at_line(chunk.path(), line(), explain(&cause)));
                }
                match record.bytes(chunk).and_then(|bytes| read_citation(&text(up_to_the_text(bytes)))) {
                    Ok(((pmid, revision), passages)) => {
                        let identity = Identity { id: &pmid.to_string(), pmid: Some(pmid), revision };
                        keep(batch, mapper, identity, &passages, None)?;
                    }
                    Err(cause) => batch.reject(line(), explain(&cause)),
                }
                Ok(())
            })
        })
    }
}

fn read_deletions(record: &str, batch: &mut Batch) -> Result<(), Fault> {
    let mut parser = Parser::from_str(record);
    loop {
        match parser.read_event()? {
            Event::Start(tag) if tag.name().as_ref() == "PMID" => {
                let (pmid, revision) = read_pmid(&mut parser, &tag)?;
                batch.delete(pmid, revision);
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// A record without the authors, headings and so on that follow its title and abstract.
fn up_to_the_text(record: &[u8]) -> &[u8] {
    let [title, summary] =
        TEXT_ENDS.each_ref().map(|end| end.find_iter(record).last().map(|at| at + end.needle().len()));
    &record[..title.map_or(record.len(), |title| title.max(summary.unwrap_or(0)))]
}

fn read_citation(record: &str) -> Result<((Pmid, u32), Passages), Fault> {
    let (mut parser, mut depth, mut is_in_abstract) = (Parser::from_str(record), 0, false);
    let (mut identity, mut title, mut book_title, mut parts) = (None, None, String::new(), Vec::new());
    loop {
        match parser.read_event()? {
            // PMIDs and titles deeper down are those of other citations.
            Event::Start(tag) => match tag.name().as_ref() {
                "PMID" if depth == 1 => identity = Some(read_pmid(&mut parser, &tag)?),
                "ArticleTitle" if depth <= 2 => title = Some(read_text(&mut parser)?),
                "BookTitle" => book_title = read_text(&mut parser)?,
                "AbstractText" if is_in_abstract => parts.push(read_text(&mut parser)?),
                name => (depth, is_in_abstract) = (depth + 1, is_in_abstract || name == "Abstract"),
            },
            Event::End(tag) => {
                (depth, is_in_abstract) = (depth - 1, is_in_abstract && tag.name().as_ref() != "Abstract")
            }
            Event::Eof => break,
            _ => {}
        }
    }
    let parts = [title.as_ref().unwrap_or(&book_title)].into_iter().chain(&parts);
    Ok((identity.ok_or("the citation has no PMID")?, Passages::of(parts.map(|part| part.trim()))))
}

/// The PMID, and its version less one.
fn read_pmid(parser: &mut Parser<'_>, tag: &BytesStart<'_>) -> Result<(Pmid, u32), Fault> {
    let version =
        tag.try_get_attribute("Version")?.map_or(Some(1), |version| version.value.trim().parse().ok());
    let revision = version.and_then(|version: u32| version.checked_sub(1));
    let text = read_text(parser)?;
    let pmid = Pmid::parse(text.trim()).ok_or_else(|| format!("\"{text:.40}\" is not a PMID"))?;
    Ok((pmid, revision.ok_or("a PMID's version is not a number from 1 up")?))
}

/// The characters up to the end of the open element. Inline markup leaves no trace, so that
/// `CO<sub>2</sub>` is one word.
fn read_text(parser: &mut Parser<'_>) -> Result<String, Fault> {
    let (mut text, mut depth) = (String::new(), 1);
    while depth > 0 {
        match parser.read_event()? {
            // MathML may repeat a formula in TeX.
            Event::Start(tag) if tag.local_name().as_ref() == "annotation" => {
                _ = parser.read_to_end(tag.name())?
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            Event::Eof => return Err("an element is not closed".into()),
            event => push_characters(&event, &mut text)?,
        }
    }
    // Line breaks in XML are only layout, and two of them would end a sentence.
    Ok(if text.contains('\n') { text.replace("\r\n", "\n").replace('\n', " ") } else { text })
}
