//! What a reader makes of one chunk.

use std::fmt;
use std::path::Path;

use sensemill_core::{Document, Error, Pmid, Result};

use crate::mmo::Mappings;

/// The records of one chunk. It is cleared and filled again, so its documents keep their buffers.
#[derive(Debug, Default)]
pub struct Batch {
    documents: Vec<Document>,
    filled: usize,
    deletions: Vec<Deletion>,
    rejects: Vec<Reject>,
    /// The line on which MetaMap says that it disambiguated the text itself (`-y`).
    pub wsd_line: Option<u64>,
    /// Whether some citation is MetaMap output that does not say which options made it.
    pub lacks_options: bool,
    /// Set this to have the MMO reader note where each mapping stands.
    pub mappings: Option<Mappings>,
}

/// An order to withdraw a citation that came earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deletion {
    /// The citation.
    pub pmid: Pmid,
    /// As in [`Document::revision`].
    pub revision: u32,
    /// How many of the batch's documents come before the order.
    pub after: usize,
}

/// A damaged record, which was left out whole.
#[derive(
    Clone,
    Debug,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
)]
pub struct Reject {
    /// The line of the fault, from 1.
    pub line: u64,
    /// What is wrong.
    pub cause: String,
}

impl Batch {
    /// The documents that were kept, in input order.
    pub fn documents(&self) -> &[Document] {
        &self.documents[..self.filled]
    }

    /// The deletions, in input order.
    pub fn deletions(&self) -> &[Deletion] {
        &self.deletions
    }

    /// Empties the batch.
    pub fn clear(&mut self) {
        (self.filled, self.wsd_line, self.lacks_options) = (0, None, false);
        self.deletions.clear();
        self.rejects.clear();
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
    pub fn keep(&mut self) {
        self.filled += 1;
    }

    /// Notes a deletion after the documents so far.
    pub fn delete(&mut self, pmid: Pmid, revision: u32) {
        self.deletions.push(Deletion { pmid, revision, after: self.filled });
    }

    /// Notes a damaged record.
    pub fn reject(&mut self, line: u64, cause: impl fmt::Display) {
        self.rejects.push(Reject { line, cause: cause.to_string() });
    }
}

/// The damaged records of one input.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
)]
pub struct Rejects {
    /// How many there are.
    pub count: u64,
    /// The first [`LISTED`](Self::LISTED) of them.
    pub first: Vec<Reject>,
}

impl Rejects {
    /// How many are listed for one input.
    pub const LISTED: usize = 100;
    /// The share of an input's records that may be damaged, unless the user sets another.
    pub const DEFAULT_MAX_SHARE: f64 = 0.05;

    /// Adds those of the input's next batch.
    pub fn add(&mut self, batch: &Batch) {
        self.count += batch.rejects.len() as u64;
        self.first.extend(batch.rejects.iter().take(Self::LISTED - self.first.len()).cloned());
    }

    /// A message for each listed record, and one for the rest.
    pub fn messages(&self, path: &Path) -> impl Iterator<Item = String> {
        let path = path.display();
        let rest = self.count.saturating_sub(self.first.len() as u64);
        let last = (rest > 0).then(|| format!("{path}: left out {rest} more damaged citations"));
        let listed = move |reject: &Reject| {
            format!("{path}:{}: left out a damaged citation: {}", reject.line, reject.cause)
        };
        self.first.iter().map(listed).chain(last)
    }

    /// Fails if they are more than `max_share` of an input from which `kept` documents were read.
    pub fn check(&self, path: &Path, kept: u64, max_share: f64) -> Result<()> {
        let all = self.count + kept;
        match self.first.first() {
            Some(Reject { line, cause }) if self.count as f64 > max_share * all as f64 => {
                let (count, limit) = (self.count, 100.0 * max_share);
                let share = format!(
                    "{count} of {all} citations are damaged, above the {limit}% that --max-damaged allows"
                );
                Err(Error::at_line(path, *line, format_args!("{cause} ({share})")))
            }
            _ => Ok(()),
        }
    }
}
