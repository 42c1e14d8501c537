//! Every citation's words and topics, in mapped temporary files that each profile reads its citations from.
//!
//! ```text
//! words    (number in the file │ tf-idf vector)…
//! topics   a vector of fixed size for each number
//! ```

use std::sync::Arc;

use rayon::prelude::*;
use sensemill_core::Result;
use sensemill_disk::bytes::{put_number, take_size};
use sensemill_disk::{BlockFile, MappedFile, Workspace};

use crate::profile::sparse::{Entry, put_vector, take_vector};
use crate::profile::topics::{TopicSums, Topics};

const BUFFER: usize = 128 << 10;
const TOPICS_A_CITATION: usize = 24;
const FILE_BITS: u32 = 16;

/// Where a bag is: its offset, above the number of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BagPlace(pub u64);

/// One citation.
#[derive(Clone, Copy, Default)]
pub struct Bag<'a> {
    pub words: &'a [Entry],
    /// Empty until [`Bags::add_topics`].
    pub topics: &'a [Entry],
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

    fn write_if_full(&mut self) -> Result<()> {
        if self.buffer.len() > BUFFER {
            self.file.add(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }

    fn map(self) -> Result<MappedFile> {
        self.file.add(&self.buffer)?;
        MappedFile::map(&self.file)
    }
}

/// Writes one thread's bags.
pub struct BagWriter {
    out: Appender,
    file_number: usize,
    written: u64,
    sample: Vec<(u64, BagPlace)>,
}

impl BagWriter {
    /// Writers must be numbered from 0, with no gaps.
    pub fn new(file_number: usize, space: &Workspace) -> Result<Self> {
        Ok(Self { out: Appender::new(space)?, file_number, written: 0, sample: Vec::new() })
    }

    /// Adds a bag. A citation of the sample also gives its hash.
    pub fn push(&mut self, words: &[Entry], sampled: Option<u64>) -> Result<BagPlace> {
        let offset = self.out.file.size() + self.out.buffer.len() as u64;
        let place = BagPlace(offset << FILE_BITS | self.file_number as u64);
        self.sample.extend(sampled.map(|hash| (hash, place)));
        put_number(&mut self.out.buffer, self.written);
        put_vector(&mut self.out.buffer, words);
        self.written += 1;
        self.out.write_if_full().map(|()| place)
    }
}

/// Every thread's bags.
pub struct Bags {
    words: Vec<MappedFile>,
    topics: Vec<MappedFile>,
    /// The sampled citations in the order of their hashes, which no choice of threads or shards changes.
    pub sample: Vec<BagPlace>,
}

#[inline]
fn take_words<'a>(input: &mut &'a [u8]) -> Option<(usize, &'a [Entry])> {
    take_size(input).zip(take_vector(input))
}

impl Bags {
    pub fn new(mut writers: Vec<BagWriter>) -> Result<Self> {
        let mut words = Vec::new();
        let mut sample = Vec::new();
        writers.sort_unstable_by_key(|writer| writer.file_number);
        for mut writer in writers {
            sample.append(&mut writer.sample);
            words.push(writer.out.map()?);
        }
        sample.sort_unstable();
        Ok(Self { words, topics: Vec::new(), sample: sample.into_iter().map(|(_, place)| place).collect() })
    }

    #[inline]
    pub fn get(&self, place: BagPlace) -> Result<Bag<'_>> {
        let file = (place.0 % (1 << FILE_BITS)) as usize;
        let mut bytes = self.words[file].bytes().get((place.0 >> FILE_BITS) as usize..).unwrap_or_default();
        let (number, words) = take_words(&mut bytes).ok_or_else(|| self.words[file].malformed())?;
        let topics = self
            .topics
            .get(file)
            .and_then(|file| file.bytes().as_chunks().0.chunks(TOPICS_A_CITATION).nth(number));
        Ok(Bag { words, topics: topics.unwrap_or_default() })
    }

    /// Finds each citation's topics once, for the many concepts that it mentions.
    pub fn add_topics(&mut self, topics: &Topics, space: &Workspace) -> Result<()> {
        let of_file = |file: &MappedFile| {
            let mut out = Appender::new(space)?;
            let mut sums = TopicSums::default();
            let mut best = Vec::new();
            let mut rest = file.bytes();
            while let Some((_, words)) = take_words(&mut rest) {
                sums.set(words, topics);
                sums.best(TOPICS_A_CITATION, &mut best);
                best.resize(TOPICS_A_CITATION, Entry::default());
                out.buffer.extend_from_slice(best.as_flattened());
                out.write_if_full()?;
            }
            out.map()
        };
        self.topics = self.words.par_iter().map(of_file).collect::<Result<_>>()?;
        Ok(())
    }
}
