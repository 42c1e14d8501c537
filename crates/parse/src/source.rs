//! One input, inflated and cut into chunks of whole records.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use sensemill_core::{Document, Error, IoContext, Result};
use sensemill_disk::input::{self, Decoding};
use sensemill_disk::interrupt;

use crate::chunk::CHUNK_MEMORY;
use crate::pipe::{Pipe, Watch};
use crate::text::mapping::NEEDS_VOCABULARY;
use crate::{Chunk, Format, ReadOptions, Reader};

const HEAD_BYTES: u64 = 64 << 10;

/// An open input of a known format.
pub struct Source<'a> {
    path: Arc<Path>,
    format: Format,
    reader: Arc<dyn Reader>,
    content: Box<dyn Read + 'a>,
    /// The start of the record that the last chunk stopped before.
    carried: Vec<u8>,
    max_record: usize,
    next_line: u64,
    chunks: u64,
    is_finished: bool,
    has_pmids: bool,
    /// Set for a pipe whose records are wanted as they arrive.
    watch: Option<Watch>,
    /// Whether a chunk has been given since the last pause.
    owes_pause: bool,
}

impl<'a> Source<'a> {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        Self::new(path, input::open_raw(path)?, options)
    }

    /// Like [`open`](Self::open), but a pipe gives the records that have arrived whenever its writer pauses.
    pub fn open_live(path: &Path, options: &ReadOptions) -> Result<Self> {
        if path != Path::new("-") && path.is_file() {
            return Self::open(path, options);
        }
        let (pipe, watch) = Pipe::new(input::open_raw(path)?).cannot("read", path)?;
        let mut content = options.decoding.apply(pipe).cannot("read", path)?;
        let head = arrived_head(path, &mut content, &watch)?;
        Ok(Self { watch: Some(watch), ..Self::after_head(path, content, head, options)? })
    }

    /// Reads `raw`, which may be compressed. `path` is what errors call it.
    pub fn new(path: &Path, raw: impl Read + 'a, options: &ReadOptions) -> Result<Self> {
        let (content, head) = open_with_head(path, raw, options.decoding)?;
        Self::after_head(path, content, head, options)
    }

    fn after_head(
        path: &Path,
        content: Box<dyn Read + 'a>,
        head: Vec<u8>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let format = if options.is_indexing {
            Format::of_indexing(&head, path)?
        } else {
            Format::detect(&head, path)?
        };
        let reader = format.reader(options, path)?;
        let path = path.into();
        let max_record = Document::MAX_TEXT;
        Ok(Self {
            path,
            format,
            reader,
            content,
            carried: head,
            max_record,
            next_line: 1,
            chunks: 0,
            is_finished: false,
            has_pmids: options.has_pmids,
            watch: None,
            owes_pause: false,
        })
    }

    /// One document with the id `text`, as `--text` gives it.
    pub fn of_text(text: &str, options: &ReadOptions) -> Result<Self> {
        if options.vocabulary().is_none() {
            return Err(Error::refused(format_args!("the {NEEDS_VOCABULARY}")));
        }
        let line = serde_json::json!({ "id": "text", "text": text }).to_string();
        let mut options = options.clone();
        options.decoding = Decoding::default();
        Self::new("--text".as_ref(), io::Cursor::new(line), &options)
    }

    /// The format of the file at `path`.
    pub(crate) fn format_of(path: &Path) -> Result<Format> {
        let (_, head) = open_with_head(path, input::open_raw(path)?, Decoding::default())?;
        Format::detect(&head, path)
    }

    /// Its format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Refuses a record that would take more than `memory` bytes to parse.
    pub fn limit_memory(&mut self, memory: usize) {
        self.max_record = self.max_record.min(memory / (1 + self.reader.expansion()));
    }

    /// Fills `chunk` with the next records. Gives false at the end of the input.
    pub fn next_chunk(&mut self, chunk: &mut Chunk) -> Result<bool> {
        if self.is_finished {
            return Ok(false);
        }
        let mut filled = self.carried.len();
        let mut wanted = (CHUNK_MEMORY / (1 + self.reader.expansion())).max(filled + filled / 2);
        chunk.buffer.resize(wanted, 0);
        chunk.buffer.shrink_to(2 * wanted);
        chunk.buffer[..filled].copy_from_slice(&self.carried);
        chunk.precedes_pause = false;
        chunk.length = 'filling: loop {
            interrupt::check()?;
            while filled < wanted && !self.is_finished {
                if let Some(length) = self.length_at_pause(&chunk.buffer[..filled]) {
                    chunk.precedes_pause = true;
                    break 'filling length;
                }
                match self.content.read(&mut chunk.buffer[filled..]) {
                    Ok(length) => (filled, self.is_finished) = (filled + length, length == 0),
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => interrupt::check()?,
                    Err(error) => return Err(unreadable(&self.path, error)),
                }
            }
            if self.is_finished {
                break filled;
            }
            match self.reader.cut(&chunk.buffer[..filled]) {
                Some(cut) if cut > 0 => break cut,
                _ if wanted >= self.max_record => return Err(self.record_too_long()),
                _ => wanted = self.max_record.min(2 * wanted),
            }
            chunk.buffer.reserve_exact(wanted - filled);
            chunk.buffer.resize(wanted, 0);
        };
        self.carried.clear();
        self.carried.extend_from_slice(&chunk.buffer[chunk.length..filled]);
        chunk.origin = Some((self.path.clone(), self.reader.clone()));
        chunk.first_line = self.next_line;
        chunk.is_first = self.chunks == 0;
        chunk.is_last = self.is_finished;
        self.next_line += memchr::memchr_iter(b'\n', chunk.bytes()).count() as u64;
        chunk.has_pmids = self.has_pmids;
        self.chunks += 1;
        self.owes_pause = !chunk.precedes_pause;
        Ok(true)
    }

    /// How much of `bytes` to give at once, if the writer has paused. An empty chunk only tells of the pause.
    fn length_at_pause(&self, bytes: &[u8]) -> Option<usize> {
        if bytes.is_empty() && !self.owes_pause || !self.watch.as_ref()?.has_paused() {
            return None;
        }
        let whole =
            if self.format.ends_record(bytes) { bytes.len() } else { self.reader.cut(bytes).unwrap_or(0) };
        (whole > 0 || self.owes_pause).then_some(whole)
    }

    fn record_too_long(&self) -> Error {
        let remedy =
            if self.max_record < Document::MAX_TEXT { "; raise --memory or lower --threads" } else { "" };
        let cause =
            format!("the record that starts here is longer than {} KiB{remedy}", self.max_record >> 10);
        Error::at_line(&self.path, self.next_line, cause)
    }
}

fn open_with_head<'a>(
    path: &Path,
    raw: impl Read + 'a,
    decoding: Decoding,
) -> Result<(Box<dyn Read + 'a>, Vec<u8>)> {
    let mut content = decoding.apply(raw).cannot("read", path)?;
    let mut head = Vec::new();
    content.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| unreadable(path, error))?;
    if head.is_empty() {
        return Err(Error::input(path, "the file is empty"));
    }
    Ok((content, head))
}

/// The usual head, or less if the writer pauses after enough to tell the format.
fn arrived_head(path: &Path, content: &mut impl Read, watch: &Watch) -> Result<Vec<u8>> {
    let is_enough = |head: &[u8]| match Format::detect(head, path) {
        Ok(Format::Text(_)) | Err(_) => false,
        Ok(format @ Format::PubTator { .. }) => format.ends_record(head),
        Ok(_) => head.ends_with(b"\n"),
    };
    let mut head = vec![0; HEAD_BYTES as usize];
    let mut filled = 0;
    while filled < head.len() && !(filled > 0 && watch.has_paused() && is_enough(&head[..filled])) {
        match content.read(&mut head[filled..]).map_err(|error| unreadable(path, error))? {
            0 if filled == 0 => return Err(Error::input(path, "the file is empty")),
            0 => break,
            length => filled += length,
        }
    }
    head.truncate(filled);
    Ok(head)
}

/// An error that is not the operating system's is the decompressor's.
fn unreadable(path: &Path, cause: io::Error) -> Error {
    match cause.kind() {
        _ if cause.raw_os_error().is_some() => Error::Io { action: "read", path: path.into(), cause },
        io::ErrorKind::UnexpectedEof => {
            Error::input(path, "the file is truncated: its compressed data stops early")
        }
        _ if cause.to_string().contains("requires too much memory") => Error::input(
            path,
            "its zstd window needs more memory than there is for it: compress it again without --long",
        ),
        _ => Error::input(path, format_args!("the compressed data is corrupt or truncated ({cause})")),
    }
}
