//! From names to the table of entries.

use std::ops::Range;

use sensemill_core::{Result, WordKind, stable_hash, words};
use sensemill_disk::bytes::put_bytes;
use sensemill_disk::{BlockFile, Run, Runs, Sorter, TableIndex, TableWriter, Workspace};

use super::facts::for_each_group;
use crate::Entry;
use crate::entry::put_reading;
use crate::pairs::PairWriter;
use crate::spelling::{self, Ending, Speller};

/// The start of a concept's record: up to its CUI, and up to its types.
#[derive(Clone, Copy)]
pub(super) struct Head<'a> {
    pub(super) cui: &'a [u8],
    pub(super) whole: &'a [u8],
}

/// Sorts names and their starts by key. A record is a key, the name's length in words, and for a whole
/// name its reading.
pub(super) struct NameWriter<'a> {
    sorter: Sorter<'a>,
    speller: Speller,
    /// The hash and length of the start last written in each slot. Without it, a start as common as
    /// "the" would fill memory when its records meet.
    recent_starts: Vec<(u64, u8)>,
    words: Vec<Range<usize>>,
    key: String,
    case: String,
    record: Vec<u8>,
}

impl<'a> NameWriter<'a> {
    pub(super) fn new(space: &'a Workspace) -> Result<Self> {
        Ok(Self {
            sorter: Sorter::new(space, space.memory_a_thread() / 3)?,
            speller: Speller::default(),
            recent_starts: vec![(0, 0); 1 << 14],
            words: Vec::new(),
            key: String::new(),
            case: String::new(),
            record: Vec::new(),
        })
    }

    /// Adds a name as text would have it: "Diet, Atkins, NOS" is also "Atkins Diet".
    pub(super) fn push(&mut self, head: Head<'_>, name: &str) -> Result<()> {
        let name = without_marks(name);
        self.push_as_written(head, name)?;
        match name.split_once(", ") {
            Some((noun, modifier)) if !modifier.contains([',', '(']) && !self.has_stop_word(modifier) => {
                self.push_as_written(head, &[modifier, noun].join(" "))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn finish(self) -> Result<Vec<Run>> {
        self.sorter.finish()
    }

    fn has_stop_word(&mut self, text: &str) -> bool {
        text.split(' ')
            .any(|word| word.len() > 1 && self.speller.push_key(word, &mut self.key).0 == WordKind::Stop)
    }

    fn push_as_written(&mut self, head: Head<'_>, name: &str) -> Result<()> {
        self.words.clear();
        self.words.extend(words(name));
        let count = self.words.len();
        if count == 0 || count > Entry::MAX_WORDS {
            return Ok(());
        }
        let (mut ending, has_case) = (Ending::default(), !spelling::is_in_capitals(name));
        self.key.clear();
        self.case.clear();
        for index in 0..count {
            let place = self.words[index].clone();
            if index > 0 {
                if index <= Entry::PREFIX_WORDS {
                    self.push_start(count as u8)?;
                }
                self.key.push(spelling::separator(&name[self.words[index - 1].end..place.start]));
                self.case.push(' ');
            }
            let word = &name[place];
            ending = self.speller.push_key(word, &mut self.key).1;
            if has_case && spelling::keeps_case(word, index, count) {
                self.case.push_str(spelling::singular_short_form(word));
            }
        }
        self.start_record(count as u8);
        let head = if count <= Entry::PREFIX_WORDS { head.whole } else { head.cui };
        put_reading(&mut self.record, ending, self.case.trim_end(), head);
        self.sorter.push(stable_hash(self.key.as_bytes()), &self.record)
    }

    fn push_start(&mut self, length: u8) -> Result<()> {
        let hash = stable_hash(self.key.as_bytes());
        let slot = hash as usize % self.recent_starts.len();
        if self.recent_starts[slot].0 == hash && self.recent_starts[slot].1 >= length {
            return Ok(());
        }
        self.recent_starts[slot] = (hash, length);
        self.start_record(length);
        self.sorter.push(hash, &self.record)
    }

    fn start_record(&mut self, length: u8) {
        self.record.clear();
        put_bytes(&mut self.record, self.key.as_bytes());
        self.record.push(length);
    }
}

/// A name less "NOS" (not otherwise specified), and less the "<1>" by which old releases tell senses apart.
fn without_marks(name: &str) -> &str {
    let numbered = name.strip_suffix('>').and_then(|name| name.rsplit_once(" <"));
    let name = numbered.filter(|(_, number)| number.parse::<u8>().is_ok()).map_or(name, |(name, _)| name);
    // Without the comma it may be nitric oxide synthase.
    name.strip_suffix(", NOS").unwrap_or(name)
}

/// Writes the table.
pub(super) fn write(
    names: Runs,
    pairs: &PairWriter,
    space: &Workspace,
    out: &BlockFile,
) -> Result<TableIndex> {
    let scratch = space.temporary()?;
    let ranges = names.open(space)?.map_ranges(TableIndex::RANGE_ALIGNMENT, |merge| {
        let (mut table, mut record) = (TableWriter::new(&scratch), Vec::new());
        for_each_group(merge, |key, names| {
            record.clear();
            record.push(0);
            let mut previous: &[u8] = &[];
            for (&length, reading) in names.filter_map(<[u8]>::split_first) {
                record[0] = record[0].max(length);
                if reading != std::mem::replace(&mut previous, reading) {
                    record.extend_from_slice(reading);
                }
            }
            pairs.add(key);
            table.push(key, &record)
        })?;
        table.finish()
    })?;
    TableIndex::join(ranges, &scratch, out)
}
