//! A concept, read in place from its record.
//!
//! ```text
//! CUI │ preferred name │ types │ names │ definitions │ relations │ other ids │ headings │ species │ kinds
//! ```
//!
//! Each part has its length before it, and so has each item of a list. A relation is the letter of its kind
//! and then a CUI. The kinds are a byte for each name. Format 1 ends after the relations.

use sensemill_core::SemanticType;
use sensemill_disk::bytes::{take_bytes, take_str};

use crate::ids::MESH;

/// Whether a semantic type, given by its abbreviation, is that of a chemical or a drug.
pub fn is_chemical_type(abbreviation: &str) -> bool {
    ["aapp", "antb", "bacs", "chem", "elii", "hops", "inch", "orch", "phsu"].contains(&abbreviation)
}

/// How firmly a name belongs to its concept, firmest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum NameKind {
    /// A gene's official symbol.
    Symbol,
    /// The name that a source prefers, such as a MeSH heading or a gene's full name.
    Preferred,
    /// A synonym that means just the same.
    Exact,
    /// Another symbol of a gene, or an earlier one.
    Alias,
    /// A narrower, broader or related name.
    Loose,
}

impl NameKind {
    /// Every kind, in order.
    pub const ALL: [Self; 5] = [Self::Symbol, Self::Preferred, Self::Exact, Self::Alias, Self::Loose];

    pub(crate) fn from_byte(byte: u8) -> Self {
        Self::ALL.get(usize::from(byte)).copied().unwrap_or(Self::Loose)
    }
}

/// What another concept is to this one: MRREL's `REL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Relation {
    /// `PAR`.
    Parent = b'p',
    /// `CHD`.
    Child = b'c',
    /// `RB`.
    Broader = b'b',
    /// `RN`.
    Narrower = b'n',
    /// `SIB`.
    Sibling = b's',
    /// `SY`, `RQ` or `RL`: the same, possibly the same, or alike.
    Alike = b'a',
    /// `RO` and the rest.
    Other = b'o',
}

impl Relation {
    /// `None` for the rows that say two concepts are not related.
    pub(crate) fn from_rel(rel: &[u8]) -> Option<Self> {
        Some(match rel {
            b"PAR" => Self::Parent,
            b"CHD" => Self::Child,
            b"RB" => Self::Broader,
            b"RN" => Self::Narrower,
            b"SIB" => Self::Sibling,
            b"SY" | b"RQ" | b"RL" => Self::Alike,
            b"XR" | b"DEL" => return None,
            _ => Self::Other,
        })
    }

    fn from_letter(letter: u8) -> Self {
        let named = [Self::Parent, Self::Child, Self::Broader, Self::Narrower, Self::Sibling, Self::Alike];
        named.into_iter().find(|&kind| kind as u8 == letter).unwrap_or(Self::Other)
    }
}

/// A concept of an open vocabulary. Its lists are sorted and hold no repeats.
#[derive(Clone, Copy, Debug)]
pub struct Concept<'v> {
    /// Its main id: a CUI, a CURIE such as `MESH:D003139`, or whatever a user's table gave it.
    pub cui: &'v str,
    /// Its preferred name.
    pub name: &'v str,
    types: &'v [u8],
    /// Left uncut, so that the mapper does not touch the rest of a long record.
    rest: &'v [u8],
}

fn strings(mut list: &[u8]) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || take_str(&mut list))
}

impl<'v> Concept<'v> {
    pub(crate) fn read(mut record: &'v [u8]) -> Option<Self> {
        let cui = take_str(&mut record)?;
        let name = take_str(&mut record)?;
        Some(Self { cui, name, types: take_bytes(&mut record)?, rest: record })
    }

    /// Its semantic types.
    pub fn types(&self) -> impl Iterator<Item = SemanticType> + Clone + use<'v> {
        self.type_names().filter_map(|name| SemanticType::new(name).ok())
    }

    /// All of its names as written, the preferred one among them.
    pub fn names(&self) -> impl Iterator<Item = &'v str> + Clone + use<'v> {
        strings(self.list(0))
    }

    /// Each of its names with its kind.
    pub fn names_with_kinds(&self) -> impl Iterator<Item = (&'v str, NameKind)> + Clone + use<'v> {
        let kinds = self.list(6).iter().map(|&byte| NameKind::from_byte(byte));
        self.names().zip(kinds.chain(std::iter::repeat(NameKind::Exact)))
    }

    /// The other ids that [`Vocabulary::concept`](crate::Vocabulary::concept) finds it by.
    pub fn other_ids(&self) -> impl Iterator<Item = &'v str> + Clone + use<'v> {
        strings(self.list(3))
    }

    /// The MeSH records that a citation about it may be indexed with, such as `MESH:D003139`. First come its
    /// own ids, and then the records that list it as an entry term or that its ontology refers to.
    pub fn mesh_ids(&self) -> impl Iterator<Item = &'v str> + Clone + use<'v> {
        let own = std::iter::once(self.cui).chain(self.other_ids());
        own.filter(|id| id.starts_with(MESH)).chain(self.headings())
    }

    /// A gene's species, such as `NCBITaxon:9606`. [`Species`](crate::Species) has words for the common ones.
    pub fn species(&self) -> Option<&'v str> {
        strings(self.list(5)).next()
    }

    pub(crate) fn type_names(&self) -> impl Iterator<Item = &'v str> + Clone + use<'v> {
        strings(self.types)
    }

    pub(crate) fn headings(&self) -> impl Iterator<Item = &'v str> + Clone + use<'v> {
        strings(self.list(4))
    }

    /// Its definitions.
    pub fn definitions(&self) -> impl Iterator<Item = &'v str> + Clone + use<'v> {
        strings(self.list(1))
    }

    /// The CUIs of related concepts. Filters may have left some of those out of the vocabulary.
    pub fn related(&self) -> impl Iterator<Item = (Relation, &'v str)> + Clone + use<'v> {
        strings(self.list(2))
            .filter_map(|item| Some((Relation::from_letter(item.bytes().next()?), item.get(1..)?)))
    }

    /// The CUIs of its parents. Real hierarchies have cycles.
    pub fn parents(&self) -> impl Iterator<Item = &'v str> + Clone + use<'v> {
        self.related_as(Relation::Parent)
    }

    /// The CUIs of its children.
    pub fn children(&self) -> impl Iterator<Item = &'v str> + Clone + use<'v> {
        self.related_as(Relation::Child)
    }

    fn related_as(&self, wanted: Relation) -> impl Iterator<Item = &'v str> + Clone + use<'v> {
        self.related().filter_map(move |(kind, cui)| (kind == wanted).then_some(cui))
    }

    fn list(&self, number: usize) -> &'v [u8] {
        let mut rest = self.rest;
        std::iter::from_fn(|| take_bytes(&mut rest)).nth(number).unwrap_or_default()
    }
}
