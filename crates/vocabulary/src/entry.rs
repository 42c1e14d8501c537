//! The names that share a key, read in place from their record.
//!
//! ```text
//! longest (1) │ ending (1), case, head │ ending (1), case, head │ …
//! ```
//!
//! A head is the start of the concept's record: its CUI, and for a name of few words also its preferred
//! name and types. Nearly every match in text is such a name, and is spared a second lookup.

use sensemill_disk::bytes::{put_bytes, take_bytes, take_str};

use crate::spelling::Ending;

/// What the vocabulary holds under one key.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'v> {
    /// The most words in a name that starts with the key. Known only for keys of up to
    /// [`PREFIX_WORDS`](Self::PREFIX_WORDS) words.
    pub longest: usize,
    readings: &'v [u8],
}

/// One name of one concept.
#[derive(Clone, Copy, Debug)]
pub struct Reading<'v> {
    /// The name's words with a blank between them, each empty unless it must be spelt just so. It is
    /// wholly empty for a name with no short form.
    pub case: &'v str,
    /// How the name's last word is inflected.
    pub ending: Ending,
    /// The concept.
    pub cui: &'v str,
    pub(crate) head: &'v [u8],
}

impl<'v> Entry<'v> {
    /// The start of a name has an entry up to this many words. Longer starts would triple the table, and
    /// text seldom gets that far.
    pub const PREFIX_WORDS: usize = 3;
    /// A name of more words is never matched.
    pub const MAX_WORDS: usize = 32;

    #[inline]
    pub(crate) fn read(record: &'v [u8]) -> Option<Self> {
        record.split_first().map(|(&longest, readings)| Self { longest: longest.into(), readings })
    }

    /// The names that have exactly this key.
    #[inline]
    pub fn readings(&self) -> impl Iterator<Item = Reading<'v>> + use<'v> {
        let mut rest = self.readings;
        std::iter::from_fn(move || {
            let ending = Ending(*rest.split_off_first()?);
            let (case, head) = (take_str(&mut rest)?, take_bytes(&mut rest)?);
            Some(Reading { ending, case, cui: take_str(&mut &*head)?, head })
        })
    }
}

pub(crate) fn put_reading(out: &mut Vec<u8>, ending: Ending, case: &str, head: &[u8]) {
    out.push(ending.0);
    put_bytes(out, case.as_bytes());
    put_bytes(out, head);
}
