//! What a reader finds in part of an input: documents, deletions and damage.

use std::path::Path;

use crate::{Document, Error, Pmid, Result};

/// The records of one chunk of an input, in input order.
#[derive(Clone, Copy, Debug)]
pub struct Records<'a> {
    /// The documents that were kept.
    pub documents: &'a [Document],
    /// The orders to withdraw a citation.
    pub deletions: &'a [Deletion],
    /// The damaged records.
    pub rejects: &'a [Reject],
    /// The line on which MetaMap says that it disambiguated the text itself (`-y`).
    pub wsd_line: Option<u64>,
    /// Whether some citation is MetaMap output that does not say which options made it.
    pub lacks_options: bool,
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
    pub fn add(&mut self, rejects: &[Reject]) {
        self.count += rejects.len() as u64;
        self.first.extend(rejects.iter().take(Self::LISTED - self.first.len()).cloned());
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
