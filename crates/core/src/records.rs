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
    pub rejects: &'a Rejects,
    /// The line on which MetaMap says that it disambiguated the text itself (`-y`).
    pub wsd_line: Option<u64>,
    /// Whether some citation is MetaMap output that does not say which options made it.
    pub lacks_options: bool,
    /// How MetaMap was restricted.
    pub restrictions: Restrictions,
}

/// The options under which MetaMap hides rival senses, so that an ambiguous word looks unambiguous.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Restrictions(u8);

impl Restrictions {
    /// The long and the short name of each. Their order is stored.
    const OPTIONS: [(&str, &str); 4] = [
        ("restrict_to_sts", "-J"),
        ("exclude_sts", "-k"),
        ("restrict_to_sources", "-R"),
        ("exclude_sources", "-e"),
    ];

    /// Notes an option by its long name, if it is one of them.
    pub fn note(&mut self, name: &str) {
        if let Some(bit) = Self::OPTIONS.iter().position(|(long, _)| *long == name) {
            self.0 |= 1 << bit;
        }
    }

    /// Adds those of another run.
    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    /// Each as a user would know it, such as `-J (restrict_to_sts)`.
    pub fn names(self) -> Vec<String> {
        let used = Self::OPTIONS.iter().enumerate().filter(|(bit, _)| self.0 >> bit & 1 == 1);
        used.map(|(_, (long, short))| format!("{short} ({long})")).collect()
    }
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

/// Something that a reader left out.
#[derive(Clone, Debug, PartialEq, Eq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Reject {
    /// The line of the fault, from 1.
    pub line: u64,
    /// What is wrong.
    pub cause: String,
    /// Whether it cost a whole record, and not only that line.
    pub is_record: bool,
}

/// The damage in an input, or in part of one.
#[derive(Clone, Debug, Default, PartialEq, Eq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Rejects {
    /// How many records are damaged.
    pub count: u64,
    /// Their bytes. One hole can swallow any number of records, and counts as one.
    pub bytes: u64,
    /// All the bytes that were read.
    pub input_bytes: u64,
    /// How many stray lines were left out of records that were kept.
    pub lines: u64,
    /// The first [`LISTED`](Self::LISTED) of those records and lines.
    pub first: Vec<Reject>,
}

impl Rejects {
    /// How many are listed for one input.
    pub const LISTED: usize = 100;
    /// The share of an input that may be damaged, unless the user sets another.
    pub const DEFAULT_MAX_SHARE: f64 = 0.05;

    /// Notes one more.
    pub fn push(&mut self, reject: Reject) {
        *(if reject.is_record { &mut self.count } else { &mut self.lines }) += 1;
        if self.first.len() < Self::LISTED {
            self.first.push(reject);
        }
    }

    /// Adds the damage in the input's next part.
    pub fn add(&mut self, next: &Self) {
        self.count += next.count;
        self.bytes += next.bytes;
        self.input_bytes += next.input_bytes;
        self.lines += next.lines;
        self.first.extend(next.first.iter().take(Self::LISTED - self.first.len()).cloned());
    }

    /// A message for each that is listed, and one for the rest.
    pub fn messages(&self, path: &Path) -> impl Iterator<Item = String> {
        let path = path.display();
        let rest = self.count.saturating_add(self.lines).saturating_sub(self.first.len() as u64);
        let or_lines = if self.lines > 0 { " or lines" } else { "" };
        let last = (rest > 0).then(|| format!("{path}: left out {rest} more damaged citations{or_lines}"));
        let listed = move |Reject { line, cause, is_record }: &Reject| {
            let what = if *is_record { "a damaged citation" } else { "a line" };
            format!("{path}:{line}: left out {what}: {cause}")
        };
        self.first.iter().map(listed).chain(last)
    }

    /// Fails if they are more than `max_share` of the records or bytes of an input that gave `kept` documents.
    pub fn check(&self, path: &Path, kept: u64, max_share: f64) -> Result<()> {
        let Self { count, bytes, input_bytes, .. } = *self;
        let all = count.saturating_add(kept);
        let extent = if count as f64 > max_share * all as f64 {
            format!("{count} of {all} citations")
        } else if bytes as f64 > max_share * input_bytes as f64 {
            format!("{bytes} of {input_bytes} bytes")
        } else {
            return Ok(());
        };
        let excess =
            format!("{extent} are damaged, above the {}% that --max-damaged allows", 100.0 * max_share);
        Err(match self.first.iter().find(|reject| reject.is_record) {
            Some(Reject { line, cause, .. }) => {
                Error::at_line(path, *line, format_args!("{cause} ({excess})"))
            }
            None => Error::input(path, excess),
        })
    }
}
