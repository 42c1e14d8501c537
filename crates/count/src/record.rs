//! One feature's counts, and their form in a run.
//!
//! ```text
//! name │ documents (signed) │ (type, count (signed))…
//! ```
//!
//! Counts are signed so that a run can take citations away again.

use sensemill_core::SemanticType;
use sensemill_disk::bytes::{put_bytes, put_signed, put_type, take_bytes, take_signed, take_type};

/// Sums how often one feature was seen with each type.
#[derive(Clone, Debug)]
pub struct FeatureCounts {
    /// The feature.
    pub name: Vec<u8>,
    /// How many documents hold it.
    pub documents: i64,
    by_type: Box<[i64; SemanticType::LIMIT]>,
    is_touched: [u64; SemanticType::LIMIT / 64],
}

impl Default for FeatureCounts {
    fn default() -> Self {
        Self { name: Vec::new(), documents: 0, by_type: Box::new([0; _]), is_touched: [0; _] }
    }
}

impl FeatureCounts {
    /// The name in a record, and the rest of it.
    #[inline]
    pub fn split(mut record: &[u8]) -> Option<(&[u8], &[u8])> {
        Some((take_bytes(&mut record)?, record))
    }

    /// Adds what follows the name in a record.
    #[inline]
    pub fn add_record(&mut self, mut counts: &[u8]) -> Option<()> {
        self.documents = self.documents.wrapping_add(take_signed(&mut counts)?);
        while !counts.is_empty() {
            self.add(take_type(&mut counts)?.index(), take_signed(&mut counts)?);
        }
        Some(())
    }

    #[inline]
    pub(crate) fn add(&mut self, type_index: usize, count: i64) {
        let index = type_index % SemanticType::LIMIT;
        self.by_type[index] = self.by_type[index].wrapping_add(count);
        self.is_touched[index / 64] |= 1 << (index % 64);
    }

    /// Calls `each` with every type whose count is not zero, in index order, and starts again from zero.
    #[inline]
    pub fn drain(&mut self, mut each: impl FnMut(SemanticType, i64)) {
        self.documents = 0;
        for (word, bits) in self.is_touched.iter_mut().enumerate() {
            while *bits != 0 {
                let index = 64 * word + bits.trailing_zeros() as usize;
                *bits &= *bits - 1;
                let count = std::mem::take(&mut self.by_type[index]);
                SemanticType::from_index(index)
                    .filter(|_| count != 0)
                    .into_iter()
                    .for_each(|of| each(of, count));
            }
        }
    }

    /// Replaces `record` with the sums, and starts again from zero.
    #[inline]
    pub fn drain_into(&mut self, record: &mut Vec<u8>) {
        record.clear();
        put_bytes(record, &self.name);
        put_signed(record, self.documents);
        self.drain(|semantic_type, count| {
            put_type(record, semantic_type);
            put_signed(record, count);
        });
    }
}
