//! Similarity by word vectors.

mod cosine;
mod file;
mod products;
mod source;

pub use cosine::Cosine;
pub use file::Vectors;
