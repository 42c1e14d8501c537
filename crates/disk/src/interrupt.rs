//! Stopping on a signal. Every block and chunk that is read or written checks first.

use std::sync::atomic::{AtomicBool, Ordering};

use sensemill_core::{Error, Result};

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Makes all file work in the process fail from now on, so that it unwinds and removes its temporaries.
pub fn request() {
    REQUESTED.store(true, Ordering::Relaxed);
}

/// Fails once a stop has been requested.
#[inline]
pub fn check() -> Result<()> {
    if REQUESTED.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
}
