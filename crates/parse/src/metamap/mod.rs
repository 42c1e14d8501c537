//! MetaMap's output in each of its syntaxes, and the requests that it sends its WSD server.

mod assemble;
pub(crate) mod json;
pub(crate) mod mmo;
mod tree;
pub mod wsd;
pub(crate) mod xml;
