//! `{"AllDocuments":[{"Document":{…}},…]}`, read a document at a time.

use std::ops::Range;

use memchr::memmem;
use sensemill_core::{Error, Result};

use super::tree::Citation;
use crate::lines::LineNumbers;
use crate::{Batch, Chunk, Reader};

/// The bytes of each `"Document":`. A string cannot hold them, since its quotation marks are escaped.
fn keys(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    const KEY: &[u8] = b"\"Document\"";
    memmem::find_iter(bytes, KEY).filter_map(|start| {
        let value = bytes[start + KEY.len()..].trim_ascii_start().strip_prefix(b":")?;
        Some(start..bytes.len() - value.len())
    })
}

pub(crate) struct JsonReader;

impl Reader for JsonReader {
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        keys(bytes).last().map(|key| key.start)
    }

    fn expansion(&self) -> usize {
        2
    }

    fn takes_any_bytes(&self) -> bool {
        true
    }

    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()> {
        let bytes = chunk.bytes();
        let mut numbers = LineNumbers::new(chunk);
        let mut keys = keys(bytes).peekable();
        let mut is_closed = closes(bytes);
        while let Some(key) = keys.next() {
            let end = keys.peek().map_or(bytes.len(), |next| next.start);
            let text = sensemill_disk::bytes::text(&bytes[key.end..end]);
            let bytes = end - key.start;
            // MetaMap escapes only backslashes and quotation marks, so a string may hold a raw tab or line feed.
            let blanked = || read(&text.replace(|c: char| c != '\0' && c.is_ascii_control(), " ")).ok();
            match read(&text).or_else(|error| blanked().ok_or(error)) {
                Ok((citation, length)) => {
                    is_closed = closes(&text.as_bytes()[length..]);
                    if let Err(cause) = citation.keep(batch, || numbers.at(key.start)) {
                        batch.reject(numbers.at(key.start), bytes, cause);
                    }
                }
                Err(error) => {
                    is_closed = !error.is_eof();
                    let line = numbers.at(key.start) + (error.line() as u64).saturating_sub(1);
                    let cause = error.to_string();
                    batch.reject(
                        line,
                        bytes,
                        cause.rsplit_once(" at line").map_or(&cause[..], |(cause, _)| cause),
                    );
                }
            }
        }
        if chunk.is_last && !is_closed {
            let line = numbers.at(bytes.trim_ascii_end().len());
            return Err(Error::at_line(
                chunk.path(),
                line,
                "the file is truncated: AllDocuments is not closed",
            ));
        }
        Ok(())
    }
}

/// The citation at the start of `text`, and its length.
fn read(text: &str) -> serde_json::Result<(Citation, usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let citation = values.next().unwrap_or_else(|| serde_json::from_str(text))?;
    Ok((citation, values.byte_offset()))
}

/// Whether the bytes after the last document close the list and the root.
fn closes(tail: &[u8]) -> bool {
    tail.split(|&byte| byte == b']').skip(1).any(|after| after.trim_ascii_start().starts_with(b"}"))
}
