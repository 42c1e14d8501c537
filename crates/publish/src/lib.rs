//! Versioned stores of models, in a folder or on S3.
//!
//! ```text
//! latest.json                            the list of versions, and which is the latest
//! versions/20270104T031500Z-1a2b3c4d/    model.smm, model.smm.card.json, SHA256SUMS
//! vocabularies/20270104T031500Z-5e6f7a8b/   vocabulary.smv, SHA256SUMS
//! ```
//!
//! A version's folder has a name that no other upload shares, and is never written again. It counts only once
//! `latest.json` lists it, and that file is replaced by compare-and-swap. So a reader sees whole versions, and
//! a publisher that loses a race tries again on top of the winner's list.

mod backend;
mod card;
mod folder;
mod gate;
mod index;
mod options;
mod publish;
mod pull;
mod retry;
mod s3;
mod store;
mod vocabulary;

pub use index::{Index, StoredVocabulary, Version};
pub use options::{GateOptions, PublishOptions};
pub use publish::Published;
pub use pull::Pulled;
pub use store::Store;
