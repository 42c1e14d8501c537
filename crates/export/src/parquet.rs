//! Parquet, through the column writer, which needs no Arrow.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use parquet::basic::{Compression, ZstdLevel};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use sensemill_core::{IoContext, Result};
use sensemill_disk::AtomicFile;

use crate::table::{Cell, Column, Kind, Table};

/// A row group is held in memory, and is what a reader gives one thread.
const ROWS_A_GROUP: usize = 1 << 18;

pub(crate) struct ParquetTable {
    writer: SerializedFileWriter<AtomicFile>,
    path: PathBuf,
    columns: Vec<Values>,
    rows: usize,
}

/// One column of the open row group.
enum Values {
    Texts(Vec<u8>, Vec<Range<usize>>),
    Counts(Vec<i64>),
    Shares(Vec<f64>),
}

fn written<T>(result: ParquetResult<T>, path: &Path) -> Result<T> {
    let cause = |error| match error {
        ParquetError::External(cause) => io::Error::other(cause),
        error => io::Error::other(error),
    };
    result.map_err(cause).cannot("write", path)
}

impl ParquetTable {
    pub(crate) fn create(path: PathBuf, columns: &[Column]) -> Result<Self> {
        let column = |&(name, kind): &Column| match kind {
            Kind::Text => {
                (format!("required binary {name} (STRING);"), Values::Texts(Vec::new(), Vec::new()))
            }
            Kind::Count => (format!("required int64 {name};"), Values::Counts(Vec::new())),
            Kind::Share => (format!("required double {name};"), Values::Shares(Vec::new())),
        };
        let (fields, columns): (String, _) = columns.iter().map(column).unzip();
        let schema = written(parse_message_type(&format!("message table {{ {fields} }}")), &path)?;
        // Rows come in the order of a hash, so minima and maxima would let a reader skip nothing.
        let properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_statistics_enabled(EnabledStatistics::None);
        let writer =
            SerializedFileWriter::new(AtomicFile::create(&path)?, schema.into(), properties.build().into());
        Ok(Self { writer: written(writer, &path)?, path, columns, rows: 0 })
    }

    fn write_group(&mut self) -> ParquetResult<()> {
        let mut group = self.writer.next_row_group()?;
        for values in &mut self.columns {
            let mut column = group.next_column()?.expect("the schema has a field for each column");
            values.drain_into(&mut column)?;
            column.close()?;
        }
        self.rows = 0;
        group.close().map(drop)
    }
}

impl Values {
    fn drain_into(&mut self, column: &mut SerializedColumnWriter<'_>) -> ParquetResult<()> {
        match self {
            Self::Texts(bytes, places) => {
                let bytes = Bytes::from(std::mem::take(bytes));
                for places in std::mem::take(places).chunks(1024) {
                    let texts: Vec<ByteArray> =
                        places.iter().map(|place| bytes.slice(place.clone()).into()).collect();
                    column.typed::<ByteArrayType>().write_batch(&texts, None, None)?;
                }
            }
            Self::Counts(counts) => {
                _ = column.typed::<Int64Type>().write_batch(&std::mem::take(counts), None, None)?
            }
            Self::Shares(shares) => {
                _ = column.typed::<DoubleType>().write_batch(&std::mem::take(shares), None, None)?
            }
        }
        Ok(())
    }
}

impl Table for ParquetTable {
    fn push(&mut self, row: &[Cell<'_>]) -> Result<()> {
        for (values, cell) in self.columns.iter_mut().zip(row) {
            match (values, *cell) {
                (Values::Texts(bytes, places), Cell::Text(text)) => {
                    places.push(bytes.len()..bytes.len() + text.len());
                    bytes.extend_from_slice(text.as_bytes());
                }
                (Values::Counts(counts), Cell::Count(count)) => {
                    counts.push(count.try_into().unwrap_or(i64::MAX))
                }
                (Values::Shares(shares), Cell::Share(share)) => shares.push(share),
                _ => unreachable!("a cell is of its column's kind"),
            }
        }
        self.rows += 1;
        if self.rows == ROWS_A_GROUP { written(self.write_group(), &self.path) } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>) -> Result<AtomicFile> {
        if self.rows > 0 {
            written(self.write_group(), &self.path)?;
        }
        written(self.writer.into_inner(), &self.path)
    }
}
