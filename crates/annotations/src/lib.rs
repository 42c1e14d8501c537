//! Writing answers for other tools, and for people to label.
//!
//! A [`Format`] gives a [`Writer`] for each document, which takes its answers one by one. A [`Shortlist`] keeps
//! the mentions that are most worth a label.

mod bioc;
mod format;
mod passages;
mod pubtator;
mod shortlist;
pub mod table;
mod writer;

pub use format::{Format, Joiner};
pub use shortlist::{Doubt, Shortlist};
pub use writer::Writer;
