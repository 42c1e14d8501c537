//! Lines of a chunk, and their numbers.

use std::ops::Range;

use memchr::{memchr_iter, memrchr_iter};

use crate::{Batch, Chunk};

/// Gives the line of each of an ascending series of positions in a chunk.
pub(crate) struct LineNumbers<'a> {
    bytes: &'a [u8],
    at: usize,
    line: u64,
}

impl<'a> LineNumbers<'a> {
    pub(crate) fn new(chunk: &'a Chunk) -> Self {
        Self { bytes: chunk.bytes(), at: 0, line: chunk.first_line }
    }

    pub(crate) fn at(&mut self, position: usize) -> u64 {
        let position = position.clamp(self.at, self.bytes.len());
        self.line += memchr_iter(b'\n', &self.bytes[self.at..position]).count() as u64;
        self.at = position;
        self.line
    }
}

/// The bytes of each line, with its ending.
pub(crate) fn lines(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    let ends = memchr_iter(b'\n', bytes).map(|newline| newline + 1).chain([bytes.len()]);
    ends.map(move |end| std::mem::replace(&mut start, end)..end).filter(|line| !line.is_empty())
}

/// The bytes of each record of a format in which one kind of line starts them. What comes before the first
/// is left out.
pub(crate) fn records(bytes: &[u8], starts_record: fn(&[u8]) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut starts = lines(bytes).filter(move |line| starts_record(&bytes[line.clone()])).peekable();
    std::iter::from_fn(move || {
        Some(starts.next()?.start..starts.peek().map_or(bytes.len(), |next| next.start))
    })
}

/// Reports the lines that [`records`] leaves out.
pub(crate) fn report_lines_above(chunk: &Chunk, starts_record: fn(&[u8]) -> bool, batch: &mut Batch) {
    let all = (chunk.first_line..).zip(lines(chunk.bytes()).map(|line| &chunk.bytes()[line]));
    for (number, line) in all.take_while(|(_, line)| !starts_record(line)) {
        if !line.trim_ascii().is_empty() {
            batch.reject_line(number, "it stands above the first record");
        }
    }
}

/// Where the last of those records starts.
pub(crate) fn last_record(bytes: &[u8], starts_record: fn(&[u8]) -> bool) -> Option<usize> {
    memrchr_iter(b'\n', bytes).map(|newline| newline + 1).find(|&start| starts_record(&bytes[start..]))
}
