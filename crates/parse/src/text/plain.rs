//! Plain text. A file is one document, unless it is too long to be anything but a corpus.

use std::path::Path;
use std::sync::Arc;

use sensemill_core::{Identity, Result};

use super::mapping::{EXPANSION, Mappers, Passages, keep};
use crate::lines::{LineNumbers, lines};
use crate::{Batch, Chunk, Reader};

/// About 40,000 words: several times the longest article or clinical note.
const LONGEST_WHOLE: usize = 256 << 10;

/// What makes a document in a file of text that is too long to be one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// The lines up to an empty one.
    Paragraph,
    /// A line.
    Line,
}

impl Unit {
    /// Paragraphs, if the start of the file shows them to be the rule and not just a heading's due.
    pub(crate) fn of(head: &[u8]) -> Self {
        let is_empty: Vec<_> = lines(head).map(|line| head[line].trim_ascii().is_empty()).collect();
        let paragraphs = is_empty.array_windows().filter(|&pair| pair == &[true, false]).count();
        if paragraphs > 2 { Self::Paragraph } else { Self::Line }
    }

    /// Where each document of `bytes` ends, but for the last.
    fn ends(self, bytes: &[u8]) -> impl Iterator<Item = usize> {
        let is_last =
            move |line: &[u8]| line.ends_with(b"\n") && (self == Self::Line || line.trim_ascii().is_empty());
        lines(bytes).filter(move |line| is_last(&bytes[line.clone()])).map(|line| line.end)
    }
}

/// Any bytes would do as text, so the name must agree. A stray table or a damaged shard is then refused.
pub(crate) fn recognises(head: &[u8], path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let ending =
        name.trim_end_matches(".gz").trim_end_matches(".zst").rsplit_once('.').map(|(_, ending)| ending);
    matches!(ending, None | Some("txt" | "text" | "md")) && !head.contains(&0)
}

pub(crate) struct PlainReader {
    pub(crate) mappers: Arc<Mappers>,
    pub(crate) unit: Unit,
    /// What its documents are named after.
    pub(crate) name: String,
}

impl Reader for PlainReader {
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        self.unit.ends(bytes).last().filter(|_| bytes.len() > LONGEST_WHOLE)
    }

    fn expansion(&self) -> usize {
        EXPANSION
    }

    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()> {
        let bytes = chunk.bytes();
        let name = &self.name;
        let is_whole = chunk.is_first && chunk.is_last && bytes.len() <= LONGEST_WHOLE;
        let mut numbers = LineNumbers::new(chunk);
        let mut start = 0;
        self.mappers.with(|mapper| {
            for end in self.unit.ends(bytes).filter(|_| !is_whole).chain([bytes.len()]) {
                let text = sensemill_disk::bytes::text(&bytes[start..end]);
                if !text.trim().is_empty() {
                    let id =
                        if is_whole { name.to_string() } else { format!("{name}:{}", numbers.at(start)) };
                    keep(
                        batch,
                        mapper,
                        Identity::PartOfFile { id: &id, text: 0 },
                        &Passages::of([&*text]),
                        None,
                    )?;
                }
                start = end;
            }
            Ok(())
        })
    }
}
