//! The unit of parsing, and what parses it.

use std::path::Path;
use std::sync::Arc;

use sensemill_core::Result;

use crate::Batch;

/// A chunk and its documents should stay in a core's own cache.
pub(crate) const CHUNK_MEMORY: usize = 1 << 20;

/// Parses one format. It keeps no state between chunks.
pub trait Reader: Send + Sync {
    /// The start of the last record in `bytes`, which begin with a record and may stop within one.
    /// `None` or 0 asks for more bytes.
    fn cut(&self, bytes: &[u8]) -> Option<usize>;

    /// About how many bytes of documents one byte of input can become. It sets the size of a chunk.
    fn expansion(&self) -> usize;

    /// Adds the chunk's records to an empty batch. A damaged record is a reject; an error fails the input.
    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()>;
}

/// Whole records of one input.
#[derive(Default)]
pub struct Chunk {
    pub(crate) buffer: Vec<u8>,
    pub(crate) length: usize,
    pub(crate) origin: Option<(Arc<Path>, Arc<dyn Reader>)>,
    /// The number of the line that it starts on, from 1.
    pub first_line: u64,
    /// Whether it starts the input.
    pub is_first: bool,
    /// Whether it ends the input.
    pub is_last: bool,
    /// Whether the writer of a pipe paused after it, and so may be waiting for what comes of it.
    pub(crate) precedes_pause: bool,
}

impl Chunk {
    /// Its content.
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    /// The input that it is part of.
    pub fn path(&self) -> &Path {
        self.origin.as_ref().map_or(Path::new(""), |origin| &origin.0)
    }

    /// Whether a long record has made it much larger than chunks usually are.
    pub(crate) fn is_oversized(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| self.buffer.len() * origin.1.expansion() > CHUNK_MEMORY)
    }

    /// Replaces the batch's content with this chunk's records.
    pub fn parse(&self, batch: &mut Batch) -> Result<()> {
        batch.clear();
        self.origin.as_ref().map_or(Ok(()), |origin| origin.1.parse(self, batch))
    }
}
