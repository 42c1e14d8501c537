//! A server that `metamap -y` can use in place of its own WSD server.
//!
//! Each connection has a thread. A request takes the model that is current when it arrives and keeps it to the
//! end, so [`Server::swap`] drops nothing.

mod connection;
mod framing;
mod reply;
mod server;

pub use server::{Limits, Server};
