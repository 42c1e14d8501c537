//! Giving memory back.

/// Returns freed memory to the system. glibc would keep most of it for the process.
pub(crate) fn give_back() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(
        unsafe_code,
        reason = "malloc_trim takes no pointer, and may be called from any thread at any time"
    )]
    unsafe {
        libc::malloc_trim(0);
    }
}
