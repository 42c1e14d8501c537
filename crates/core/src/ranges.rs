//! Ranges of a document's buffers, which take half the room in 32 bits.

use std::ops::Range;

#[inline]
pub(crate) fn wide(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

#[inline]
pub(crate) fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}
