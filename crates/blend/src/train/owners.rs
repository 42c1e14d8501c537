//! Counting what a person would call documents, when several records may be parts of one.

/// Counts distinct documents, as far as `min-documents` needs.
#[derive(Clone, Debug, Default)]
pub struct Owners {
    /// Records that are each a document of their own.
    apart: u64,
    seen: Vec<u64>,
}

impl Owners {
    /// Adds records of one document, or with no `owner` as many documents. It stops counting at `enough`.
    #[inline]
    pub fn add(&mut self, owner: Option<u64>, records: u64, enough: u64) {
        match owner {
            None => self.apart += records,
            Some(owner) if self.count() < enough => {
                if let Err(at) = self.seen.binary_search(&owner) {
                    self.seen.insert(at, owner);
                }
            }
            Some(_) => {}
        }
    }

    /// The count, if each record that is a document of its own stands for `thinning` of them.
    pub fn estimate(&self, thinning: f32) -> u64 {
        (self.apart as f32 * thinning) as u64 + self.seen.len() as u64
    }

    pub fn count(&self) -> u64 {
        self.apart + self.seen.len() as u64
    }
}
