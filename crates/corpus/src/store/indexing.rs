//! Reading a block of indexing.

use std::ops::Range;

use sensemill_core::Result;
use sensemill_disk::bytes::take_bytes;
use sensemill_disk::{Block, BlockFile};

/// The indexing of each citation of a segment.
#[derive(Debug, Default)]
pub(crate) struct Indexing {
    bytes: Vec<u8>,
    places: Vec<Range<usize>>,
}

impl Indexing {
    pub(crate) fn read(&mut self, stored: Option<(&BlockFile, Block)>) -> Result<()> {
        self.places.clear();
        let Some((file, block)) = stored else { return Ok(()) };
        file.read_packed(block, &mut self.bytes)?;
        let mut input = &self.bytes[..];
        while !input.is_empty() {
            let length = take_bytes(&mut input).ok_or_else(|| file.malformed())?.len();
            let end = self.bytes.len() - input.len();
            self.places.push(end - length..end);
        }
        Ok(())
    }

    pub(super) fn of(&self, index: u32) -> impl Iterator<Item = &str> {
        let bytes = self.places.get(index as usize).map_or(&[][..], |place| &self.bytes[place.clone()]);
        str::from_utf8(bytes).unwrap_or_default().split_terminator('\t')
    }
}
