//! From names to the table of entries.

use hashbrown::HashMap;
use sensemill_core::{Result, WordKind, stable_hash};
use sensemill_disk::bytes::put_bytes;
use sensemill_disk::{BlockFile, Run, Runs, Sorter, TableIndex, TableWriter, Workspace};

use super::variants;
use crate::concept::NameKind;
use crate::entry::{Entry, Reading, put_reading};
use crate::facts::for_each_group;
use crate::prefixes::PrefixWriter;
use crate::spelling::{self, Speller};

/// The origins of a name: a source, or [`variants`]. They sort in this order.
const LISTED: u8 = 0;
const DERIVED: u8 = 1;

/// The start of a concept's record: up to its CUI, and up to its types.
#[derive(Clone, Copy)]
pub(super) struct Head<'a> {
    pub(super) cui: &'a [u8],
    pub(super) whole: &'a [u8],
}

/// What the table of entries and the filter of prefixes are made from.
#[derive(Default)]
pub(super) struct Keys {
    pub(super) names: Vec<Run>,
    pub(super) prefixes: Vec<Run>,
    pub(super) pieces: u64,
}

/// Sorts names by key. A record is a key, an origin and a reading.
pub(super) struct NameWriter<'a> {
    sorter: Sorter<'a>,
    prefixes: PrefixWriter<'a>,
    pieces: u64,
    speller: Speller,
    key: String,
    record: Vec<u8>,
}

impl<'a> NameWriter<'a> {
    pub(super) fn new(space: &'a Workspace) -> Result<Self> {
        Ok(Self {
            sorter: Sorter::new(space, space.memory_a_thread() / 4)?,
            prefixes: PrefixWriter::new(space)?,
            pieces: 0,
            speller: Speller::default(),
            key: String::new(),
            record: Vec::new(),
        })
    }

    /// Adds a name as text would have it: "Diet, Atkins, NOS" is also "Atkins Diet".
    pub(super) fn push(&mut self, head: Head<'_>, name: &str, kind: NameKind) -> Result<()> {
        let name = spelling::without_invisible(without_marks(name));
        self.push_as_written(head, &name, kind, LISTED)?;
        let natural = match name.split_once(", ") {
            Some((noun, modifier)) if !modifier.contains([',', '(']) && !self.has_stop_word(modifier) => {
                let natural = [modifier, noun].join(" ");
                self.push_as_written(head, &natural, kind, LISTED)?;
                natural.into()
            }
            _ => name,
        };
        if matches!(kind, NameKind::Symbol | NameKind::Alias) {
            return Ok(());
        }
        variants::of(&natural)
            .iter()
            .try_for_each(|variant| self.push_as_written(head, variant, NameKind::Loose, DERIVED))
    }

    pub(super) fn finish(self) -> Result<Keys> {
        Ok(Keys { names: self.sorter.finish()?, prefixes: self.prefixes.finish()?, pieces: self.pieces })
    }

    fn has_stop_word(&mut self, text: &str) -> bool {
        text.split(' ')
            .any(|word| word.len() > 1 && self.speller.push_key(word, &mut self.key).0 == WordKind::Stop)
    }

    fn push_as_written(&mut self, head: Head<'_>, name: &str, kind: NameKind, origin: u8) -> Result<()> {
        self.key.clear();
        let ending = self.speller.push_name_key(name, &mut self.key);
        let key = self.key.as_bytes();
        let pieces = key.iter().filter(|byte| b" ,".contains(byte)).count() + 1;
        if key.is_empty() || pieces > Entry::MAX_PIECES {
            return Ok(());
        }
        self.pieces += pieces as u64;
        self.prefixes.push(&self.key)?;
        self.record.clear();
        put_bytes(&mut self.record, key);
        self.record.push(origin);
        let head = if pieces <= Entry::FEW_PIECES { head.whole } else { head.cui };
        let written = if spelling::is_ordinary(name) { "" } else { name };
        put_reading(&mut self.record, ending, kind, written, head);
        self.sorter.push(stable_hash(key), &self.record)
    }
}

/// A name less "NOS" (not otherwise specified), and less the "<1>" by which old releases tell senses apart.
fn without_marks(name: &str) -> &str {
    let numbered = name.strip_suffix('>').and_then(|name| name.rsplit_once(" <"));
    let name = numbered.filter(|(_, number)| number.parse::<u8>().is_ok()).map_or(name, |(name, _)| name);
    // Without the comma it may be nitric oxide synthase.
    name.trim_suffix(", NOS")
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
        let mut kept = Vec::new();
        let readings = || Entry::new(record).readings();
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
pub(super) fn write(names: Runs, never: &[String], space: &Workspace, out: &BlockFile) -> Result<TableIndex> {
    let banned = Banned::by_key(never);
    let scratch = space.temporary()?;
    let ranges = names.open(space)?.map_ranges(TableIndex::RANGE_ALIGNMENT, |merge| {
        let mut table = TableWriter::new(&scratch);
        let mut record = Vec::new();
        for_each_group(merge, |key, names| {
            record.clear();
            let mut previous: &[u8] = &[];
            let mut first_origin = None;
            for (origin, reading) in names.filter_map(<[u8]>::split_first) {
                let is_repeat = reading == std::mem::replace(&mut previous, reading);
                if origin == *first_origin.get_or_insert(origin) && !is_repeat {
                    record.extend_from_slice(reading);
                }
            }
            if let Some(banned) = banned.get(key) {
                banned.remove_from(&mut record);
            }
            table.push(key, &record)
        })?;
        table.finish()
    })?;
    TableIndex::join(ranges, &scratch, out)
}
