//! MetaMap's machine output (`metamap -q`), of every era.

mod citations;
mod mappings;
mod phrase;
mod prolog;
mod terms;

use sensemill_core::Result;

use crate::{Batch, Chunk, Reader};
use prolog::{Cursor, Quoting};
use terms::{Term, UtteranceId};

/// Whether an input that starts like this is machine output. Banners may come first.
pub(crate) fn recognises(head: &[u8]) -> bool {
    let starts_citation = |line: &[u8]| line.starts_with(b"args('") || line.starts_with(b"utterance(");
    head.split(|&byte| byte == b'\n').any(|line| starts_citation(line.trim_ascii_start()))
}

pub(crate) struct MmoReader;

impl Reader for MmoReader {
    /// Walks back to an `args` term, or to an utterance of another citation than the one before it.
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        // The last utterance seen, where its citation would start, and the `'EOU'`s since.
        let mut later: Option<(UtteranceId<'_>, usize, u32)> = None;
        let mut end = memchr::memrchr(b'\n', bytes)?;
        while end > 0 {
            let line_start = memchr::memrchr(b'\n', &bytes[..end]).map_or(0, |newline| newline + 1);
            let (has_ending, line) = terms::strip_ending(&bytes[line_start..end]);
            let start = end - line.len();
            match (Term::of(line), &mut later) {
                (Some((Term::Args, _)), _) => return Some(start),
                (Some((Term::ShortForms | Term::Negations, _)), Some((_, cut, 0))) => *cut = start,
                (Some((Term::Utterance, rest)), _) => {
                    let id = UtteranceId::read(&mut Cursor { rest, quoting: Quoting::Escaped }).ok();
                    if let (Some(id), Some((next, cut, 0 | 1))) = (&id, &later)
                        && next.starts_citation_after(id)
                    {
                        return Some(*cut);
                    }
                    later = id.map(|id| (id, start, 0));
                }
                _ => {}
            }
            later.iter_mut().for_each(|(_, _, endings)| *endings += u32::from(has_ending));
            end = line_start.saturating_sub(1);
        }
        None
    }

    fn expansion(&self) -> usize {
        1
    }

    fn takes_any_bytes(&self) -> bool {
        true
    }

    fn parse(&self, chunk: &Chunk, batch: &mut Batch) -> Result<()> {
        citations::read(chunk, batch)
    }
}
