//! A request's answers, made by several workers and sent in order as the client takes them.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::iter::Peekable;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use http_body_util::BodyExt;
use hyper::body::{Bytes, Frame};
use sensemill_annotations::Joiner;
use sensemill_core::{Error, Result};

use super::piece::{BLOCK_BYTES, Blocks, Job};
use super::records::Record;
use super::refusal::{Body, whole};

/// A worker takes about this much of a request at a time, so that a batch uses every core and holds up no other.
const PIECE_BYTES: usize = 32 << 10;

pub(super) struct Answers {
    job: Arc<Job>,
    waiting: Peekable<std::vec::IntoIter<Record>>,
    running: VecDeque<Blocks>,
    /// Gone once the last bytes have been given.
    joiner: Option<Joiner>,
    /// What was gathered before the response began.
    gathered: Option<Bytes>,
    was_streamed: bool,
}

impl Answers {
    /// A short response is sent whole, so that a failure can still be its status.
    pub(super) async fn body(job: Job, records: Vec<Record>) -> Result<Body> {
        let mut answers = Self {
            joiner: Some(Joiner::new(job.query.format)),
            job: job.into(),
            waiting: records.into_iter().peekable(),
            running: VecDeque::new(),
            gathered: None,
            was_streamed: false,
        };
        let mut gathered = Vec::new();
        while gathered.len() <= BLOCK_BYTES {
            match poll_fn(|context| answers.poll_block(context)).await {
                Some(block) => gathered.extend_from_slice(&block?),
                None => return Ok(whole(gathered)),
            }
        }
        answers.gathered = Some(gathered.into());
        answers.was_streamed = true;
        Ok(answers.boxed_unsync())
    }

    fn start_piece(&mut self) {
        let mut bytes = 0;
        let mut records = Vec::new();
        while let Some(record) = self.waiting.next_if(|_| bytes < PIECE_BYTES) {
            bytes += record.bytes;
            records.push(record);
        }
        let blocks = self.job.clone().start(records, self.running.is_empty());
        self.running.push_back(blocks);
    }

    fn poll_block(&mut self, context: &mut Context<'_>) -> Poll<Option<Result<Bytes>>> {
        while self.running.len() < 2 * self.job.service.limits.workers && self.waiting.peek().is_some() {
            self.start_piece();
        }
        let Some((first, joiner)) = self.running.front_mut().zip(self.joiner.as_mut()) else {
            return Poll::Ready(self.joiner.take().map(|joiner| Ok(joiner.end().into())));
        };
        let lost = || Error::damaged("the response".as_ref(), "it met a fault in sensemill");
        let block = ready!(first.poll_recv(context)).ok_or_else(lost)??;
        let bytes = Bytes::from(joiner.next(&block.bytes).into_owned());
        match block.unanswered {
            Some(records) if records.is_empty() => _ = self.running.pop_front(),
            Some(records) => *first = self.job.clone().start(records, true),
            None => {}
        }
        Poll::Ready(Some(Ok(bytes)))
    }
}

impl hyper::body::Body for Answers {
    type Data = Bytes;
    type Error = Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>>>> {
        match self.gathered.take() {
            Some(gathered) => Poll::Ready(Some(Ok(Frame::data(gathered)))),
            None => self.poll_block(context).map_ok(Frame::data),
        }
    }
}

impl Drop for Answers {
    fn drop(&mut self) {
        if self.was_streamed {
            self.job.service.note_freed_memory();
        }
    }
}
