//! The input formats, told apart by their first bytes.

use std::path::Path;
use std::sync::Arc;

use sensemill_core::{Error, Result};

use crate::{Batch, Chunk, mmo};

/// What readers may need besides their input.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {}

impl ReadOptions {
    /// Identifies whatever in the options shapes the documents of formats that
    /// [use the vocabulary](Format::uses_vocabulary).
    pub fn vocabulary_hash(&self) -> Option<String> {
        None
    }
}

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

/// A supported input format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// MetaMap's machine output.
    Mmo,
}

impl Format {
    /// The format of the input at `path`, from up to 64 KiB of its first bytes.
    pub fn detect(head: &[u8], path: &Path) -> Result<Self> {
        if mmo::recognises(head) {
            return Ok(Self::Mmo);
        }
        Err(Error::input(path, "not MetaMap machine output (MMO)"))
    }

    /// Whether its documents depend on the vocabulary.
    pub fn uses_vocabulary(self) -> bool {
        false
    }

    /// Its reader. `path` is for the error when the options lack something.
    pub fn reader(self, _options: &ReadOptions, _path: &Path) -> Result<Arc<dyn Reader>> {
        match self {
            Self::Mmo => Ok(Arc::new(mmo::MmoReader)),
        }
    }
}
