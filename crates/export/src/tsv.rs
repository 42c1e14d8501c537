//! Tab-separated text.

use std::io;
use std::path::PathBuf;

use sensemill_core::{IoContext, Result};
use sensemill_disk::AtomicFile;

use crate::table::{Cell, Column, Table};

/// A spreadsheet would run text that starts like a formula. A real apostrophe is doubled, so nothing is lost.
const NEEDS_APOSTROPHE: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];

pub(crate) struct TsvTable {
    writer: csv::Writer<AtomicFile>,
    path: PathBuf,
}

impl TsvTable {
    pub(crate) fn create(path: PathBuf, columns: &[Column]) -> Result<Self> {
        let file = AtomicFile::create(&path)?;
        let writer = csv::WriterBuilder::new().delimiter(b'\t').buffer_capacity(256 << 10).from_writer(file);
        let mut table = Self { writer, path };
        table.push(&columns.iter().map(|&(name, _)| Cell::Text(name)).collect::<Vec<_>>())?;
        Ok(table)
    }

    fn write(&mut self, row: &[Cell<'_>]) -> csv::Result<()> {
        for cell in row {
            match *cell {
                Cell::Text(text) if text.starts_with(NEEDS_APOSTROPHE) => {
                    self.writer.write_field(format!("'{text}"))
                }
                Cell::Text(text) => self.writer.write_field(text),
                Cell::Count(count) => {
                    self.writer.write_field(count.format_into(&mut core::fmt::NumBuffer::new()))
                }
                Cell::Share(share) => self.writer.write_field(share.to_string()),
            }?;
        }
        self.writer.write_record(None::<&[u8]>)
    }
}

impl Table for TsvTable {
    fn push(&mut self, row: &[Cell<'_>]) -> Result<()> {
        self.write(row).map_err(io::Error::from).cannot("write", &self.path)
    }

    fn finish(self: Box<Self>) -> Result<AtomicFile> {
        self.writer.into_inner().map_err(csv::IntoInnerError::into_error).cannot("write", &self.path)
    }
}
