//! Reading a citations file.

use std::fmt::Write;
use std::ops::Range;

use sensemill_core::{Document, Joint, Owner, Pmid, Result, ShortForm};
use sensemill_disk::bytes::{take_bytes, take_number, take_size, take_str, take_type};
use sensemill_disk::{Block, BlockFile, Root};

use super::indexing::Indexing;
use super::lists::Lists;
use super::shard::{Key, Segment, Tag};

/// Reads segments. Reuse one to keep its buffers.
#[derive(Debug, Default)]
pub struct SegmentReader {
    bytes: Vec<u8>,
    keys: Vec<Key>,
    tags: Vec<Tag>,
    indexing: Indexing,
    /// The indexing that other sources give to the citations of the segment that is read next.
    pub(crate) joined: Indexing,
    dictionary: Vec<u8>,
    entry_starts: Vec<u32>,
    lists: Lists,
    document: Document,
}

/// A citation that is not yet decoded. Reading it as [entries](Self::entries), and each distinct entry
/// once, is several times as fast as making its [document](Self::document).
#[derive(Debug)]
pub struct StoredCitation<'a> {
    /// Its [hash](Key::hash).
    pub hash: u64,
    /// Whether it is the first one read from its segment, so that entry numbers have new meanings.
    pub has_new_entries: bool,
    /// Equal for the records of what a person would call one document: the pieces of a note, or all records
    /// with one id. It depends on the order of shards, so count distinct ones, and never choose or sort by it.
    pub owner: u64,
    pub(crate) index: u32,
    pub(crate) tag: Tag,
    pub(crate) key: Key,
    bytes: &'a [u8],
    file: &'a BlockFile,
    reader: &'a mut SegmentReader,
}

impl StoredCitation<'_> {
    /// The whole document. Its text is its words alone.
    pub fn document(&mut self) -> Result<&Document> {
        self.reader.decode(self.key, self.bytes).ok_or_else(|| self.file.malformed())?;
        Ok(&self.reader.document)
    }

    /// The ids of the concepts that it is indexed with: its own, and then those that were
    /// [joined](crate::Corpus::join_indexing) to it. An id may come twice.
    pub fn indexing(&self) -> impl Iterator<Item = &str> {
        self.reader.indexing.of(self.index).chain(self.reader.joined.of(self.index))
    }

    /// The short forms that it defines.
    pub fn short_forms(&self) -> impl Iterator<Item = ShortForm<'_>> {
        let mut input = self.bytes;
        let count = take_bytes(&mut input).and(take_number(&mut input)).and(take_number(&mut input));
        (0..count.unwrap_or(0))
            .map_while(move |_| Some(ShortForm { short: take_str(&mut input)?, long: take_str(&mut input)? }))
    }

    /// Leaves in `out` the number of each word's sentence and of its entry.
    pub fn entries(&self, out: &mut Vec<(u32, u32)>) -> Result<()> {
        out.clear();
        let mut read = |mut input: &[u8]| {
            take_bytes(&mut input).and(take_number(&mut input))?;
            for _short_form in 0..take_number(&mut input)? {
                take_bytes(&mut input).and(take_bytes(&mut input))?;
            }
            let mut sentence = 0;
            while !input.is_empty() {
                for _word in 0..take_number(&mut input)? {
                    let entry = take_size(&mut input)? >> 2;
                    (entry < self.reader.entry_starts.len()).then(|| out.push((sentence, entry as u32)))?;
                }
                sentence += 1;
            }
            Some(())
        };
        read(self.bytes).ok_or_else(|| self.file.malformed())
    }

    /// One of the [entries](Self::entries): a word, and a document of nothing but the spans that start on
    /// it, with their words counted from it.
    pub fn entry(&mut self, number: u32) -> Result<(&str, &Document)> {
        let SegmentReader { dictionary, entry_starts, lists, document, .. } = &mut *self.reader;
        let mut entry = &dictionary[entry_starts[number as usize] as usize..];
        document.clear();
        let word = take_str(&mut entry).zip(take_number(&mut entry)).and_then(|(word, spans)| {
            (0..spans).try_for_each(|_| take_span(&mut entry, 0..u32::MAX, lists, document)).map(|()| word)
        });
        Ok((word.ok_or_else(|| self.file.malformed())?, document))
    }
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

    /// Like [`keys`](Self::keys), with the tag of each citation.
    pub(crate) fn keys_and_tags(&mut self, file: &BlockFile, segment: &Segment) -> Result<(&[Key], &[Tag])> {
        self.keys(file, segment)?;
        self.read_tags(file, segment)?;
        Ok((&self.keys, &self.tags))
    }

    fn read_tags(&mut self, file: &BlockFile, segment: &Segment) -> Result<()> {
        self.tags.clear();
        let Some(tags) = segment.tags else {
            // Nothing says where one note ends, so for safety they all count as one.
            let owner = |key: &Key| if matches!(key, Key::Text(_)) { Owner::File(0) } else { Owner::Itself };
            let citations = self.keys.iter().filter(|key| key.hash().is_some());
            self.tags.extend(citations.map(|key| Tag { number: None, owner: owner(key) }));
            return Ok(());
        };
        file.read_packed(tags, &mut self.bytes)?;
        let mut input = &self.bytes[..];
        for _ in 0..segment.citations {
            self.tags.push(take_tag(&mut input).ok_or_else(|| file.malformed())?);
        }
        Ok(())
    }

    /// Like [`citations`](Self::citations), with the hash and document of each.
    pub fn documents(
        &mut self,
        file: &BlockFile,
        segment: &Segment,
        wanted: impl Fn(u32, u64) -> bool,
        mut each: impl FnMut(u64, &Document) -> Result<()>,
    ) -> Result<()> {
        self.citations(file, segment, wanted, |citation| each(citation.hash, citation.document()?))
    }

    /// Calls `each` with every citation that is `wanted`, given its index in the segment and its
    /// [hash](Key::hash). Blocks that hold no wanted citation are not read.
    pub fn citations(
        &mut self,
        file: &BlockFile,
        segment: &Segment,
        wanted: impl Fn(u32, u64) -> bool,
        mut each: impl FnMut(&mut StoredCitation<'_>) -> Result<()>,
    ) -> Result<()> {
        let citations = self.keys(file, segment)?.iter().filter_map(|&key| Some((key, key.hash()?)));
        let chosen: Vec<_> = (0..).zip(citations).filter(|&(index, (_, hash))| wanted(index, hash)).collect();
        if chosen.is_empty() {
            return Ok(());
        }
        self.read_tags(file, segment)?;
        self.indexing.read(segment.indexing.map(|block| (file, block)))?;
        file.read_packed(segment.dictionary, &mut self.dictionary)?;
        self.find_entries().ok_or_else(|| file.malformed())?;
        file.read(segment.blocks, &mut self.bytes)?;
        let blocks = Vec::<(u32, Block)>::from_bytes(&self.bytes).ok_or_else(|| file.malformed())?;
        let mut chosen = chosen.into_iter().peekable();
        let mut first = 0u32;
        let mut bytes = std::mem::take(&mut self.bytes);
        let mut has_new_entries = true;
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
                    each(&mut StoredCitation {
                        hash,
                        has_new_entries,
                        owner: hash,
                        index,
                        tag: self.tags[index as usize],
                        key,
                        bytes: citation,
                        file,
                        reader: self,
                    })?;
                    has_new_entries = false;
                }
            }
        }
        self.bytes = bytes;
        if chosen.next().is_none() { Ok(()) } else { Err(file.malformed()) }
    }

    fn find_entries(&mut self) -> Option<()> {
        self.entry_starts.clear();
        self.lists.shared.clear();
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
            document.pmid = Some(pmid);
            document.revision = revision;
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
                    take_span(&mut entry, at..end, &mut self.lists, document)?;
                }
                (document.text().len() <= 2 * Document::MAX_TEXT).then_some(())?;
            }
            document.end_sentence();
        }
        Some(())
    }
}

fn take_key(input: &mut &[u8]) -> Option<Key> {
    let pmid = take_number(input)?.try_into().ok()?;
    let detail = take_number(input)?;
    let Some(pmid) = Pmid::new(pmid) else { return Some(Key::Text(detail)) };
    let revision = (detail >> 1).try_into().ok()?;
    Some(if detail & 1 == 1 { Key::Deletion(pmid, revision) } else { Key::Citation(pmid, revision) })
}

fn take_tag(input: &mut &[u8]) -> Option<Tag> {
    let code = take_number(input)?;
    let owner = match code & 3 {
        0 => Owner::Itself,
        1 => Owner::Id(take_number(input)?),
        _ => Owner::File(take_number(input)?),
    };
    Some(Tag { number: Pmid::new((code >> 2).try_into().ok()?), owner })
}

/// Adds a span that starts on the first of `words`, and must end within them.
#[inline]
fn take_span(
    entry: &mut &[u8],
    mut words: Range<u32>,
    lists: &mut Lists,
    document: &mut Document,
) -> Option<()> {
    let shape = take_size(entry)?;
    let length = (shape >> 1).max(1);
    let first = words.next();
    let later = (1..length).map_while(|_| words.nth(take_size(entry)?));
    document.push_span(first.into_iter().chain(later), shape & 1 == 1);
    (document.words_of(document.spans().last()?).len() == length).then_some(())?;
    lists.take(entry, document)
}
