//! From names to the table of entries.

use hashbrown::HashMap;
use sensemill_core::{Result, WordKind, stable_hash};
use sensemill_disk::bytes::put_bytes;
use sensemill_disk::{BlockFile, Run, Runs, Sorter, TableIndex, TableWriter, Workspace};

use crate::concept::NameKind;
use crate::entry::{Entry, Reading, put_reading};
use crate::facts::for_each_group;
use crate::pairs::PairWriter;
use crate::spelling::{self, Speller};

/// The start of a concept's record: up to its CUI, and up to its types.
#[derive(Clone, Copy)]
pub(super) struct Head<'a> {
    pub(super) cui: &'a [u8],
    pub(super) whole: &'a [u8],
}

/// Sorts names and their starts by key. A record is a key, the name's length in pieces, and for a whole
/// name its reading.
pub(super) struct NameWriter<'a> {
    sorter: Sorter<'a>,
    speller: Speller,
    /// The hash and length of the start last written in each slot. Without it, a start as common as
    /// "the" would fill memory when its records meet.
    recent_starts: Vec<(u64, u8)>,
    key: String,
    record: Vec<u8>,
}

impl<'a> NameWriter<'a> {
    pub(super) fn new(space: &'a Workspace) -> Result<Self> {
        Ok(Self {
            sorter: Sorter::new(space, space.memory_a_thread() / 3)?,
            speller: Speller::default(),
            recent_starts: vec![(0, 0); 1 << 14],
            key: String::new(),
            record: Vec::new(),
        })
    }

    /// Adds a name as text would have it: "Diet, Atkins, NOS" is also "Atkins Diet".
    pub(super) fn push(&mut self, head: Head<'_>, name: &str, kind: NameKind) -> Result<()> {
        let name = spelling::without_invisible(without_marks(name));
        self.push_as_written(head, &name, kind)?;
        match name.split_once(", ") {
            Some((noun, modifier)) if !modifier.contains([',', '(']) && !self.has_stop_word(modifier) => {
                self.push_as_written(head, &[modifier, noun].join(" "), kind)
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

    fn push_as_written(&mut self, head: Head<'_>, name: &str, kind: NameKind) -> Result<()> {
        self.key.clear();
        let ending = self.speller.push_name_key(name, &mut self.key);
        let key = self.key.as_bytes();
        let separators = || (0..key.len()).filter(|&at| b" ,".contains(&key[at]));
        let pieces = separators().count() + 1;
        if key.is_empty() || pieces > Entry::MAX_PIECES {
            return Ok(());
        }
        let length = pieces as u8;
        for start in separators().take(Entry::PREFIX_PIECES).map(|end| &key[..end]) {
            let hash = stable_hash(start);
            let slot = hash as usize % self.recent_starts.len();
            if self.recent_starts[slot].0 != hash || self.recent_starts[slot].1 < length {
                self.recent_starts[slot] = (hash, length);
                start_record(&mut self.record, start, length);
                self.sorter.push(hash, &self.record)?;
            }
        }
        start_record(&mut self.record, key, length);
        let head = if pieces <= Entry::PREFIX_PIECES { head.whole } else { head.cui };
        let written = if spelling::is_ordinary(name) { "" } else { name };
        put_reading(&mut self.record, ending, kind, written, head);
        self.sorter.push(stable_hash(key), &self.record)
    }
}

fn start_record(record: &mut Vec<u8>, key: &[u8], length: u8) {
    record.clear();
    put_bytes(record, key);
    record.push(length);
}

/// A name less "NOS" (not otherwise specified), and less the "<1>" by which old releases tell senses apart.
fn without_marks(name: &str) -> &str {
    let numbered = name.strip_suffix('>').and_then(|name| name.rsplit_once(" <"));
    let name = numbered.filter(|(_, number)| number.parse::<u8>().is_ok()).map_or(name, |(name, _)| name);
    // Without the comma it may be nitric oxide synthase.
    name.strip_suffix(", NOS").unwrap_or(name)
}

/// How the user wrote the names under one key that must never match.
#[derive(Clone, Copy, Default)]
struct Banned {
    as_short_form: bool,
    as_word: bool,
}

impl Banned {
    fn by_key(never: &[String]) -> HashMap<Vec<u8>, Self> {
        let speller = Speller::default();
        let mut all = HashMap::<_, Self>::new();
        for name in never {
            let mut key = String::new();
            speller.push_name_key(without_marks(name), &mut key);
            let banned = all.entry(key.into_bytes()).or_default();
            match spelling::is_short_form(name) {
                true => banned.as_short_form = true,
                false => banned.as_word = true,
            }
        }
        all
    }

    /// "cat" spares "CAT" and the reverse, unless the other is all that there is to ban.
    fn remove_from(self, record: &mut Vec<u8>) {
        let mut kept = vec![record[0]];
        let readings = || Entry::read(record).into_iter().flat_map(|entry| entry.readings());
        let is_banned =
            |one: &Reading<'_>| if one.is_short_form() { self.as_short_form } else { self.as_word };
        if readings().any(|reading| is_banned(&reading)) {
            for Reading { ending, kind, written, head, .. } in readings().filter(|one| !is_banned(one)) {
                put_reading(&mut kept, ending, kind, written, head);
            }
        }
        *record = kept;
    }
}

/// Writes the table.
pub(super) fn write(
    names: Runs,
    never: &[String],
    pairs: &PairWriter,
    space: &Workspace,
    out: &BlockFile,
) -> Result<TableIndex> {
    let banned = Banned::by_key(never);
    let scratch = space.temporary()?;
    let ranges = names.open(space)?.map_ranges(TableIndex::RANGE_ALIGNMENT, |merge| {
        let mut table = TableWriter::new(&scratch);
        let mut record = Vec::new();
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
            if let Some(banned) = banned.get(key) {
                banned.remove_from(&mut record);
            }
            pairs.add(key);
            table.push(key, &record)
        })?;
        table.finish()
    })?;
    TableIndex::join(ranges, &scratch, out)
}
