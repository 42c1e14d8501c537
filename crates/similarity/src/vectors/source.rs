//! The published layouts of word vectors.
//!
//! word2vec and fastText start with a line of two numbers, the words and the dimensions. GloVe does not.
//! Each word is then followed by its values: in decimal to the end of the line, or as 32-bit floats.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use sensemill_core::{Error, IoContext, Result};
use sensemill_disk::input;

const MAX_DIMENSIONS: usize = 8192;
const MAX_LINE: u64 = 1 << 20;

/// Calls `each` with every word and its vector. There is at least one, and all have the same length.
pub(super) fn for_each_vector(path: &Path, mut each: impl FnMut(&[u8], &[f32]) -> Result<()>) -> Result<()> {
    let mut reader = input::open(path)?;
    let mut first = Vec::new();
    let mut line = 0;
    while first.trim_ascii().is_empty() {
        if !read_until(&mut reader, b'\n', &mut first).cannot("read", path)? {
            return Err(Error::input(path, "it holds no vectors"));
        }
        line += 1;
    }
    let header = header(&first);
    let dimensions = header.map_or_else(|| fields(&first).count() - 1, |(_, dimensions)| dimensions);
    if !(1..=MAX_DIMENSIONS).contains(&dimensions) {
        let cause =
            format!("not word2vec, GloVe or fastText .vec vectors of 1 to {MAX_DIMENSIONS} dimensions");
        return Err(Error::input(path, cause));
    }
    let mut head = first;
    if header.is_some() {
        head.clear();
        reader.by_ref().take(MAX_LINE).read_to_end(&mut head).cannot("read", path)?;
        line += 1;
    }
    let is_binary = header.is_some() && !is_decimal(&head);
    let reader = BufReader::with_capacity(1 << 16, Cursor::new(head).chain(reader));
    let mut records =
        Records { reader, word: Vec::new(), bytes: Vec::new(), vector: vec![0.0; dimensions], line };

    let mut count = 0;
    while match is_binary {
        true => records.next_binary(path, count + 1)?,
        false => records.next_decimal(path)?,
    } {
        each(&records.word, &records.vector)?;
        count += 1;
    }
    match header {
        Some((promised, _)) if promised != count => Err(Error::input(
            path,
            format_args!("its first line promises {promised} words, and it holds {count}"),
        )),
        _ if count == 0 => Err(Error::input(path, "it holds no vectors")),
        _ => Ok(()),
    }
}

fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty())
}

fn header(line: &[u8]) -> Option<(usize, usize)> {
    let mut numbers = fields(line).map(|field| str::from_utf8(field).ok()?.parse().ok());
    let header = numbers.next()?.zip(numbers.next()?);
    header.filter(|_| numbers.next().is_none())
}

/// Raw floats soon hold a byte that is no part of UTF-8 text; a word may too, so words are not looked at.
fn is_decimal(head: &[u8]) -> bool {
    let mut values =
        head.split(|&byte| byte == b'\n').take(8).flat_map(|line| fields(line).skip(1)).peekable();
    values.peek().is_some() && values.all(|value| value.iter().all(u8::is_ascii_graphic))
}

fn read_until(reader: &mut impl BufRead, end: u8, out: &mut Vec<u8>) -> io::Result<bool> {
    out.clear();
    match reader.take(MAX_LINE).read_until(end, out)? as u64 {
        MAX_LINE => Err(io::Error::other("a word or line is longer than 1 MiB")),
        length => Ok(length > 0),
    }
}

struct Records<R> {
    reader: R,
    word: Vec<u8>,
    vector: Vec<f32>,
    bytes: Vec<u8>,
    line: u64,
}

impl<R: BufRead> Records<R> {
    fn next_binary(&mut self, path: &Path, number: usize) -> Result<bool> {
        read_until(&mut self.reader, b' ', &mut self.bytes).cannot("read", path)?;
        if self.bytes.iter().all(|&byte| byte == b'\n') {
            return Ok(false);
        }
        self.bytes.trim_ascii().clone_into(&mut self.word);
        self.bytes.resize(size_of_val(&self.vector[..]), 0);
        match self.reader.read_exact(&mut self.bytes) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                return Err(Error::input(path, format_args!("it is cut short in vector {number}")));
            }
            result => result.cannot("read", path)?,
        }
        for (value, bytes) in self.vector.iter_mut().zip(self.bytes.as_chunks().0) {
            *value = f32::from_le_bytes(*bytes);
        }
        match self.vector.iter().all(|value| value.is_finite()) {
            true => Ok(true),
            false => {
                Err(Error::input(path, format_args!("vector {number} holds a value that is not finite")))
            }
        }
    }

    fn next_decimal(&mut self, path: &Path) -> Result<bool> {
        while read_until(&mut self.reader, b'\n', &mut self.bytes).cannot("read", path)? {
            self.line += 1;
            if !self.bytes.trim_ascii().is_empty() {
                return self.parse_line().map(|()| true).ok_or_else(|| {
                    let cause = format!("expected a word and {} finite numbers", self.vector.len());
                    Error::at_line(path, self.line - 1, cause)
                });
            }
        }
        Ok(false)
    }

    /// Reads from the right, because some of GloVe's words hold blanks.
    fn parse_line(&mut self) -> Option<()> {
        let mut rest = self.bytes.trim_ascii();
        for value in self.vector.iter_mut().rev() {
            let (before, field) = rest.split_at(rest.iter().rposition(u8::is_ascii_whitespace)? + 1);
            *value = str::from_utf8(field).ok()?.parse().ok().filter(|value: &f32| value.is_finite())?;
            rest = before.trim_ascii_end();
        }
        rest.clone_into(&mut self.word);
        Some(())
    }
}
