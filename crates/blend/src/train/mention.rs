//! What one citation says about one concept, as it goes through the sorter.
//!
//! ```text
//! CUI │ type codes │ place of the citation's bag │ owner + 1, or 0 │ mentions of 28 bytes each
//! ```

use sensemill_disk::bytes::{put_bytes, put_number, take_bytes, take_number};

use super::bags::BagPlace;
use crate::profile::lexicon::WordId;
use crate::profile::passage::Context;

/// One use of the concept.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    /// Whether it is ambiguous, and the citation names only this one of its candidates outright.
    pub is_resolved: bool,
    pub last_word: WordId,
    pub context: Context,
}

const WORD_BYTES: usize = 3;
const MENTION_BYTES: usize = 1 + 9 * WORD_BYTES;

impl Mention {
    #[inline]
    pub fn write(&self, out: &mut Vec<u8>) {
        let mut bytes = [0; MENTION_BYTES];
        let [is_resolved, words @ ..] = &mut bytes;
        *is_resolved = self.is_resolved.into();
        let ids = [self.last_word].into_iter().chain(self.context.adjacent).chain(self.context.window);
        for (word, id) in words.as_chunks_mut::<WORD_BYTES>().0.iter_mut().zip(ids) {
            word.copy_from_slice(&id.to_le_bytes()[..WORD_BYTES]);
        }
        out.extend_from_slice(&bytes);
    }

    #[inline]
    fn read([is_resolved, words @ ..]: &[u8; MENTION_BYTES]) -> Self {
        let [last_word, before, after, window @ ..]: [WordId; 9] = std::array::from_fn(|at| {
            let [low, middle, high] = words.as_chunks().0[at];
            WordId::from_le_bytes([low, middle, high, 0])
        });
        Self {
            is_resolved: *is_resolved != 0,
            last_word,
            context: Context { adjacent: [before, after], window },
        }
    }
}

/// A concept's mentions in one citation.
pub struct Mentions<'a> {
    pub cui: &'a [u8],
    pub bag: BagPlace,
    pub owner: Option<u64>,
    types: &'a [u8],
    mentions: &'a [u8],
}

impl<'a> Mentions<'a> {
    /// Appends what every record of a concept starts with.
    pub fn write_head(out: &mut Vec<u8>, cui: &str, types: impl Iterator<Item = usize> + Clone) {
        put_bytes(out, cui.as_bytes());
        put_number(out, 2 * types.clone().count() as u64);
        types.for_each(|code| out.extend((code as u16).to_le_bytes()));
    }

    /// The CUI in a head.
    pub fn cui_of(mut head: &[u8]) -> &[u8] {
        take_bytes(&mut head).unwrap_or_default()
    }

    /// Starts a record, which [`Mention::write`] adds to.
    pub fn start(out: &mut Vec<u8>, head: &[u8], bag: BagPlace, owner: Option<u64>) {
        head.clone_into(out);
        put_number(out, bag.0);
        put_number(out, owner.map_or(0, |owner| owner.wrapping_add(1)));
    }

    pub fn read(mut record: &'a [u8]) -> Option<Self> {
        Some(Self {
            cui: take_bytes(&mut record)?,
            types: take_bytes(&mut record)?,
            bag: BagPlace(take_number(&mut record)?),
            owner: take_number(&mut record)?.checked_sub(1),
            mentions: record,
        })
    }

    pub fn type_codes(&self) -> impl Iterator<Item = usize> {
        self.types.as_chunks().0.iter().map(|&code| u16::from_le_bytes(code).into())
    }

    pub fn iter(&self) -> impl Iterator<Item = Mention> {
        self.mentions.as_chunks().0.iter().map(Mention::read)
    }
}
