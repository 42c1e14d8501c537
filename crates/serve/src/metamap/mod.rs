//! MetaMap's WSD protocol, with a thread for each connection.

mod connection;
mod framing;
mod reply;

use std::collections::VecDeque;
use std::io::Write;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;

use crate::listener::{LINGERING, RETRY_AFTER};
use crate::service::{Seat, Service};

/// Serves until the process ends.
pub fn run(listener: &TcpListener, service: &Arc<Service>) {
    let mut lingering = VecDeque::new();
    for stream in listener.incoming() {
        let started = stream.and_then(|stream| match Seat::take(service) {
            Some(seat) => std::thread::Builder::new().spawn(|| serve(seat, stream)).map(drop),
            None => {
                turn_away(&stream, &service.full());
                lingering.truncate(LINGERING - 1);
                lingering.push_front(stream);
                Ok(())
            }
        });
        if let Err(error) = started {
            (service.log)(&format!("cannot take a connection: {error}"));
            std::thread::sleep(RETRY_AFTER);
        }
    }
}

fn serve(seat: Seat, stream: TcpStream) {
    // Reading or writing fails only when the client has gone, or has stopped listening.
    let _ = connection::serve(&stream, &seat.0);
    // Before the socket closes, so that the client finds room if it comes straight back.
    drop(seat);
}

fn turn_away(mut stream: &TcpStream, cause: &str) {
    // A client that has gone needs no reply.
    let _ = stream.write_all(reply::fatal(cause).as_bytes()).and_then(|()| stream.shutdown(Shutdown::Write));
}
