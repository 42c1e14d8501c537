//! Opening the files that users give.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::str::FromStr;

use sensemill_core::{Error, IoContext, Result};

const BUFFER: usize = 64 << 10;

/// A file's bytes as stored. `-` is standard input.
pub fn open_raw(path: &Path) -> Result<Box<dyn Read + Send>> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).cannot("read", path)?))
}

/// A character encoding, such as `windows-1252`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Encoding(&'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = &'static str;

    fn from_str(label: &str) -> Result<Self, Self::Err> {
        let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        encoding.map(Self).ok_or("expected an encoding such as windows-1252, latin1, utf-16le or shift_jis")
    }
}

impl TryFrom<String> for Encoding {
    type Error = &'static str;

    fn try_from(label: String) -> Result<Self, Self::Error> {
        label.parse()
    }
}

impl serde::Serialize for Encoding {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.name())
    }
}

/// How to turn stored bytes into UTF-8.
#[derive(Clone, Copy, Debug)]
pub struct Decoding {
    /// The encoding of text that has no byte-order mark, if it is not UTF-8.
    pub encoding: Option<Encoding>,
    /// The most memory that a zstd frame may ask for.
    pub max_window: u64,
}

impl Default for Decoding {
    /// zstd's own limit, which `zstd --long` keeps to.
    fn default() -> Self {
        Self { encoding: None, max_window: 128 << 20 }
    }
}

impl Decoding {
    /// Undoes gzip or zstd, told by the first bytes, and then the encoding and any byte-order mark.
    pub fn apply<'a>(self, mut raw: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
        let mut magic = Vec::new();
        raw.by_ref().take(4).read_to_end(&mut magic)?;
        let stored = BufReader::with_capacity(BUFFER, io::Cursor::new(magic.clone()).chain(raw));
        let plain: Box<dyn Read> = match magic[..] {
            [0x1F, 0x8B, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(stored)),
            // The second form is a skippable frame, with which pzstd starts its files.
            [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => {
                let mut decoder = zstd::Decoder::with_buffer(stored)?;
                decoder.window_log_max(self.max_window.next_power_of_two().ilog2().clamp(10, 31))?;
                Box::new(decoder)
            }
            _ => Box::new(stored),
        };
        let encoding = self.encoding.map(|encoding| encoding.0).filter(|&given| given != encoding_rs::UTF_8);
        let mut text = encoding_rs_io::DecodeReaderBytesBuilder::new();
        text.encoding(encoding).bom_override(true).utf8_passthru(encoding.is_none()).strip_bom(true);
        Ok(Box::new(text.build(plain)))
    }
}

/// [Decodes](Decoding::apply) UTF-8, or UTF-16 with a byte-order mark.
pub fn decode<'a>(raw: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    Decoding::default().apply(raw)
}

/// The memory that a file's first zstd frame takes to decompress, or 0 for a file of another kind (RFC 8878, 3.1.1).
pub fn zstd_window(path: &Path) -> u64 {
    let mut head = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(64).read_to_end(&mut head));
    let frame = match head[..] {
        [0x50..=0x5F, 0x2A, 0x4D, 0x18, length, 0, 0, 0, ..] => head.get(8 + usize::from(length)..),
        _ => Some(&head[..]),
    };
    let Some(frame @ &[0x28, 0xB5, 0x2F, 0xFD, flags, window, ..]) = frame else { return 0 };
    let is_single_segment = flags & 0x20 != 0;
    if is_single_segment {
        return zstd::zstd_safe::get_frame_content_size(frame).ok().flatten().unwrap_or_default();
    }
    let base = 1u64 << (10 + (window >> 3));
    base + base / 8 * u64::from(window & 7)
}

/// A file's content, [decoded](decode).
pub fn open(path: &Path) -> Result<impl BufRead + use<>> {
    Ok(BufReader::with_capacity(BUFFER, decode(open_raw(path)?).cannot("read", path)?))
}

/// Calls `each` with the number and text of every line, less its ending. Invalid UTF-8 becomes U+FFFD.
pub fn for_each_line(path: &Path, each: impl FnMut(u64, &str) -> Result<()>) -> Result<()> {
    for_each_line_in(path, open(path)?, each)
}

/// Like [`for_each_line`], for a file that is already [open].
pub fn for_each_line_in(
    path: &Path,
    mut reader: impl BufRead,
    mut each: impl FnMut(u64, &str) -> Result<()>,
) -> Result<()> {
    const MAX_LINE: u64 = 16 << 20;
    let mut line = Vec::new();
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
