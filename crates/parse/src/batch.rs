//! What a reader makes of one chunk.

use std::fmt;

use sensemill_core::{Deletion, Document, Pmid, Records, Reject, Rejects, Restrictions};

use crate::rewrite::Mappings;

/// The records of one chunk. It is cleared and filled again, so its documents keep their buffers.
#[derive(Debug, Default)]
pub struct Batch {
    documents: Vec<Document>,
    filled: usize,
    deletions: Vec<Deletion>,
    pub(crate) rejects: Rejects,
    /// The line on which MetaMap says that it disambiguated the text itself (`-y`).
    pub wsd_line: Option<u64>,
    /// Whether some citation is MetaMap output that does not say which options made it.
    pub lacks_options: bool,
    /// How MetaMap was restricted.
    pub restrictions: Restrictions,
    /// Set this to have the MMO reader note where each mapping stands.
    pub mappings: Option<Mappings>,
}

impl Batch {
    /// The documents that were kept, in input order.
    pub fn documents(&self) -> &[Document] {
        &self.documents[..self.filled]
    }

    pub(crate) fn documents_mut(&mut self) -> &mut [Document] {
        &mut self.documents[..self.filled]
    }

    /// The deletions, in input order.
    pub fn deletions(&self) -> &[Deletion] {
        &self.deletions
    }

    /// Everything that was read.
    pub fn records(&self) -> Records<'_> {
        Records {
            documents: self.documents(),
            deletions: &self.deletions,
            rejects: &self.rejects,
            wsd_line: self.wsd_line,
            lacks_options: self.lacks_options,
            restrictions: self.restrictions,
        }
    }

    /// Empties the batch.
    pub fn clear(&mut self) {
        self.filled = 0;
        self.wsd_line = None;
        self.lacks_options = false;
        self.restrictions = Restrictions::default();
        self.deletions.clear();
        self.rejects = Rejects::default();
        self.mappings.iter_mut().for_each(Mappings::clear);
    }

    /// An empty document to fill. It joins the batch only if it is [kept](Self::keep).
    pub fn start(&mut self) -> &mut Document {
        if self.filled == self.documents.len() {
            self.documents.push(Document::default());
        }
        self.open().clear();
        self.open()
    }

    /// The document that was started last.
    #[inline]
    pub fn open(&mut self) -> &mut Document {
        &mut self.documents[self.filled]
    }

    /// Keeps the document that was started last.
    pub fn keep(&mut self) -> &mut Document {
        self.filled += 1;
        &mut self.documents[self.filled - 1]
    }

    /// Notes a deletion after the documents so far.
    pub fn delete(&mut self, pmid: Pmid, revision: u32) {
        self.deletions.push(Deletion { pmid, revision, after: self.filled });
    }

    /// Notes a damaged record of this many bytes.
    pub fn reject(&mut self, line: u64, bytes: usize, cause: impl fmt::Display) {
        self.rejects.bytes += bytes as u64;
        self.rejects.push(Reject { line, cause: cause.to_string(), is_record: true });
    }

    /// Notes a line that is left out of a record which is kept.
    pub fn reject_line(&mut self, line: u64, cause: impl fmt::Display) {
        self.rejects.push(Reject { line, cause: cause.to_string(), is_record: false });
    }
}
