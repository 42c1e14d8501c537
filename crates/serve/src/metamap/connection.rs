//! One client: a reply to every request, whatever is wrong with it.

use std::io::{self, Write};
use std::net::{Shutdown, TcpStream};
use std::panic::{AssertUnwindSafe, catch_unwind};

use sensemill_core::{Error, Result};
use sensemill_disambiguate::Session;
use sensemill_parse::wsd::{Ambiguity, RequestReader};

use super::framing::{Frame, Frames};
use super::reply;
use crate::listener::{self, STALL};
use crate::service::{LARGE_REQUEST, Service};

pub(super) fn serve(mut stream: &TcpStream, service: &Service) -> io::Result<()> {
    listener::set_up(stream.into())?;
    stream.set_write_timeout(Some(STALL))?;
    let client = stream.peer_addr()?;
    let limit = service.limits.request_bytes;
    let mut frames = Frames::new(stream, limit)?;
    let mut reader = RequestReader::default();
    while let Some(frame) = frames.next()? {
        let is_last = matches!(frame, Frame::BrokenOff);
        let answered = match frame {
            Frame::Whole(request) => catch_unwind(AssertUnwindSafe(|| answer(request, &mut reader, service)))
                .unwrap_or_else(|_| Err(Error::refused("it met a fault in sensemill"))),
            Frame::TooLong => {
                service.note_freed_memory();
                Err(Error::refused(format_args!("it is over the {limit} bytes of --max-request")))
            }
            Frame::BrokenOff => Err(Error::refused("it breaks off")),
        };
        // With no choices MetaMap keeps every sense, and goes on.
        let (reply, keeps_alive) = answered.unwrap_or_else(|error| {
            (service.log)(&format!("chose nothing for a request from {client}: {error}"));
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
fn answer(request: &[u8], reader: &mut RequestReader, service: &Service) -> Result<(String, bool)> {
    let pool = service.current().pool(None)?;
    let min_confidence = pool.disambiguator().options().min_confidence;
    service.work(&pool, request.len(), |session| {
        let answered = choose(request, reader, session, min_confidence);
        if request.len() > LARGE_REQUEST {
            *reader = RequestReader::default();
        }
        answered
    })
}

fn choose(
    request: &[u8],
    reader: &mut RequestReader,
    session: &mut Session<'_>,
    min_confidence: f64,
) -> Result<(String, bool)> {
    let questions = reader.read(request)?;
    let mut spans: Vec<_> = questions.ambiguities.iter().map(|ambiguity| ambiguity.span).collect();
    spans.sort_unstable();
    spans.dedup();
    let decisions = session.decide(questions.document, &spans)?;
    let line = |ambiguity: &Ambiguity| {
        reply::line(ambiguity, &decisions[spans.binary_search(&ambiguity.span).ok()?], min_confidence)
    };
    let lines: Vec<_> = questions.ambiguities.iter().filter_map(line).collect();
    Ok((reply::framed(&lines, questions.keeps_alive), questions.keeps_alive))
}
