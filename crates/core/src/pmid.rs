//! PubMed identifiers.

use std::fmt;
use std::num::NonZeroU32;

/// A PubMed identifier. Citations that share one are revisions of each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pmid(NonZeroU32);

impl Pmid {
    /// `None` for zero.
    pub fn new(number: u32) -> Option<Self> {
        NonZeroU32::new(number).map(Self)
    }

    /// Reads plain digits. A leading zero marks MetaMap's free-text ids, such as `00000000`.
    pub fn parse(id: &str) -> Option<Self> {
        id.parse().ok().filter(|_| !id.starts_with(['0', '+'])).map(Self)
    }

    /// Also reads `PMID:104`, and the `103.0` that a data frame makes of a column with gaps.
    pub fn parse_as_written(text: &str) -> Option<Self> {
        let text = text.trim();
        let labelled = text.split_at_checked(4).filter(|(label, _)| label.eq_ignore_ascii_case("pmid"));
        let number = labelled.map_or(text, |(_, rest)| rest.trim_start_matches([':', '-', '_', ' ']));
        Self::parse(number.trim_suffix(".0"))
    }

    /// The number.
    pub fn get(self) -> u32 {
        self.0.get()
    }
}

impl fmt::Display for Pmid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
