//! One name of one concept, as the census describes it.
//!
//! ```text
//! shape (1) │ code of its first type (2) │ CUI │ spelling
//! ```

use sensemill_disk::bytes::{put_bytes, take_str};

use crate::profile::passage::Token;

/// What a name looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// It has a short form or a digit.
    Symbol,
    Word,
    Phrase,
}

impl Shape {
    pub const ALL: [Self; 3] = [Self::Symbol, Self::Word, Self::Phrase];
}

#[derive(Clone, Copy, Debug)]
pub struct NameText<'a> {
    pub shape: Shape,
    pub first_type: u16,
    pub cui: &'a str,
    /// Its lemmas, with short forms in capitals.
    pub spelling: &'a str,
}

impl<'a> NameText<'a> {
    /// Appends a name, given the token and lemma of each of its words.
    pub fn write<'w>(
        out: &mut Vec<u8>,
        cui: &[u8],
        first_type: u16,
        words: impl ExactSizeIterator<Item = (Token, &'w [u8])> + Clone,
    ) {
        let is_symbol = words.clone().any(|(token, _)| token.is_short || token.has_digit);
        let plain = if words.len() == 1 { Shape::Word } else { Shape::Phrase };
        out.push(if is_symbol { Shape::Symbol } else { plain } as u8);
        out.extend(first_type.to_le_bytes());
        put_bytes(out, cui);
        for (at, (token, lemma)) in words.enumerate() {
            if at > 0 {
                out.push(b' ');
            }
            out.extend(
                lemma.iter().map(|byte| if token.is_short { byte.to_ascii_uppercase() } else { *byte }),
            );
        }
    }

    pub fn read(record: &'a [u8]) -> Option<Self> {
        let (&[shape, low, high], mut rest) = record.split_first_chunk()?;
        Some(Self {
            shape: *Shape::ALL.get(usize::from(shape))?,
            first_type: u16::from_le_bytes([low, high]),
            cui: take_str(&mut rest)?,
            spelling: str::from_utf8(rest).ok()?,
        })
    }
}
