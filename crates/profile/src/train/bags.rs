//! Every citation's words, in mapped temporary files that each profile reads its own citations from.
//!
//! ```text
//! number in the file │ tf-idf vector │ content words in order (sampled citations only)
//! ```

use std::sync::Arc;

use rayon::prelude::*;
use sensemill_core::Result;
use sensemill_disk::bytes::{put_bytes, put_number, take_bytes, take_size};
use sensemill_disk::{BlockFile, MappedFile, Workspace};

use crate::sparse::{put_vector, take_vector};
use crate::{Entry, Sums, Topics, WordId};

const BUFFER: usize = 128 << 10;
const TOPICS_A_CITATION: usize = 24;

/// Where a bag is: its offset, above the number of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BagPlace(pub u64);

impl BagPlace {
    const FILE_BITS: u32 = 16;

    fn file(self) -> usize {
        (self.0 & ((1 << Self::FILE_BITS) - 1)) as usize
    }
}

/// One citation.
pub struct Bag<'a> {
    number: usize,
    pub words: &'a [Entry],
    content: &'a [u8],
}

impl<'a> Bag<'a> {
    fn take(input: &mut &'a [u8]) -> Option<Self> {
        Some(Self { number: take_size(input)?, words: take_vector(input)?, content: take_bytes(input)? })
    }

    /// What [`Passage::content`](crate::Passage::content) gave.
    pub fn content(&self) -> impl Iterator<Item = WordId> {
        self.content.as_chunks().0.iter().map(|&bytes| WordId::from_le_bytes(bytes))
    }
}

/// A temporary file that is written in large pieces.
struct Appender {
    file: Arc<BlockFile>,
    buffer: Vec<u8>,
}

impl Appender {
    fn new(space: &Workspace) -> Result<Self> {
        Ok(Self { file: space.temporary()?, buffer: Vec::new() })
    }

    fn write_if_over(&mut self, size: usize) -> Result<()> {
        if self.buffer.len() > size {
            self.file.add(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }

    fn map(mut self) -> Result<MappedFile> {
        self.write_if_over(0)?;
        MappedFile::map(&self.file)
    }
}

/// Writes one thread's bags.
pub struct BagWriter {
    out: Appender,
    file_number: usize,
    written: u64,
    content: Vec<u8>,
    sample: Vec<(u64, BagPlace)>,
}

impl BagWriter {
    pub fn new(file_number: usize, space: &Workspace) -> Result<Self> {
        Ok(Self {
            out: Appender::new(space)?,
            file_number,
            written: 0,
            content: Vec::new(),
            sample: Vec::new(),
        })
    }

    /// Adds a bag. A citation of the sample also gives its hash and its content words.
    pub fn push(
        &mut self,
        words: &[Entry],
        sampled: Option<(u64, impl Iterator<Item = WordId>)>,
    ) -> Result<BagPlace> {
        let offset = self.out.file.size() + self.out.buffer.len() as u64;
        let place = BagPlace(offset << BagPlace::FILE_BITS | self.file_number as u64);
        self.content.clear();
        if let Some((hash, content)) = sampled {
            self.sample.push((hash, place));
            content.for_each(|word| self.content.extend(word.to_le_bytes()));
        }
        put_number(&mut self.out.buffer, self.written);
        put_vector(&mut self.out.buffer, words);
        put_bytes(&mut self.out.buffer, &self.content);
        self.written += 1;
        self.out.write_if_over(BUFFER).map(|()| place)
    }
}

/// Every thread's bags.
pub struct Bags {
    files: Vec<MappedFile>,
    /// The sampled citations in the order of their hashes, which no choice of threads or shards changes.
    pub sample: Vec<BagPlace>,
}

impl Bags {
    /// Joins the writers, given in the order of their numbers.
    pub fn new(writers: Vec<BagWriter>) -> Result<Self> {
        let (mut files, mut sample) = (Vec::new(), Vec::new());
        for mut writer in writers {
            sample.append(&mut writer.sample);
            files.push(writer.out.map()?);
        }
        sample.sort_unstable();
        Ok(Self { files, sample: sample.into_iter().map(|(_, place)| place).collect() })
    }

    #[inline]
    pub fn get(&self, place: BagPlace) -> Result<Bag<'_>> {
        let file = &self.files[place.file()];
        let bytes = file.bytes().get((place.0 >> BagPlace::FILE_BITS) as usize..);
        bytes.and_then(|mut bytes| Bag::take(&mut bytes)).ok_or_else(|| file.malformed())
    }

    /// Finds each citation's topics once, for the many concepts that it mentions.
    pub fn project(&self, topics: &Topics, space: &Workspace) -> Result<BagTopics> {
        let project_file = |file: &MappedFile| {
            let (mut out, mut sums, mut best) = (Appender::new(space)?, Sums::default(), Vec::new());
            let mut rest = file.bytes();
            while let Some(bag) = Bag::take(&mut rest) {
                topics.project(bag.words, &mut sums);
                sums.take_best(TOPICS_A_CITATION, |_, sum| sum as f32, &mut best);
                best.resize(TOPICS_A_CITATION, Entry::default());
                out.buffer.extend_from_slice(best.as_flattened());
                out.write_if_over(BUFFER)?;
            }
            out.map()
        };
        self.files.par_iter().map(project_file).collect::<Result<_>>().map(BagTopics)
    }
}

/// The topics of every bag, in records of one size.
pub struct BagTopics(Vec<MappedFile>);

impl BagTopics {
    #[inline]
    pub fn get(&self, place: BagPlace, bag: &Bag<'_>) -> &[Entry] {
        &self.0[place.file()].bytes().as_chunks().0[bag.number * TOPICS_A_CITATION..][..TOPICS_A_CITATION]
    }
}
