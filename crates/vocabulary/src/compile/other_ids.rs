//! The table from a concept's other ids to its main one.

use sensemill_core::{Result, stable_hash};
use sensemill_disk::bytes::put_bytes;
use sensemill_disk::{BlockFile, Run, Runs, Sorter, TableIndex, TableWriter, Workspace};

use crate::facts::for_each_group;

/// Sorts pairs of ids by the other one.
pub(super) struct IdWriter<'a> {
    sorter: Sorter<'a>,
    record: Vec<u8>,
}

impl<'a> IdWriter<'a> {
    pub(super) fn new(space: &'a Workspace) -> Result<Self> {
        Ok(Self { sorter: Sorter::new(space, space.memory_a_thread() / 12)?, record: Vec::new() })
    }

    pub(super) fn push(&mut self, other: &[u8], main: &[u8]) -> Result<()> {
        self.record.clear();
        put_bytes(&mut self.record, other);
        self.record.extend_from_slice(main);
        self.sorter.push(stable_hash(other), &self.record)
    }

    pub(super) fn finish(self) -> Result<Vec<Run>> {
        self.sorter.finish()
    }
}

/// Writes the table. An id that several concepts claim finds the first of them.
pub(super) fn write(ids: Runs, space: &Workspace, out: &BlockFile) -> Result<TableIndex> {
    let scratch = space.temporary()?;
    let ranges = ids.open(space)?.map_ranges(TableIndex::RANGE_ALIGNMENT, |merge| {
        let mut table = TableWriter::new(&scratch);
        for_each_group(merge, |other, mains| table.push(other, mains.next().unwrap_or_default()))?;
        table.finish()
    })?;
    TableIndex::join(ranges, &scratch, out)
}
