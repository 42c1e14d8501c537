//! The formats that hold text, which the mapper turns into documents.

pub(crate) mod bioc;
mod headings;
pub(crate) mod indexing;
pub mod jsonl;
pub(crate) mod mapping;
pub(crate) mod medline;
pub(crate) mod metamap_lite;
pub(crate) mod plain;
pub(crate) mod pubmed;
pub mod pubtator;
pub(crate) mod table;
