//! `sensemill._native`, which the Python package in `../python` wraps.

#![cfg(feature = "extension")]

mod answer;
mod engine;
mod error;
mod given;
mod packed;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{answer::Answer, engine::Engine};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
