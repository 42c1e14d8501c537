//! Writing a citations file.

use std::path::Path;

use sensemill_core::{Deletion, Document, Owner, Records, Result, Span, stable_hash};
use sensemill_disk::bytes::{put_bytes, put_number};
use sensemill_disk::{AtomicFile, Block, FileWriter, Root};

use super::entries::Entries;
use super::shard::{KIND, MAX_KEY_BYTES, Segment, StoredShard};

/// Any later build must be able to hold one dictionary a thread, whatever its budget.
const MAX_DICTIONARY: usize = 8 << 20;
/// A segment ends when its indexing takes this much.
const MAX_INDEXING_BYTES: usize = 2 << 20;
const BLOCK_BYTES: usize = 64 << 10;

/// Stores a shard's batches.
#[derive(Debug)]
pub struct CitationsWriter {
    file: FileWriter,
    root: StoredShard,
    max_dictionary: usize,
    entries: Entries,
    keys: Vec<u8>,
    tags: Vec<u8>,
    indexing: Vec<u8>,
    has_indexing: bool,
    has_shared_owners: bool,
    blocks: Vec<(u32, Block)>,
    block: Vec<u8>,
    in_block: u32,
    citation: Vec<u8>,
    ids: Vec<u8>,
}

impl CitationsWriter {
    /// Starts a file that will replace `path`, using at most `memory` bytes.
    pub fn create(path: &Path, memory: usize) -> Result<Self> {
        Ok(Self {
            file: FileWriter::create(path, KIND)?,
            root: StoredShard::default(),
            max_dictionary: MAX_DICTIONARY.min(memory / 3),
            entries: Entries::new(memory / 16),
            keys: Vec::new(),
            tags: Vec::new(),
            indexing: Vec::new(),
            has_indexing: false,
            has_shared_owners: false,
            blocks: Vec::new(),
            block: Vec::new(),
            in_block: 0,
            citation: Vec::new(),
            ids: Vec::new(),
        })
    }

    /// Adds the shard's next batch.
    pub fn add(&mut self, records: Records<'_>) -> Result<()> {
        self.root.rejects.add(records.rejects);
        self.root.wsd.line = self.root.wsd.line.or(records.wsd_line);
        self.root.restrictions.add(records.restrictions);
        let mut deletions = records.deletions.iter().peekable();
        for (index, document) in records.documents.iter().enumerate() {
            while let Some(deletion) = deletions.next_if(|deletion| deletion.after <= index) {
                self.add_deletion(deletion)?;
            }
            self.add_citation(document)?;
            if records.lacks_options {
                let has_rivals = |span: &&Span| document.senses(span).len() > 1;
                self.root.wsd.old_spans += document.spans().len() as u64;
                self.root.wsd.old_spans_with_rivals +=
                    document.spans().iter().filter(has_rivals).count() as u64;
            }
        }
        deletions.try_for_each(|deletion| self.add_deletion(deletion))
    }

    /// Gives the file to commit, and its root.
    pub fn finish(mut self) -> Result<(AtomicFile, StoredShard)> {
        self.end_segment()?;
        Ok((self.file.finish(&self.root)?, self.root))
    }

    fn add_deletion(&mut self, deletion: &Deletion) -> Result<()> {
        put_number(&mut self.keys, deletion.pmid.get().into());
        put_number(&mut self.keys, u64::from(deletion.revision) << 1 | 1);
        self.end_whatever_is_full()
    }

    fn add_tag(&mut self, document: &Document) {
        let number = document.number.filter(|&number| Some(number) != document.pmid);
        let (kind, hash) = match document.owner {
            Owner::Itself => (0, None),
            Owner::Id(hash) => (1, Some(hash)),
            Owner::File(hash) => (2, Some(hash)),
        };
        put_number(&mut self.tags, u64::from(number.map_or(0, |number| number.get())) << 2 | kind);
        if let Some(hash) = hash {
            put_number(&mut self.tags, hash);
            self.has_shared_owners = true;
        }
        self.root.has_private_text |= document.pmid.is_none();
    }

    fn add_indexing(&mut self, document: &Document) {
        self.ids.clear();
        for id in document.indexing() {
            self.ids.extend(id.as_bytes());
            self.ids.push(b'\t');
            self.has_indexing = true;
        }
        put_bytes(&mut self.indexing, &self.ids);
    }

    fn add_citation(&mut self, document: &Document) -> Result<()> {
        self.entries.read(document);
        self.add_tag(document);
        self.add_indexing(document);
        let out = &mut self.citation;
        out.clear();
        put_bytes(out, if document.pmid.is_some() { b"" } else { document.id.as_bytes() });
        put_number(out, document.phrases.into());
        // The hash leaves out the id, which may come from a file's name or a line's number.
        let content_start = out.len();
        put_number(out, document.short_forms().len() as u64);
        document
            .short_forms()
            .flat_map(|form| [form.short, form.long])
            .for_each(|form| put_bytes(out, form.as_bytes()));
        let mut hash = stable_hash(&out[content_start..]);
        for sentence in document.sentences() {
            put_number(out, sentence.words.len() as u64);
            for at in sentence.words.clone() {
                let word = &document.words()[at];
                let entry = self.entries.of_word(at);
                put_number(out, u64::from(entry) << 2 | word.joint as u64);
                if document.pmid.is_none() {
                    hash = mix(hash, self.entries.hash(entry) ^ word.joint as u64);
                }
            }
            hash = mix(hash, sentence.words.len() as u64);
        }
        put_bytes(&mut self.block, out);
        self.in_block += 1;
        put_number(&mut self.keys, document.pmid.map_or(0, |pmid| pmid.get().into()));
        put_number(
            &mut self.keys,
            if document.pmid.is_some() { u64::from(document.revision) << 1 } else { hash },
        );
        self.end_whatever_is_full()
    }

    fn end_whatever_is_full(&mut self) -> Result<()> {
        if self.entries.memory() >= self.max_dictionary
            || self.keys.len() >= MAX_KEY_BYTES
            || self.indexing.len() >= MAX_INDEXING_BYTES
        {
            self.end_segment()
        } else if self.block.len() >= BLOCK_BYTES {
            self.end_block()
        } else {
            Ok(())
        }
    }

    fn end_block(&mut self) -> Result<()> {
        self.blocks.push((std::mem::take(&mut self.in_block), self.file.blocks().add_packed(&self.block)?));
        self.block.clear();
        Ok(())
    }

    fn end_segment(&mut self) -> Result<()> {
        if self.keys.is_empty() {
            return Ok(());
        }
        self.end_block()?;
        let file = self.file.blocks();
        self.root.segments.push(Segment {
            citations: self.blocks.iter().map(|(citations, _)| citations).sum(),
            keys: file.add_packed(&self.keys)?,
            dictionary: file.add_packed(self.entries.joined())?,
            blocks: file.add(&self.blocks.to_bytes()?)?,
            tags: Some(file.add_packed(&self.tags)?),
            indexing: std::mem::take(&mut self.has_indexing)
                .then(|| file.add_packed(&self.indexing))
                .transpose()?,
            has_shared_owners: std::mem::take(&mut self.has_shared_owners),
        });
        self.keys.clear();
        self.tags.clear();
        self.indexing.clear();
        self.blocks.clear();
        self.entries.clear();
        Ok(())
    }
}

fn mix(hash: u64, more: u64) -> u64 {
    stable_hash([hash.to_le_bytes(), more.to_le_bytes()].as_flattened())
}
