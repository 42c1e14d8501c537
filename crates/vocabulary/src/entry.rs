//! The names that share a key, read in place from their record.
//!
//! ```text
//! ending and kind (1), written, head │ ending and kind (1), written, head │ …
//! ```
//!
//! A head is the start of the concept's record: its CUI, and for a name of few words also its preferred
//! name and types. Nearly every match in text is such a name, and is spared a second lookup.

use sensemill_disk::bytes::{put_bytes, take_bytes, take_str};

use crate::concept::{Concept, NameKind, is_chemical_type};
use crate::spelling::{self, Ending};

/// What the vocabulary holds under one key.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'v> {
    readings: &'v [u8],
}

/// One name of one concept.
#[derive(Clone, Copy, Debug)]
pub struct Reading<'v> {
    /// The name as its source spells it. It is empty for a name of several ordinary words.
    pub written: &'v str,
    /// What the name is to the concept.
    pub kind: NameKind,
    /// How the name's last word is inflected.
    pub ending: Ending,
    /// The concept.
    pub cui: &'v str,
    pub(crate) head: &'v [u8],
}

impl<'v> Entry<'v> {
    /// A name of up to this many pieces has the whole head.
    pub(crate) const FEW_PIECES: usize = 3;
    /// A name of more pieces is never matched.
    pub(crate) const MAX_PIECES: usize = 40;

    pub(crate) fn new(readings: &'v [u8]) -> Self {
        Self { readings }
    }

    /// The names that have exactly this key.
    #[inline]
    pub fn readings(&self) -> impl Iterator<Item = Reading<'v>> + use<'v> {
        let mut rest = self.readings;
        std::iter::from_fn(move || {
            let flags = *rest.split_off_first()?;
            let written = take_str(&mut rest)?;
            let head = take_bytes(&mut rest)?;
            let cui = take_str(&mut &*head)?;
            Some(Reading {
                written,
                kind: NameKind::from_byte(flags >> 4),
                ending: Ending(flags & 15),
                cui,
                head,
            })
        })
    }
}

impl Reading<'_> {
    /// Whether the concept is a chemical. Known only for a name of up to three pieces.
    pub fn is_chemical(&self) -> bool {
        Concept::read(self.head).is_some_and(|head| head.type_names().any(is_chemical_type))
    }

    /// Whether the name is one word that is a [short form](crate::spelling::is_short_form).
    pub fn is_short_form(&self) -> bool {
        let word = self.written.trim_matches(|mark: char| !mark.is_alphanumeric());
        word.chars().all(char::is_alphanumeric) && spelling::is_short_form(word)
    }
}

pub(crate) fn put_reading(out: &mut Vec<u8>, ending: Ending, kind: NameKind, written: &str, head: &[u8]) {
    out.push((kind as u8) << 4 | ending.0);
    put_bytes(out, written.as_bytes());
    put_bytes(out, head);
}
