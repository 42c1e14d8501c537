//! One feature's record in the model.
//!
//! ```text
//! documents (LEB128) │ code width << 4 | count width │ type codes, ascending │ counts
//! ```
//!
//! Within a record, codes and counts are little-endian and as wide as the largest needs, so one type's count
//! is found without decoding the others.

use std::borrow::Cow;

use sensemill_core::{SemanticType, TypeCodes};
use sensemill_disk::bytes::{put_number, take_number};
use sensemill_extract::TYPE_MARK;

/// A feature's name for other tools: `type:dsyn` for `@dsyn`, which a spreadsheet would take for a formula.
pub fn exported_name(name: &str) -> Cow<'_, str> {
    name.strip_prefix(TYPE_MARK).map_or(name.into(), |abbreviation| format!("type:{abbreviation}").into())
}

/// How often a feature was seen with each type.
#[derive(Clone, Copy, Debug)]
pub struct Counts<'a> {
    documents: u64,
    codes: Packed<'a>,
    counts: Packed<'a>,
    length: usize,
    types: &'a TypeCodes,
}

#[derive(Clone, Copy, Debug)]
struct Packed<'a> {
    bytes: &'a [u8],
    width: usize,
}

impl Packed<'_> {
    #[inline]
    fn get(self, index: usize) -> u64 {
        self.bytes[index * self.width..][..self.width]
            .iter()
            .rfold(0, |number, &byte| number << 8 | u64::from(byte))
    }
}

impl<'a> Counts<'a> {
    /// Replaces `record` with that of a feature. `pairs` are (type code, count), ascending.
    pub fn encode(record: &mut Vec<u8>, documents: u64, pairs: &[(u64, u64)]) {
        let width = |largest: u64| (largest | 1).ilog2() as usize / 8 + 1;
        let (code_width, count_width) =
            pairs.iter().fold((0, 0), |(a, b), (code, count)| (a | code, b | count));
        let code_width = width(code_width);
        let count_width = width(count_width);
        record.clear();
        put_number(record, documents);
        record.push((code_width << 4 | count_width) as u8);
        pairs.iter().for_each(|(code, _)| record.extend(code.to_le_bytes().into_iter().take(code_width)));
        pairs.iter().for_each(|(_, count)| record.extend(count.to_le_bytes().into_iter().take(count_width)));
    }

    #[inline]
    pub(crate) fn decode(mut record: &'a [u8], types: &'a TypeCodes) -> Option<Self> {
        let documents = take_number(&mut record)?;
        let widths = usize::from(*record.split_off_first()?);
        let (code_width @ 1..=2, count_width @ 1..=8) = (widths >> 4, widths & 15) else { return None };
        let length = record.len() / (code_width + count_width);
        let (codes, counts) = record.split_at(length * code_width);
        let codes = Packed { bytes: codes, width: code_width };
        let counts = Packed { bytes: counts, width: count_width };
        Some(Self { documents, codes, counts, length, types })
    }

    /// How many training documents hold it: as a term, or for a word, inside a longer term too.
    #[inline]
    pub fn documents(&self) -> u64 {
        self.documents
    }

    /// Whether it was ever in the window of a centre.
    #[inline]
    pub fn is_trained(&self) -> bool {
        self.length > 0
    }

    /// How often it was in the window of a centre of this type.
    #[inline]
    pub fn with(&self, semantic_type: SemanticType) -> u64 {
        let Some(code) = self.types.encode(semantic_type) else { return 0 };
        let index = match self.codes.width {
            1 => u8::try_from(code).ok().and_then(|code| memchr::memchr(code, self.codes.bytes)),
            _ => (0..self.length).position(|index| self.codes.get(index) == code as u64),
        };
        index.map_or(0, |index| self.counts.get(index))
    }

    /// Each type that it was seen with, and how often.
    pub fn iter(&self) -> impl Iterator<Item = (SemanticType, u64)> + use<'a> {
        let Self { codes, counts, types, .. } = *self;
        (0..self.length)
            .filter_map(move |index| Some((types.decode(codes.get(index) as usize)?, counts.get(index))))
    }
}
