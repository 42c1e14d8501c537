//! A table, whatever its format.

use sensemill_core::Result;
use sensemill_disk::AtomicFile;

pub(crate) type Column = (&'static str, Kind);

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Text,
    Count,
    Share,
}

#[derive(Clone, Copy)]
pub(crate) enum Cell<'a> {
    Text(&'a str),
    Count(u64),
    Share(f64),
}

pub(crate) trait Table {
    /// Adds a row, which has a cell of the right kind for each column.
    fn push(&mut self, row: &[Cell<'_>]) -> Result<()>;

    /// Gives the file to commit.
    fn finish(self: Box<Self>) -> Result<AtomicFile>;
}
