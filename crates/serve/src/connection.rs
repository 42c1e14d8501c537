//! One client: a reply to every request, whatever is wrong with it.

use std::io::{self, Write};
use std::net::{Shutdown, TcpStream};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use sensemill_core::{Error, Result};
use sensemill_parse::wsd::{Ambiguity, RequestReader};
use socket2::{SockRef, TcpKeepalive};

use crate::framing::{Frame, Frames, STALL};
use crate::{Server, reply};

/// MetaMap may idle for hours, so only the system's probes can tell that its machine has gone.
const PROBE_AFTER: Duration = Duration::from_secs(60);

pub(crate) fn serve(mut stream: &TcpStream, server: &Server) -> io::Result<()> {
    stream.set_nodelay(true)?;
    stream.set_write_timeout(Some(STALL))?;
    SockRef::from(stream).set_tcp_keepalive(&TcpKeepalive::new().with_time(PROBE_AFTER))?;
    let (client, limit) = (stream.peer_addr()?, server.limits.request_bytes);
    let (mut frames, mut reader) = (Frames::new(stream, limit)?, RequestReader::default());
    while let Some(frame) = frames.next()? {
        let is_last = matches!(frame, Frame::BrokenOff);
        let answered = match frame {
            Frame::Whole(request) => catch_unwind(AssertUnwindSafe(|| answer(request, &mut reader, server)))
                .unwrap_or_else(|_| Err(Error::refused("it met a fault in sensemill"))),
            Frame::TooLong => {
                Err(Error::refused(format_args!("it is over the {limit} bytes of --max-request")))
            }
            Frame::BrokenOff => Err(Error::refused("it breaks off")),
        };
        // With no choices MetaMap keeps every sense, and goes on.
        let (reply, keeps_alive) = answered.unwrap_or_else(|error| {
            (server.log)(&format!("chose nothing for a request from {client}: {error}"));
            (reply::framed(&[], true), !is_last)
        });
        stream.write_all(reply.as_bytes())?;
        if !keeps_alive {
            stream.shutdown(Shutdown::Write)?;
            return frames.drain();
        }
    }
    Ok(())
}

/// The reply, and whether the client will send more.
fn answer(request: &[u8], reader: &mut RequestReader, server: &Server) -> Result<(String, bool)> {
    let questions = reader.read(request)?;
    let mut spans: Vec<_> = questions.ambiguities.iter().map(|ambiguity| ambiguity.span).collect();
    spans.sort_unstable();
    spans.dedup();
    let pool = server.current();
    let decisions = pool.lease().with(|session| session.decide(questions.document, &spans))?;
    let min_confidence = pool.disambiguator().options().min_confidence;
    let line = |ambiguity: &Ambiguity| {
        reply::line(ambiguity, &decisions[spans.binary_search(&ambiguity.span).ok()?], min_confidence)
    };
    let lines: Vec<_> = questions.ambiguities.iter().filter_map(line).collect();
    Ok((reply::framed(&lines, questions.keeps_alive), questions.keeps_alive))
}
