//! What a store needs of the place that holds it.

use sensemill_core::Result;

/// Large files move in parts of this size.
pub(crate) const PART_BYTES: usize = 8 << 20;

/// The most that is read of an index, a card or a list of sums. A card of 100,000 shards takes 20 MiB.
pub(crate) const MAX_SMALL_FILE: u64 = 256 << 20;

/// A small file as it was read.
pub(crate) struct Seen {
    pub(crate) bytes: Vec<u8>,
    /// S3's name for this state of it.
    pub(crate) e_tag: Option<String>,
}

/// Files by their names below the store's root, with `/` between folders.
pub(crate) trait Backend: Send + Sync {
    /// The store's folder, if it is on this machine.
    fn root(&self) -> Option<&std::path::Path> {
        None
    }

    /// A small file, if it exists.
    fn read(&self, name: &str) -> Result<Option<Seen>>;

    /// Gives `each` the parts of a large file in order. False if it does not exist.
    fn stream(&self, name: &str, each: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<bool>;

    /// Writes a file durably. It appears whole or not at all.
    fn write(&self, name: &str, bytes: &[u8]) -> Result<()>;

    /// Like [`write`](Self::write), but only if the file is still as it was `seen`, or still absent.
    fn replace(&self, name: &str, seen: Option<&Seen>, bytes: &[u8]) -> Result<bool>;

    /// The names of the folders in a folder.
    fn folders(&self, folder: &str) -> Result<Vec<String>>;

    /// Removes a folder's files in this order, and then the folder. Whatever is gone already is no fault.
    fn remove(&self, folder: &str, files: &[&str]) -> Result<()>;
}
