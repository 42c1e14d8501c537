//! A table, whatever its format.

use std::path::Path;

use sensemill_core::Result;
use sensemill_disk::AtomicFile;

use crate::parquet::ParquetTable;
use crate::tsv::TsvTable;

/// A file format for tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Apache Parquet, compressed with zstd
    #[default]
    Parquet,
    /// Tab-separated text with a header line
    Tsv,
}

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

impl Format {
    pub(crate) fn create(self, folder: &Path, name: &str, columns: &[Column]) -> Result<Box<dyn Table>> {
        Ok(match self {
            Self::Parquet => Box::new(ParquetTable::create(folder.join(format!("{name}.parquet")), columns)?),
            Self::Tsv => Box::new(TsvTable::create(folder.join(format!("{name}.tsv")), columns)?),
        })
    }
}
