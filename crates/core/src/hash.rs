//! Hashing whose values may be stored.

/// A hash that is the same on every machine and in every release. Stored tables are ordered by it.
#[inline]
pub fn stable_hash(bytes: &[u8]) -> u64 {
    rapidhash::v3::rapidhash_v3(bytes)
}

/// A digest in lower-case hexadecimal.
pub fn hex(digest: &[u8]) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}
