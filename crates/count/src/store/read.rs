//! Reading a citations file.

use std::fmt::Write;

use sensemill_core::{Document, Joint, Pmid, Result, SemanticType};
use sensemill_disk::bytes::{take_bytes, take_number, take_size, take_str};
use sensemill_disk::{Block, BlockFile, Root};

use super::{Key, Segment};
use crate::record::take_type;

/// Reads segments. Reuse one to keep its buffers.
#[derive(Debug, Default)]
pub struct SegmentReader {
    bytes: Vec<u8>,
    keys: Vec<Key>,
    dictionary: Vec<u8>,
    entry_starts: Vec<u32>,
    types: Vec<SemanticType>,
    document: Document,
}

impl SegmentReader {
    /// A segment's citations and deletions, in input order.
    pub fn keys(&mut self, file: &BlockFile, segment: &Segment) -> Result<&[Key]> {
        file.read_packed(segment.keys, &mut self.bytes)?;
        self.keys.clear();
        let mut input = &self.bytes[..];
        while !input.is_empty() {
            self.keys.push(take_key(&mut input).ok_or_else(|| file.malformed())?);
        }
        let citations = self.keys.iter().filter(|key| !matches!(key, Key::Deletion(..))).count();
        if citations == segment.citations as usize { Ok(&self.keys) } else { Err(file.malformed()) }
    }

    /// Calls `each` with the [hash](Key::hash) and document of every citation that is `wanted`, given its
    /// index in the segment and its hash. The document's text is its words alone. Blocks that hold no
    /// wanted citation are not read.
    pub fn documents(
        &mut self,
        file: &BlockFile,
        segment: &Segment,
        wanted: impl Fn(u32, u64) -> bool,
        mut each: impl FnMut(u64, &Document) -> Result<()>,
    ) -> Result<()> {
        let citations = self.keys(file, segment)?.iter().filter_map(|&key| Some((key, key.hash()?)));
        let chosen: Vec<_> = (0..).zip(citations).filter(|&(index, (_, hash))| wanted(index, hash)).collect();
        if chosen.is_empty() {
            return Ok(());
        }
        file.read_packed(segment.dictionary, &mut self.dictionary)?;
        self.find_entries().ok_or_else(|| file.malformed())?;
        file.read(segment.blocks, &mut self.bytes)?;
        let blocks = Vec::<(u32, Block)>::from_bytes(&self.bytes).ok_or_else(|| file.malformed())?;
        let (mut chosen, mut first, mut bytes) =
            (chosen.into_iter().peekable(), 0u32, std::mem::take(&mut self.bytes));
        for (citations, block) in blocks {
            let indexes = first..first.saturating_add(citations);
            first = indexes.end;
            if chosen.peek().is_none_or(|(index, _)| *index >= indexes.end) {
                continue;
            }
            file.read_packed(block, &mut bytes)?;
            let mut input = &bytes[..];
            for index in indexes {
                let citation = take_bytes(&mut input).ok_or_else(|| file.malformed())?;
                if let Some((_, (key, hash))) = chosen.next_if(|(wanted, _)| *wanted == index) {
                    self.decode(key, citation).ok_or_else(|| file.malformed())?;
                    each(hash, &self.document)?;
                }
            }
        }
        self.bytes = bytes;
        if chosen.next().is_none() { Ok(()) } else { Err(file.malformed()) }
    }

    fn find_entries(&mut self) -> Option<()> {
        self.entry_starts.clear();
        let mut input = &self.dictionary[..];
        while !input.is_empty() {
            self.entry_starts.push((self.dictionary.len() - input.len()) as u32);
            take_bytes(&mut input)?;
            for _span in 0..take_number(&mut input)? {
                (1..take_number(&mut input)? >> 1).try_for_each(|_| take_number(&mut input).map(drop))?;
                for _sense in 0..take_number(&mut input)? {
                    take_bytes(&mut input).and(take_bytes(&mut input))?;
                    (0..take_number(&mut input)?).try_for_each(|_| take_type(&mut input).map(drop))?;
                }
            }
        }
        Some(())
    }

    fn decode(&mut self, key: Key, mut input: &[u8]) -> Option<()> {
        let document = &mut self.document;
        document.clear();
        document.id.push_str(take_str(&mut input)?);
        if let Key::Citation(pmid, revision) = key {
            (document.pmid, document.revision) = (Some(pmid), revision);
            write!(document.id, "{pmid}").ok()?;
        }
        document.phrases = take_number(&mut input)?.try_into().ok()?;
        for _ in 0..take_number(&mut input)? {
            document.push_short_form(take_str(&mut input)?, take_str(&mut input)?);
        }
        while !input.is_empty() {
            let first = document.words().len() as u32;
            let end = first.checked_add(take_number(&mut input)?.try_into().ok()?)?;
            for at in first..end {
                let code = take_size(&mut input)?;
                let mut entry = &self.dictionary[*self.entry_starts.get(code >> 2)? as usize..];
                let joint = [Joint::Blank, Joint::Hyphen, Joint::Point].get(code & 3)?;
                document.push_text(joint.as_char().encode_utf8(&mut [0]));
                let start = document.text().len();
                document.push_text(take_str(&mut entry)?);
                document.push_word(start..document.text().len());
                for _ in 0..take_number(&mut entry)? {
                    take_span(&mut entry, at..end, &mut self.types, document)?;
                }
                (document.text().len() <= 2 * Document::MAX_TEXT).then_some(())?;
            }
            document.end_sentence();
        }
        Some(())
    }
}

fn take_key(input: &mut &[u8]) -> Option<Key> {
    let (pmid, detail) = (take_number(input)?.try_into().ok()?, take_number(input)?);
    let Some(pmid) = Pmid::new(pmid) else { return Some(Key::Text(detail)) };
    let revision = (detail >> 1).try_into().ok()?;
    Some(if detail & 1 == 1 { Key::Deletion(pmid, revision) } else { Key::Citation(pmid, revision) })
}

/// Adds a span that starts on the first of `words`, and must end within them.
#[inline]
fn take_span(
    entry: &mut &[u8],
    mut words: std::ops::Range<u32>,
    types: &mut Vec<SemanticType>,
    document: &mut Document,
) -> Option<()> {
    let shape = take_size(entry)?;
    let length = (shape >> 1).max(1);
    let first = words.next();
    let later = (1..length).map_while(|_| words.nth(take_size(entry)?));
    document.push_span(first.into_iter().chain(later), shape & 1 == 1);
    (document.words_of(document.spans().last()?).len() == length).then_some(())?;
    for _ in 0..take_number(entry)? {
        let (cui, name) = (take_str(entry)?, take_str(entry)?);
        types.clear();
        (0..take_number(entry)?)
            .try_for_each(|_| take_type(entry).map(|semantic_type| types.push(semantic_type)))?;
        document.push_sense(cui, name, types.iter().copied());
    }
    Some(())
}
