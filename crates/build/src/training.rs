//! Handing the surviving citations to the `blend` method.

use sensemill_blend::Citations;
use sensemill_core::{Document, Result};
use sensemill_merge::Corpus;

pub(crate) struct Survivors<'a>(pub(crate) &'a Corpus);

impl Citations for Survivors<'_> {
    fn count(&self) -> u64 {
        self.0.survivors()
    }

    fn scan(&self, limit: u64, each: &(dyn Fn(u64, &Document) -> Result<()> + Sync)) -> Result<()> {
        self.0.scan(|hash| hash <= limit, || Ok(()), |(), hash, citation| each(hash, citation)).map(drop)
    }
}
