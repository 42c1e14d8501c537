//! Opening the files that users give.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use sensemill_core::{Error, IoContext, Result};

const BUFFER: usize = 64 << 10;

/// A file's bytes as stored. `-` is standard input.
pub fn open_raw(path: &Path) -> Result<Box<dyn Read + Send>> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).cannot("read", path)?))
}

/// Undoes gzip or zstd, told by the first bytes, and a byte-order mark. UTF-16 with one comes out as UTF-8.
pub fn decode<'a>(mut raw: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut magic = Vec::new();
    raw.by_ref().take(4).read_to_end(&mut magic)?;
    let stored = BufReader::with_capacity(BUFFER, io::Cursor::new(magic.clone()).chain(raw));
    let plain: Box<dyn Read> = match magic[..] {
        [0x1F, 0x8B, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(stored)),
        // The second form is a skippable frame, with which pzstd starts its files.
        [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => {
            Box::new(zstd::Decoder::with_buffer(stored)?)
        }
        _ => Box::new(stored),
    };
    let mut text = encoding_rs_io::DecodeReaderBytesBuilder::new();
    Ok(Box::new(text.utf8_passthru(true).strip_bom(true).build(plain)))
}

/// A file's content, [decoded](decode).
pub fn open(path: &Path) -> Result<impl BufRead + use<>> {
    Ok(BufReader::with_capacity(BUFFER, decode(open_raw(path)?).cannot("read", path)?))
}

/// Calls `each` with the number and text of every line, less its ending. Invalid UTF-8 becomes U+FFFD.
pub fn for_each_line(path: &Path, mut each: impl FnMut(u64, &str) -> Result<()>) -> Result<()> {
    const MAX_LINE: u64 = 16 << 20;
    let (mut reader, mut line) = (open(path)?, Vec::new());
    for number in 1.. {
        crate::interrupt::check()?;
        line.clear();
        match reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).cannot("read", path)? as u64 {
            0 => break,
            MAX_LINE => return Err(Error::at_line(path, number, "the line is longer than 16 MiB")),
            _ => each(number, crate::bytes::text(&line).trim_end_matches(['\r', '\n']))?,
        }
    }
    Ok(())
}
