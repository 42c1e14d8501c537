//! PubMed XML: baseline and update files of any year, and what E-utilities give.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use memchr::memmem;
use quick_xml::events::{BytesStart, Event};
use sensemill_core::{Error, Identity, Pmid, Result};
use sensemill_disk::bytes::text;

use super::headings;
use super::mapping::{EXPANSION, Mappers, Passages, keep};
use crate::lines::LineNumbers;
use crate::xml::{Fault, RecordFinder, explain, push_characters};
use crate::{Batch, Chunk, Reader};

static RECORDS: LazyLock<RecordFinder> = LazyLock::new(|| {
    RecordFinder::new(&["MedlineCitation", "BookDocument", "DeleteCitation", "DeleteDocument"])
});
static TEXT_ENDS: LazyLock<[memmem::Finder<'_>; 2]> =
    LazyLock::new(|| ["</ArticleTitle>", "</AbstractText>"].map(memmem::Finder::new));

type Parser<'a> = quick_xml::Reader<&'a [u8]>;

pub(crate) struct PubmedReader {
    pub(crate) mappers: Arc<Mappers>,
    /// Whether a root element holds the citations, and must be closed.
    pub(crate) is_set: bool,
    /// Whether only the indexing is wanted.
    pub(crate) skips_text: bool,
}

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
        self.mappers.with(|mapper| {
            RECORDS.for_each(chunk, self.is_set.then_some("Set"), |record| {
                let mut line = || numbers.at(record.place.start);
                if record.name.starts_with("Delete") {
                    // Leaving this record out would keep citations that NLM has withdrawn.
                    let deleted = record.bytes(chunk).and_then(|bytes| read_deletions(&text(bytes), batch));
                    return deleted.map_err(|cause| Error::at_line(chunk.path(), line(), explain(&cause)));
                }
                let read = record.bytes(chunk).and_then(|bytes| {
                    let (start, rest) = bytes.split_at(end_of_text(bytes));
                    Ok((read_citation(&text(start))?, if rest.is_empty() { start } else { rest }))
                });
                match read {
                    Ok((((pmid, revision), passages), rest)) => {
                        let identity = Identity::Citation { id: &pmid.to_string(), pmid, revision };
                        let passages = if self.skips_text { Passages::default() } else { passages };
                        let document = keep(batch, mapper, identity, &passages, None)?;
                        headings::push_from_xml(rest, self.mappers.vocabulary.as_ref(), document)?;
                    }
                    Err(cause) => batch.reject(line(), record.place.len(), explain(&cause)),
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

/// Where a record's title and abstract end. Its authors, headings and so on follow.
fn end_of_text(record: &[u8]) -> usize {
    let [title, summary] =
        TEXT_ENDS.each_ref().map(|end| end.find_iter(record).last().map(|at| at + end.needle().len()));
    title.map_or(record.len(), |title| title.max(summary.unwrap_or(0)))
}

fn read_citation(record: &str) -> Result<((Pmid, u32), Passages), Fault> {
    let mut parser = Parser::from_str(record);
    let mut depth = 0;
    let mut is_in_abstract = false;
    let mut identity = None;
    let mut title = None;
    let mut book_title = String::new();
    let mut parts = Vec::new();
    loop {
        match parser.read_event()? {
            // PMIDs and titles deeper down are those of other citations.
            Event::Start(tag) => match tag.name().as_ref() {
                "PMID" if depth == 1 => identity = Some(read_pmid(&mut parser, &tag)?),
                "ArticleTitle" if depth <= 2 => title = Some(read_text(&mut parser)?),
                "BookTitle" => book_title = read_text(&mut parser)?,
                "AbstractText" if is_in_abstract => parts.push(read_text(&mut parser)?),
                name => {
                    depth += 1;
                    is_in_abstract |= name == "Abstract";
                }
            },
            Event::End(tag) => {
                depth -= 1;
                is_in_abstract &= tag.name().as_ref() != "Abstract";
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
/// `CO<sub>2</sub>` is one word, and citation marks are blanked.
fn read_text(parser: &mut Parser<'_>) -> Result<String, Fault> {
    let mut text = String::new();
    let mut depth = 1;
    let mut superscripts = Vec::new();
    while depth > 0 {
        match parser.read_event()? {
            // MathML may repeat a formula in TeX.
            Event::Start(tag) if tag.local_name().as_ref() == "annotation" => {
                _ = parser.read_to_end(tag.name())?
            }
            Event::Start(tag) => {
                depth += 1;
                if tag.name().as_ref() == "sup" {
                    superscripts.push(text.len()..text.len());
                }
            }
            Event::End(tag) => {
                depth -= 1;
                if let Some(superscript) = superscripts.last_mut().filter(|_| tag.name().as_ref() == "sup") {
                    superscript.end = text.len();
                }
            }
            Event::Eof => return Err("an element is not closed".into()),
            event => push_characters(&event, &mut text)?,
        }
    }
    // Last first, since the length in bytes may change. As many blanks leave every offset as it was.
    for place in superscripts.into_iter().rev() {
        if is_citation_mark(&text, place.clone()) {
            let blanks = " ".repeat(text[place.clone()].chars().count());
            text.replace_range(place, &blanks);
        }
    }
    // Line breaks in XML are only layout, and two of them would end a sentence.
    Ok(if text.contains('\n') { text.replace("\r\n", "\n").replace('\n', " ") } else { text })
}

/// Whether a superscript points to references, as in `hypertension<sup>3,12</sup>`. Those of `m<sup>2</sup>`,
/// `10<sup>6</sup>`, `Ca<sup>2+</sup>` and `<sup>18</sup>F` are part of a word.
fn is_citation_mark(text: &str, place: Range<usize>) -> bool {
    let Some(mark) = text.get(place.clone()).filter(|mark| mark.len() <= 64) else { return false };
    let is_digit = |c: char| c.is_ascii_digit();
    let is_list = mark.starts_with(is_digit)
        && mark.ends_with(is_digit)
        && mark.chars().all(|c| is_digit(c) || ",-– ".contains(c));
    let before = &text[..place.start];
    let letters = before.chars().rev().take(4).take_while(|c| c.is_alphabetic()).count();
    let is_chi_squared = letters == 3 && before.ends_with("hi") && mark == "2";
    let follows_word = letters >= 3 && !is_chi_squared || before.ends_with(['.', ',', ';']);
    is_list && follows_word && !text[place.end..].starts_with(char::is_alphabetic)
}
