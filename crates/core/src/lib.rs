//! The words that every sensemill stage shares.
//!
//! A [`Document`] is what each input format ends in: sentences of [`Word`]s, and the [`Span`]s that a
//! mapper gave one or more candidate [`Sense`]s. The [`Normaliser`] turns words into the form that is
//! counted.

mod candidates;
mod document;
mod error;
mod hash;
mod identity;
mod memo;
mod normalise;
mod offsets;
mod pmid;
mod prefetch;
mod ranges;
mod records;
mod semantic_type;
mod totals;
mod type_table;
mod words;

pub use candidates::{CandidatesId, Sense, SharedSenses};
pub use document::{Document, Sentence, ShortForm, Span};
pub use error::{Error, IoContext, Result};
pub use hash::{hex, stable_hash};
pub use identity::{Identity, Owner};
pub use memo::{Memo, Number, Numbering};
pub use normalise::{Normaliser, WordKind};
pub use offsets::Offsets;
pub use pmid::Pmid;
pub use prefetch::{prefetch, prefetch_all};
pub use records::{Deletion, Records, Reject, Rejects, Restrictions};
pub use semantic_type::{SemanticType, TooManyTypes, TypeCodes};
pub use totals::{Tally, Totals};
pub use words::{Joint, Word, words};
