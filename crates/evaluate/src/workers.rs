//! Spreading a test set over threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use sensemill_core::Result;
use sensemill_disk::interrupt;

/// Gives each thread one worker for all the items it takes, since workers hold caches that are slow to fill.
pub(crate) fn share_out<I: Sync, T: Send, W>(items: &[I], start: impl Fn() -> W + Sync) -> Result<Vec<T>>
where
    W: FnMut(&I, &mut Vec<T>) -> Result<()>,
{
    let next = AtomicUsize::new(0);
    let parts = rayon::broadcast(|_| {
        let mut worker = None;
        let mut results = Vec::new();
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            interrupt::check()?;
            worker.get_or_insert_with(&start)(item, &mut results)?;
        }
        Ok(results)
    });
    Ok(parts.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}
