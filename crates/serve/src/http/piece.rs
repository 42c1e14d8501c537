//! One worker's part of a request.
//!
//! A worker that waits for a slow client is lost to every other client. So a piece stops when it has filled a block,
//! and hands its other records back. Only a record whose own answers fill several blocks is streamed.

use std::sync::Arc;

use sensemill_core::{Document, Error, Result};
use sensemill_disambiguate::{Session, SessionPool};
use tokio::sync::OwnedSemaphorePermit;
use tokio::sync::mpsc::{self, Receiver, Sender};

use super::query::Query;
use super::records::Record;
use crate::service::Service;

pub(super) const BLOCK_BYTES: usize = 1 << 20;

/// What every piece of a request is answered with.
pub(super) struct Job {
    pub(super) service: Arc<Service>,
    pub(super) pool: Arc<SessionPool>,
    pub(super) query: Query,
    /// A large request holds this for as long as its records live.
    pub(super) _turn: Option<OwnedSemaphorePermit>,
}

/// Part of the response.
pub(super) struct Block {
    pub(super) bytes: Vec<u8>,
    /// With a piece's last block, the records that it left.
    pub(super) unanswered: Option<Vec<Record>>,
}

pub(super) type Blocks = Receiver<Result<Block>>;

impl Job {
    /// Only the piece that the client is waiting for `may_stream`, so no piece ever waits for another.
    pub(super) fn start(self: Arc<Self>, records: Vec<Record>, may_stream: bool) -> Blocks {
        let (sender, blocks) = mpsc::channel(1);
        tokio::task::spawn_blocking(move || {
            let size = records.iter().map(|record| record.bytes).sum();
            let stream = may_stream.then_some(&sender);
            let last = self.service.work(&self.pool, size, |session| self.answer(records, session, stream));
            // Nobody listens if the client has gone.
            let _ = sender.blocking_send(last);
        });
        blocks
    }

    fn answer(
        &self,
        mut records: Vec<Record>,
        session: &mut Session<'_>,
        stream: Option<&Sender<Result<Block>>>,
    ) -> Result<Block> {
        session.ask(self.query.asking);
        let mut document = Document::default();
        let mut bytes = Vec::new();
        let mut answered = 0;
        while answered < records.len() && bytes.len() <= BLOCK_BYTES {
            let start = bytes.len();
            document.clear();
            records[answered].fill(&mut document);
            session.map(&mut document, records[answered].mentions.as_deref())?;
            let mut writer = self.query.format.start(&document, &mut bytes).map_err(Error::refused)?;
            let outcome = session.for_each_answer(&document, |answer| {
                writer.push(&answer, &mut bytes).map_err(Error::refused)?;
                if bytes.len() <= 2 * BLOCK_BYTES {
                    return Ok(());
                }
                let stream = stream.ok_or(Error::Interrupted)?;
                let block = Block { bytes: std::mem::take(&mut bytes), unanswered: None };
                stream.blocking_send(Ok(block)).map_err(|_| Error::Interrupted)
            });
            if let Err(Error::Interrupted) = outcome {
                bytes.truncate(start);
                break;
            }
            outcome?;
            writer.finish(&mut bytes).map_err(Error::refused)?;
            answered += 1;
        }
        Ok(Block { bytes, unanswered: Some(records.split_off(answered)) })
    }
}
