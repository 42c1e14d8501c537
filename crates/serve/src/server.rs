//! Accepting connections, and the model that they share.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use sensemill_disambiguate::{Disambiguator, SessionPool};

use crate::{connection, reply};

/// A cluster's jobs may all connect at once.
const BACKLOG: i32 = 1024;
/// Closing a socket with a request unread would destroy the reply, so this many refused ones stay open.
const LINGERING: usize = 64;

/// What a server refuses.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// A longer request is skipped, and answered with no choices.
    pub request_bytes: usize,
    /// A client beyond this many is told that the server is full.
    pub connections: usize,
}

/// A listening server.
pub struct Server {
    listener: TcpListener,
    current: RwLock<Arc<SessionPool>>,
    connections: AtomicUsize,
    pub(crate) limits: Limits,
    pub(crate) log: fn(&str),
}

impl Server {
    /// Starts to listen. `log` is given a line for each request or client that was refused.
    pub fn bind(
        address: (&str, u16),
        first: Disambiguator,
        limits: Limits,
        log: fn(&str),
    ) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        socket2::SockRef::from(&listener).listen(BACKLOG)?;
        let current = RwLock::new(SessionPool::new(first).into());
        Ok(Self { listener, current, connections: AtomicUsize::new(0), limits, log })
    }

    /// Where it listens, with the port that the system chose if it was given 0.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Answers every later request with another model. The old one closes when its last request is done.
    pub fn swap(&self, next: Disambiguator) {
        let next = SessionPool::new(next).into();
        // Dropped only after the lock is released, because closing a large model takes a while.
        let _old =
            std::mem::replace(&mut *self.current.write().unwrap_or_else(PoisonError::into_inner), next);
    }

    pub(crate) fn current(&self) -> Arc<SessionPool> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Serves until the process ends.
    pub fn run(&self) {
        let mut lingering = VecDeque::new();
        std::thread::scope(|scope| {
            for stream in self.listener.incoming() {
                let started = stream.and_then(|stream| match Seat::take(self) {
                    Some(seat) => {
                        std::thread::Builder::new().spawn_scoped(scope, || seat.serve(stream)).map(drop)
                    }
                    None => {
                        self.turn_away(&stream);
                        lingering.truncate(LINGERING - 1);
                        lingering.push_front(stream);
                        Ok(())
                    }
                });
                if let Err(error) = started {
                    (self.log)(&format!("cannot take a connection: {error}"));
                    // Descriptors or threads have run out, and trying again at once would only spin.
                    std::thread::sleep(Duration::from_millis(100));
                }
            }
        })
    }

    fn turn_away(&self, mut stream: &TcpStream) {
        let cause =
            format!("the server is full at {} connections; raise --max-connections", self.limits.connections);
        (self.log)(&format!("turned a client away: {cause}"));
        // A client that has gone needs no reply.
        let _ =
            stream.write_all(reply::fatal(&cause).as_bytes()).and_then(|()| stream.shutdown(Shutdown::Write));
    }
}

/// One of the server's connections, free again when this is dropped.
struct Seat<'a>(&'a Server);

impl<'a> Seat<'a> {
    fn take(server: &'a Server) -> Option<Self> {
        let (taken, seat) = (server.connections.fetch_add(1, Ordering::Relaxed), Self(server));
        (taken < server.limits.connections).then_some(seat)
    }

    fn serve(self, stream: TcpStream) {
        // Reading or writing fails only when the client has gone, or has stopped listening.
        let _ = connection::serve(&stream, self.0);
        // Before the socket closes, so that the client finds room if it comes straight back.
        drop(self);
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        self.0.connections.fetch_sub(1, Ordering::Relaxed);
    }
}
