//! Semantic types: those of the Semantic Network, and any others that the input names.

use std::fmt;
use std::sync::OnceLock;

use crate::type_table::NETWORK;

/// A category of concepts, such as `dsyn` (T047, Disease or Syndrome).
///
/// Types outside the Semantic Network are numbered as the process meets them, so their order and
/// [`index`](Self::index) mean nothing to another process. Files store them through [`TypeCodes`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SemanticType(u16);

/// The input names more types, or a longer one, than sensemill can hold.
#[derive(Debug, thiserror::Error)]
#[error("more than {} semantic types, or one of over {MAX_NAME} bytes", SemanticType::LIMIT)]
pub struct TooManyTypes;

const MAX_NAME: usize = 200;

/// The names of types outside the network, filled from the front and read without a lock.
static OTHERS: [OnceLock<String>; SemanticType::LIMIT - SemanticType::IN_NETWORK] =
    [const { OnceLock::new() }; _];

fn others() -> impl Iterator<Item = &'static String> {
    OTHERS.iter().map_while(OnceLock::get)
}

impl SemanticType {
    /// How many types the Semantic Network has had. They have the lowest indexes.
    pub const IN_NETWORK: usize = NETWORK.len();
    /// Every index is below this.
    pub const LIMIT: usize = 1024;

    /// The type with this abbreviation, identifier or name. Any other name makes a type of its own.
    #[inline]
    pub fn new(name: &str) -> Result<Self, TooManyTypes> {
        Self::from_abbreviation(name.as_bytes()).map_or_else(|| Self::find_or_add(name), Ok)
    }

    /// Like [`new`](Self::new), but never makes a type: for input that should not use up the limit.
    pub fn find(name: &str) -> Option<Self> {
        let in_network = |(tui, abbreviation, full): &(&str, &str, &str)| {
            [tui, abbreviation, full].iter().any(|spelling| spelling.eq_ignore_ascii_case(name))
        };
        let other = others().position(|other| other == name).map(|at| Self::IN_NETWORK + at);
        other.or_else(|| NETWORK.iter().position(in_network)).map(|index| Self(index as u16))
    }

    /// The type of the Semantic Network that MetaMap writes with these four letters.
    #[inline]
    pub fn from_abbreviation(letters: &[u8]) -> Option<Self> {
        let letters = u32::from_le_bytes(letters.try_into().ok()?);
        let mut slot = home_slot(letters);
        loop {
            match BY_ABBREVIATION[slot] {
                (0, _) => return None,
                (held, index) if held == letters => return Some(Self(index)),
                _ => slot = (slot + 1) % SLOTS,
            }
        }
    }

    #[cold]
    fn find_or_add(name: &str) -> Result<Self, TooManyTypes> {
        if let Some(found) = Self::find(name) {
            return Ok(found);
        }
        let claims =
            |slot: &OnceLock<String>| name.len() <= MAX_NAME && slot.get_or_init(|| name.into()) == name;
        OTHERS.iter().position(claims).map(|at| Self((Self::IN_NETWORK + at) as u16)).ok_or(TooManyTypes)
    }

    /// The type with this [`index`](Self::index), if there is one yet.
    #[inline]
    pub fn from_index(index: usize) -> Option<Self> {
        let exists = index < Self::IN_NETWORK || OTHERS.get(index - Self::IN_NETWORK)?.get().is_some();
        exists.then_some(Self(index as u16))
    }

    /// A small number for indexing dense tables.
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// `dsyn`, or the name that a type outside the network was made with.
    pub fn abbreviation(self) -> &'static str {
        match NETWORK.get(self.index()) {
            Some(row) => row.1,
            None => OTHERS[self.index() - Self::IN_NETWORK].get().map_or("", String::as_str),
        }
    }

    /// `T047`.
    pub fn tui(self) -> Option<&'static str> {
        NETWORK.get(self.index()).map(|row| row.0)
    }

    /// `Disease or Syndrome`.
    pub fn name(self) -> &'static str {
        NETWORK.get(self.index()).map_or_else(|| self.abbreviation(), |row| row.2)
    }
}

impl fmt::Debug for SemanticType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.abbreviation())
    }
}

impl serde::Serialize for SemanticType {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.abbreviation())
    }
}

const SLOTS: usize = 1024;

const fn home_slot(letters: u32) -> usize {
    (letters.wrapping_mul(0x9E37_79B1) >> 22) as usize
}

/// Open addressing, because the parser looks up several hundred abbreviations in each citation.
static BY_ABBREVIATION: [(u32, u16); SLOTS] = {
    let mut table = [(0, 0); SLOTS];
    let mut index = 0;
    while index < NETWORK.len() {
        let letters = u32::from_le_bytes(*NETWORK[index].1.as_bytes().first_chunk().unwrap());
        let mut slot = home_slot(letters);
        while table[slot].0 != 0 {
            slot = (slot + 1) % SLOTS;
        }
        table[slot] = (letters, index as u16);
        index += 1;
    }
    table
};

/// How one file numbers types: the network's as always, then the others in the order of a stored list.
#[derive(Clone, Debug)]
pub struct TypeCodes {
    types: Vec<SemanticType>,
    codes: Vec<Option<u16>>,
}

impl TypeCodes {
    /// The numbering of a file that stores `others`.
    pub fn new(others: &[String]) -> Result<Self, TooManyTypes> {
        let network = (0..SemanticType::IN_NETWORK).map(|index| Ok(SemanticType(index as u16)));
        let types = network.chain(others.iter().map(|name| SemanticType::new(name)));
        let types = types.collect::<Result<Vec<_>, _>>()?;
        let mut codes = vec![None; SemanticType::LIMIT];
        for (code, semantic_type) in types.iter().enumerate() {
            codes[semantic_type.index()] = Some(code as u16);
        }
        Ok(Self { types, codes })
    }

    /// The type that the file means by `code`.
    #[inline]
    pub fn decode(&self, code: usize) -> Option<SemanticType> {
        self.types.get(code).copied()
    }

    /// The file's code for a type, if it has one.
    #[inline]
    pub fn encode(&self, semantic_type: SemanticType) -> Option<usize> {
        self.codes[semantic_type.index()].map(usize::from)
    }

    /// The types in the order of their codes.
    pub fn types(&self) -> &[SemanticType] {
        &self.types
    }
}
