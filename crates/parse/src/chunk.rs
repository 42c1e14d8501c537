//! The unit of parsing, and what parses it.

use std::path::Path;
use std::sync::Arc;

use memchr::{memchr, memchr_iter, memrchr};
use sensemill_core::{Document, Error, Result};

use crate::Batch;

/// A chunk and its documents should stay in a core's own cache.
pub(crate) const CHUNK_MEMORY: usize = 1 << 20;

/// A lost block of a disk or a download is a run of at least this many zeros.
const LEAST_HOLE: usize = 256;

/// Parses one format. It keeps no state between chunks.
pub trait Reader: Send + Sync {
    /// The start of the last record in `bytes`, which begin with a record and may stop within one.
    /// `None` or 0 asks for more bytes.
    fn cut(&self, bytes: &[u8]) -> Option<usize>;

    /// About how many bytes of documents one byte of input can become. It sets the size of a chunk.
    fn expansion(&self) -> usize;

    /// Whether it takes bytes that are not UTF-8. MetaMap passes on whatever it was given.
    fn takes_any_bytes(&self) -> bool {
        false
    }

    /// Adds the chunk's records to an empty batch. A damaged record is a reject; an error fails the input.
    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()>;
}

/// Whole records of one input.
#[derive(Default)]
pub struct Chunk {
    pub(crate) buffer: Vec<u8>,
    pub(crate) length: usize,
    pub(crate) origin: Option<(Arc<Path>, Arc<dyn Reader>)>,
    /// See [`ReadOptions::has_pmids`](crate::ReadOptions::has_pmids).
    pub(crate) has_pmids: bool,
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
        let Some((_, reader)) = &self.origin else { return Ok(()) };
        let zeros = self.zeros();
        if zeros == 0 && !reader.takes_any_bytes() {
            self.check_utf8()?;
        }
        reader.parse(self, batch)?;
        // A reader passes over what it does not need, and so may pass over a hole.
        if zeros > 0 && batch.rejects.count == 0 {
            let line = self.line_at(memchr(0, self.bytes()).unwrap_or_default());
            batch.reject(line, zeros, format_args!("{zeros} bytes are zeros"));
        }
        batch.rejects.bytes = batch.rejects.bytes.max(zeros as u64);
        batch.rejects.input_bytes = self.length as u64;
        if self.has_pmids {
            batch.documents_mut().iter_mut().for_each(Document::take_id_for_pmid);
        }
        Ok(())
    }

    /// How many bytes are zero, if they may be a hole.
    fn zeros(&self) -> usize {
        if self.bytes().iter().step_by(LEAST_HOLE).all(|&byte| byte != 0) {
            return 0;
        }
        let zeros = memchr_iter(0, self.bytes()).count();
        if zeros >= LEAST_HOLE { zeros } else { 0 }
    }

    fn check_utf8(&self) -> Result<()> {
        let Err(error) = simdutf8::compat::from_utf8(self.bytes()) else { return Ok(()) };
        let at = error.valid_up_to();
        let before = &self.bytes()[memrchr(b'\n', &self.bytes()[..at]).map_or(0, |newline| newline + 1)..at];
        let cause = format!(
            "byte 0x{:02X} in column {} is not UTF-8: name the file's encoding, as in --encoding windows-1252",
            self.bytes()[at],
            1 + sensemill_disk::bytes::text(before).chars().count()
        );
        Err(Error::at_line(self.path(), self.line_at(at), cause))
    }

    fn line_at(&self, position: usize) -> u64 {
        self.first_line + memchr_iter(b'\n', &self.bytes()[..position]).count() as u64
    }
}
