//! What a document's identity is. Every reader says where its id came from, and this decides the rest.

use crate::Pmid;

/// What an input says of a record's identity.
#[derive(Clone, Copy, Debug)]
pub enum Identity<'a> {
    /// The format says that it is this citation. Only these replace each other, and count as public.
    Citation {
        /// What the input calls it, which is mostly the PMID.
        id: &'a str,
        /// Its PMID.
        pmid: Pmid,
        /// PubMed's version of it, less one.
        revision: u32,
    },
    /// The user gave it this id, which is no PMID however it looks. Records that share one are one document.
    Named(&'a str),
    /// It is cut from a longer text, and has that text's name or a placeholder.
    PartOfFile {
        /// What it is called.
        id: &'a str,
        /// Tells apart the texts that one input holds, where the input can.
        text: u64,
    },
    /// It has no id, and is called by its place in the input, such as the number of its line.
    Unnamed(&'a str),
}

/// The document, as a person would count them, that a record belongs to. Pruning for privacy counts these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Owner {
    /// The record is a whole document.
    #[default]
    Itself,
    /// Every record, of any input, whose id has this hash.
    Id(u64),
    /// Every record of the same input with this mark.
    File(u64),
}

impl<'a> Identity<'a> {
    /// For a record with the fields `id` and `pmid`, either of which it may lack, that stands at `place`.
    pub fn of_fields(id: Option<&'a str>, pmid: Option<&'a str>, place: &'a str) -> Self {
        match (id.or(pmid).filter(|id| !id.is_empty()), pmid.and_then(Pmid::parse_as_written)) {
            (id, Some(number)) => {
                Self::Citation { id: id.or(pmid).unwrap_or(place), pmid: number, revision: 0 }
            }
            (Some(id), None) => Self::Named(id),
            (None, None) => Self::Unnamed(place),
        }
    }

    /// For an id that stands where the format puts a PMID.
    pub fn of_citation(id: &'a str) -> Self {
        Pmid::parse(id).map_or(Self::Named(id), |pmid| Self::Citation { id, pmid, revision: 0 })
    }
}
