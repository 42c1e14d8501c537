//! State that each thread of the pool keeps through a scan.

use std::sync::{Mutex, MutexGuard, PoisonError};

use sensemill_core::Result;

/// One value for each thread of the current rayon pool.
pub struct PerThread<T>(Vec<Mutex<T>>);

impl<T> PerThread<T> {
    /// Makes each value from its thread's number.
    pub fn new(make: impl Fn(usize) -> Result<T>) -> Result<Self> {
        (0..rayon::current_num_threads())
            .map(|thread| make(thread).map(Mutex::new))
            .collect::<Result<_>>()
            .map(Self)
    }

    /// The calling thread's value.
    pub fn get(&self) -> MutexGuard<'_, T> {
        let thread = rayon::current_thread_index().unwrap_or(0) % self.0.len();
        self.0[thread].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Every value, in the order of the threads.
    pub fn into_values(self) -> impl Iterator<Item = T> {
        self.0.into_iter().map(|value| value.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}
