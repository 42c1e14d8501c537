//! Asking for memory ahead of its use.

/// Starts to bring the first bytes of a value into the processor's cache.
///
/// Most of the time on text goes to waiting for tables that no cache holds. A pass that asks for all of a
/// document's entries first waits for them together.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    prefetch_index::prefetch_index(std::slice::from_ref(value), 0);
}
