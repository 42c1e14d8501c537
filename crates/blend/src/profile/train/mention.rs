//! What one citation says about one concept, as it goes through the sorter.
//!
//! ```text
//! CUI │ type codes │ place of the citation's bag │ mentions of 19 bytes each
//! ```

use sensemill_disk::bytes::{put_bytes, put_number, take_bytes, take_number};

use super::bags::BagPlace;
use crate::profile::{Context, WordId};

/// How a span is known to mean the concept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// It can mean nothing else.
    Unambiguous,
    /// The same, but it is a short form, which elsewhere may have other senses.
    ShortForm,
    /// It is ambiguous, and the citation names only this one of its candidates outright.
    Resolved,
}

/// One use of the concept.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub certainty: Certainty,
    pub last_word: WordId,
    pub context: Context,
}

const MENTION_BYTES: usize = 19;

impl Mention {
    pub fn write(&self, out: &mut Vec<u8>) {
        let (Context { adjacent: [before, after], window: [a, b, c, d, e, f] }, last) =
            (self.context, self.last_word);
        out.push(self.certainty as u8);
        out.extend_from_slice(
            [last, before, after, a, b, c, d, e, f].map(WordId::to_le_bytes).as_flattened(),
        );
    }

    fn read([certainty, words @ ..]: &[u8; MENTION_BYTES]) -> Self {
        let [last_word, before, after, window @ ..]: [WordId; 9] =
            std::array::from_fn(|at| WordId::from_le_bytes([words[2 * at], words[2 * at + 1]]));
        let certainty = match certainty {
            0 => Certainty::Unambiguous,
            1 => Certainty::ShortForm,
            _ => Certainty::Resolved,
        };
        Self { certainty, last_word, context: Context { adjacent: [before, after], window } }
    }
}

/// A concept's mentions in one citation.
pub struct Mentions<'a> {
    pub cui: &'a [u8],
    pub bag: BagPlace,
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

    /// Starts a record, which [`Mention::write`] adds to.
    pub fn start(out: &mut Vec<u8>, head: &[u8], bag: BagPlace) {
        head.clone_into(out);
        put_number(out, bag.0);
    }

    pub fn read(mut record: &'a [u8]) -> Option<Self> {
        let (cui, types) = (take_bytes(&mut record)?, take_bytes(&mut record)?);
        Some(Self { cui, types, bag: BagPlace(take_number(&mut record)?), mentions: record })
    }

    pub fn type_codes(&self) -> impl Iterator<Item = usize> {
        self.types.as_chunks().0.iter().map(|&code| u16::from_le_bytes(code).into())
    }

    pub fn iter(&self) -> impl Iterator<Item = Mention> {
        self.mentions.as_chunks().0.iter().map(Mention::read)
    }
}
