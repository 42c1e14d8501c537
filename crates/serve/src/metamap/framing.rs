//! Where a request ends.
//!
//! MetaMap puts an empty line after each, but a citation may hold one too. So a request runs to its end tag,
//! and an empty line ends it only if it never began as it should, or if nothing follows.

use std::io::{self, ErrorKind, Read};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use memchr::memmem;

use crate::listener::STALL;

const START_TAG: &[u8] = b"<machine_output";
const END_TAG: &[u8] = b"</machine_output>";
const EMPTY_LINES: [&[u8]; 2] = [b"\n\n", b"\n\r\n"];

/// The silence after an empty line that shows the client to be waiting.
const PAUSE: Duration = Duration::from_secs(2);
const READ_BYTES: usize = 64 << 10;

pub(crate) enum Frame<'a> {
    Whole(&'a [u8]),
    /// It has been skipped, and the next request can be read.
    TooLong,
    /// The client closed or stalled within it, so nothing more can be read.
    BrokenOff,
}

pub(crate) struct Frames<'a> {
    stream: &'a TcpStream,
    limit: usize,
    chunk: Box<[u8]>,
    /// The request that was given last, which is `used` bytes long, and what has come since.
    buffer: Vec<u8>,
    used: usize,
}

/// What is known of the request at the front of the buffer.
#[derive(Default)]
struct Search {
    /// How far the buffer holds no end.
    searched: usize,
    has_begun: bool,
}

impl Search {
    /// The request's length, once it is all there.
    fn end(&mut self, buffer: &[u8]) -> Option<usize> {
        let from = std::mem::replace(&mut self.searched, buffer.len()).saturating_sub(END_TAG.len());
        let new = &buffer[from..];
        if !self.has_begun {
            let start = memmem::find(new, START_TAG);
            let before = &new[..start.unwrap_or(new.len())];
            let empty_line =
                EMPTY_LINES.iter().filter_map(|line| Some(memmem::find(before, line)? + line.len()));
            if let Some(end) = empty_line.min() {
                return Some(from + end);
            }
            self.has_begun = start.is_some();
        }
        memmem::find(new, END_TAG).map(|at| from + at + END_TAG.len())
    }
}

impl<'a> Frames<'a> {
    pub(crate) fn new(stream: &'a TcpStream, limit: usize) -> io::Result<Self> {
        stream.set_read_timeout(Some(PAUSE))?;
        Ok(Self { stream, limit, chunk: vec![0; READ_BYTES].into(), buffer: Vec::new(), used: 0 })
    }

    /// Waits for a request. `None` once the client has closed between two.
    pub(crate) fn next(&mut self) -> io::Result<Option<Frame<'_>>> {
        self.buffer.drain(..self.used);
        self.buffer.shrink_to(4 * READ_BYTES);
        loop {
            self.buffer.drain(..self.buffer.len() - self.buffer.trim_ascii_start().len());
            if !self.buffer.is_empty() {
                break;
            } else if self.read()? == Some(0) {
                return Ok(None);
            }
        }
        let mut search = Search::default();
        let mut skipped = 0;
        let began = Instant::now();
        self.used = loop {
            if let Some(end) = search.end(&self.buffer) {
                break end;
            }
            if skipped + self.buffer.len() > self.limit {
                // Only an end that straddles two reads is still of interest.
                skipped += self.buffer.drain(..self.buffer.len().saturating_sub(END_TAG.len())).len();
                search.searched = self.buffer.len();
            }
            match self.read()? {
                None if EMPTY_LINES.iter().any(|line| self.buffer.ends_with(line)) => {
                    break self.buffer.len();
                }
                read if read == Some(0) || began.elapsed() > STALL => return Ok(Some(Frame::BrokenOff)),
                _ => {}
            }
        };
        Ok(Some(if skipped + self.used > self.limit {
            Frame::TooLong
        } else {
            Frame::Whole(&self.buffer[..self.used])
        }))
    }

    /// Reads what the client still sends, for a moment. Closing with any of it unread would destroy the reply.
    pub(crate) fn drain(mut self) -> io::Result<()> {
        let began = Instant::now();
        while self.read()?.is_some_and(|length| length > 0) && began.elapsed() < PAUSE {
            self.buffer.clear();
        }
        Ok(())
    }

    /// How many bytes came, or `None` after a pause.
    fn read(&mut self) -> io::Result<Option<usize>> {
        loop {
            match self.stream.read(&mut self.chunk) {
                Ok(length) => {
                    self.buffer.extend_from_slice(&self.chunk[..length]);
                    return Ok(Some(length));
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
                Err(error) => return Err(error),
            }
        }
    }
}
