//! From chunks to written answers, in memory that does not grow with how much is written.
//!
//! Any thread writes a chunk's answers into a buffer. A few kilobytes of text can give gigabytes of them, so a
//! thread gives up when its buffer is full, and the thread that owns the output streams the rest of that chunk.

use sensemill_annotations::{Doubt, Format, Joiner, Shortlist};
use sensemill_core::{Document, Error, Result};
use sensemill_disambiguate::{Disambiguator, Session};
use sensemill_parse::{Batch, Chunk, Stage};

use crate::output;

/// Several times what a chunk of real abstracts gives.
const BUFFER_BYTES: usize = 4 << 20;

pub struct Annotating<'a> {
    pub disambiguator: &'a Disambiguator,
    pub format: Format,
    /// Whether the answers are for a shortlist.
    pub notes_doubts: bool,
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    /// For each answer, its doubt and where its bytes end.
    doubts: Vec<(Option<Doubt>, usize)>,
}

impl Buffer {
    fn truncate(&mut self, length: usize) {
        self.bytes.truncate(length);
        self.doubts.truncate(self.doubts.partition_point(|&(_, end)| end <= length));
    }
}

/// A chunk, and the answers to its first documents.
#[derive(Default)]
pub struct Annotated {
    batch: Batch,
    buffer: Buffer,
    written_documents: usize,
}

impl AsRef<Batch> for Annotated {
    fn as_ref(&self) -> &Batch {
        &self.batch
    }
}

impl Annotating<'_> {
    /// Calls `when_full` after each answer that leaves the buffer full.
    fn write(
        &self,
        document: &Document,
        session: &mut Session<'_>,
        buffer: &mut Buffer,
        mut when_full: impl FnMut(&mut Buffer) -> Result<()>,
    ) -> Result<()> {
        let mut writer = self.format.start(document, &mut buffer.bytes).map_err(Error::refused)?;
        session.for_each_answer(document, |answer| {
            writer.push(&answer, &mut buffer.bytes).map_err(Error::refused)?;
            if self.notes_doubts {
                buffer.doubts.push((Doubt::of(&answer, document), buffer.bytes.len()));
            }
            if buffer.bytes.len() > BUFFER_BYTES { when_full(buffer) } else { Ok(()) }
        })?;
        writer.finish(&mut buffer.bytes).map_err(Error::refused)
    }
}

impl<'a> Stage for Annotating<'a> {
    type Scratch = Session<'a>;
    type Product = Annotated;

    fn scratch(&self) -> Session<'a> {
        self.disambiguator.session()
    }

    fn process(&self, chunk: &Chunk, session: &mut Session<'a>, product: &mut Annotated) -> Result<()> {
        let Annotated { batch, buffer, written_documents } = product;
        chunk.parse(batch)?;
        buffer.truncate(0);
        *written_documents = 0;
        for document in batch.documents() {
            let start = buffer.bytes.len();
            match self.write(document, session, buffer, |_| Err(Error::Interrupted)) {
                Ok(()) => *written_documents += 1,
                Err(Error::Interrupted) => {
                    buffer.truncate(start);
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// Standard output, perhaps by way of a shortlist.
pub struct Destination<'a> {
    stage: &'a Annotating<'a>,
    /// For the documents that no buffer could hold.
    session: Option<Session<'a>>,
    sink: Sink,
}

struct Sink {
    joiner: Joiner,
    shortlist: Option<Shortlist>,
}

impl<'a> Destination<'a> {
    pub fn new(stage: &'a Annotating<'a>, to_label: Option<u32>) -> Self {
        let shortlist = to_label.map(|wanted| Shortlist::new(wanted as usize));
        Self { stage, session: None, sink: Sink { joiner: Joiner::new(stage.format), shortlist } }
    }

    pub fn take(&mut self, annotated: &Annotated) -> Result<()> {
        self.sink.take(&annotated.buffer)?;
        let mut buffer = Buffer::default();
        for document in &annotated.batch.documents()[annotated.written_documents..] {
            let session = self.session.get_or_insert_with(|| self.stage.scratch());
            self.stage.write(document, session, &mut buffer, |full| {
                self.sink.take(full).map(|()| full.truncate(0))
            })?;
        }
        self.sink.take(&buffer)
    }

    pub fn finish(mut self) -> Result<()> {
        for row in self.sink.shortlist.take().into_iter().flat_map(Shortlist::finish) {
            self.sink.write(&row)?;
        }
        output::write(self.sink.joiner.end().as_bytes())
    }
}

impl Sink {
    fn take(&mut self, buffer: &Buffer) -> Result<()> {
        let Some(shortlist) = &mut self.shortlist else { return self.write(&buffer.bytes) };
        let mut start = 0;
        for &(doubt, end) in &buffer.doubts {
            if let Some(doubt) = doubt {
                shortlist.offer(doubt, &buffer.bytes[start..end]);
            }
            start = end;
        }
        Ok(())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        output::write(&self.joiner.next(bytes))
    }
}
