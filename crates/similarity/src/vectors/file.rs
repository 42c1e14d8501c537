//! Word vectors, converted once into a file that opens by memory map.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::UNIX_EPOCH;

use sensemill_core::{Error, IoContext, Result, stable_hash};
use sensemill_disk::{Block, FileKind, FileWriter, MappedFile, Table, TableIndex, TableWriter};

use super::source;

const KIND: FileKind = FileKind { magic: *b"SMILLVEC", version: 1, noun: "vector file" };
const ROWS_A_BLOCK: usize = 64;

/// The size and modification time of the file that was converted.
#[derive(Clone, Copy, Debug, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
struct Stamp(u64, u128);

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
struct Root {
    source: Stamp,
    mean: Vec<f32>,
    /// Little-endian floats in the source's order, which keeps frequent words on the same pages.
    rows: Vec<Block>,
    /// From each word to the number of its row.
    words: TableIndex,
}

/// Word vectors from a word2vec (binary or text), GloVe or fastText `.vec` file.
#[derive(Debug)]
pub struct Vectors {
    file: MappedFile,
    source: Stamp,
    mean: Vec<f32>,
    rows: Vec<(Block, AtomicBool)>,
    words: Table,
}

impl Vectors {
    /// What the name of the converted copy ends in.
    pub const SUFFIX: &str = ".mapped";

    /// Opens a vector file, or its converted copy.
    ///
    /// The first call writes that copy beside the file, and later calls map it for as long as the file is
    /// unchanged. Where the folder cannot be written, the copy is temporary.
    pub fn open(path: &Path) -> Result<Self> {
        let metadata = fs::metadata(path).cannot("read", path)?;
        if metadata.is_file() && is_converted(path)? {
            return Self::map(path);
        }
        let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let stamp = Stamp(metadata.len(), modified.unwrap_or_default().as_nanos());
        let copy = PathBuf::from(OsString::from_iter([path.as_os_str(), Self::SUFFIX.as_ref()]));
        let current = || Self::map(&copy).ok().filter(|vectors| vectors.source == stamp);
        if let Some(vectors) = current() {
            return Ok(vectors);
        }
        if let Some(writer) = metadata.is_file().then(|| FileWriter::create(&copy, KIND).ok()).flatten() {
            // Writers take turns, so another process may have just done the work.
            return current()
                .map_or_else(|| convert(path, stamp, writer).and_then(|()| Self::map(&copy)), Ok);
        }
        let folder = tempfile::tempdir().cannot("write in", &std::env::temp_dir())?;
        let copy = folder.path().join("vectors");
        convert(path, stamp, FileWriter::create(&copy, KIND)?)?;
        Self::map(&copy)
    }

    fn map(path: &Path) -> Result<Self> {
        let (file, Root { source, mean, rows, words }) = MappedFile::open(path, KIND)?;
        let rows = rows.into_iter().map(|block| (block, AtomicBool::new(false))).collect();
        Ok(Self { words: Table::new(&file, words)?, file, source, mean, rows })
    }

    /// The mean of all the vectors.
    pub fn mean(&self) -> &[f32] {
        &self.mean
    }

    /// The vector of a word spelt exactly so. Of a word listed twice, it is the first.
    pub fn get(&self, word: &str) -> Result<Option<Vec<f32>>> {
        let Some(row) = self.words.get(word.as_bytes())? else { return Ok(None) };
        let row = u32::from_le_bytes(row.try_into().map_err(|_| self.file.malformed())?) as usize;
        let (block, is_checked) = self.rows.get(row / ROWS_A_BLOCK).ok_or_else(|| self.file.malformed())?;
        if !is_checked.load(Ordering::Relaxed) {
            self.file.block(*block)?;
            is_checked.store(true, Ordering::Relaxed);
        }
        let (floats, _) = self.file.unchecked(*block).unwrap_or_default().as_chunks();
        let start = row % ROWS_A_BLOCK * self.mean.len();
        let floats = floats.get(start..start + self.mean.len()).ok_or_else(|| self.file.malformed())?;
        Ok(Some(floats.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()))
    }
}

fn is_converted(path: &Path) -> Result<bool> {
    let mut magic = Vec::new();
    File::open(path).and_then(|file| file.take(8).read_to_end(&mut magic)).cannot("read", path)?;
    Ok(magic == KIND.magic)
}

/// Holds the words in memory, and never more than a block of vectors.
fn convert(path: &Path, source: Stamp, writer: FileWriter) -> Result<()> {
    let mut rows = Vec::new();
    let mut block = Vec::new();
    let mut sum = Vec::new();
    let mut spellings = Vec::new();
    let mut ends = vec![0];
    source::for_each_vector(path, |word, vector| {
        spellings.extend_from_slice(word);
        ends.push(spellings.len());
        sum.resize(vector.len(), 0.0);
        sum.iter_mut().zip(vector).for_each(|(sum, &value)| *sum += f64::from(value));
        block.extend(vector.iter().flat_map(|value| value.to_le_bytes()));
        if block.len() == ROWS_A_BLOCK * size_of_val(vector) {
            rows.push(writer.blocks().add(&block)?);
            block.clear();
        }
        Ok(())
    })?;
    rows.push(writer.blocks().add(&block)?);

    let count = u32::try_from(ends.len() - 1).map_err(|_| Error::input(path, "over four billion words"))?;
    let spelling = |row: u32| &spellings[ends[row as usize]..ends[row as usize + 1]];
    let mut order: Vec<_> = (0..count).map(|row| (stable_hash(spelling(row)), row)).collect();
    order.sort_unstable();
    let mut words = TableWriter::new(writer.blocks());
    for (_, row) in order {
        words.push(spelling(row), &row.to_le_bytes())?;
    }
    let mean = sum.iter().map(|sum| (sum / f64::from(count)) as f32).collect();
    let root = Root { source, mean, rows, words: words.finish()? };
    writer.finish(&root)?.commit()
}
