//! Gathering the [signals](crate::signal) for a mention. Training and use both do it through [`gatherer`].
//!
//! Evidence comes from three places, and each is read once for all that share it: what is known of the
//! [`term`] and the [`description`]s of its candidates, the whole [`text`], and the mention's own sentence.

pub mod description;
pub mod gatherer;
pub mod names;
pub mod peers;
pub mod reader;
pub mod scope;
pub mod term;
pub mod text;
pub mod votes;
