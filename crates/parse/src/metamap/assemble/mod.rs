//! What MetaMap's output means, whichever syntax it comes in.
//!
//! A reader feeds an [`Assembler`] utterances, phrases and mappings as it meets them. The assembler finds
//! each phrase word in the text, follows match maps to words, and decides which spans are unambiguous.

mod align;
mod assembler;
mod readings;

pub(crate) use assembler::{Assembler, Options};
pub(crate) use readings::{Candidate, Ev, Fault, Position, Readings};
