//! Serves a model over HTTP, or to `metamap -y` in place of its own WSD server.
//!
//! Both protocols work on one [`Service`]. A request takes the model that is current when it arrives and keeps it
//! to the end, so [`Service::swap`] drops nothing.

pub mod http;
mod listener;
mod memory;
pub mod metamap;
mod service;

pub use listener::listen;
pub use service::{Limits, ModelName, Service};
