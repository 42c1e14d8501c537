//! The formats of tables.

use std::path::Path;

use sensemill_core::Result;
use sensemill_disk::check_output;

use crate::parquet::ParquetTable;
use crate::table::{Column, Table};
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

impl Format {
    /// It replaces only a table of its own kind, which no model is.
    pub(crate) fn create(self, folder: &Path, name: &str, columns: &[Column]) -> Result<Box<dyn Table>> {
        let (ending, start) = match self {
            Self::Parquet => ("parquet", "PAR1".into()),
            Self::Tsv => ("tsv", columns.iter().map(|column| column.0).collect::<Vec<_>>().join("\t")),
        };
        let path = folder.join(format!("{name}.{ending}"));
        check_output(&path, "an exported table", |head| head.starts_with(start.as_bytes()), None::<&Path>)?;
        Ok(match self {
            Self::Parquet => Box::new(ParquetTable::create(path, columns)?),
            Self::Tsv => Box::new(TsvTable::create(path, columns)?),
        })
    }
}
