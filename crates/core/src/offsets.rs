//! From byte positions to the offsets that users see.

/// Counts Unicode code points from the start of a document's source.
///
/// Each answer is counted on from the last, so positions in roughly ascending order cost one pass.
#[derive(Debug)]
pub struct Offsets<'a> {
    text: &'a str,
    origins: &'a [(u32, u64)],
    last: (usize, u64),
}

impl<'a> Offsets<'a> {
    pub(crate) fn new(text: &'a str, origins: &'a [(u32, u64)]) -> Self {
        Self { text, origins, last: (0, origins.first().map_or(0, |origin| origin.1)) }
    }

    /// Counts from the start of `text` itself.
    pub fn within(text: &'a str) -> Self {
        Self::new(text, &[])
    }

    /// The offsets of a range of bytes that lies within one sentence.
    pub fn of(&mut self, place: std::ops::Range<usize>) -> std::ops::Range<u64> {
        let count = |from: usize, to: usize| self.text[from..to].chars().count() as u64;
        let origin_of = |at: usize| self.origins.partition_point(|origin| origin.0 as usize <= at);
        let origin = origin_of(place.start);
        let (from, offset) = match origin.checked_sub(1) {
            _ if origin == origin_of(self.last.0) => self.last,
            Some(index) => (self.origins[index].0 as usize, self.origins[index].1),
            None => (0, 0),
        };
        let start = match from <= place.start {
            true => offset + count(from, place.start),
            false => offset.saturating_sub(count(place.start, from)),
        };
        self.last = (place.start, start);
        start..start + count(place.start, place.end)
    }
}
