//! Asking for memory ahead of its use.

use prefetch_index::prefetch_index;

const CACHE_LINE: usize = 64;

/// Starts to bring the first bytes of a value into the processor's cache.
///
/// Most of the time on text goes to waiting for tables that no cache holds. A pass that asks for all of a
/// document's entries first waits for them together.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    prefetch_index(std::slice::from_ref(value), 0);
}

/// Does the same for all of a slice of small items.
#[inline(always)]
pub fn prefetch_all<T>(items: &[T]) {
    for index in (0..items.len()).step_by((CACHE_LINE / size_of::<T>()).max(1)) {
        prefetch_index(items, index);
    }
    prefetch_index(items, items.len().saturating_sub(1));
}
