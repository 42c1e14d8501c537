//! Spreading inputs over threads.
//!
//! Each thread takes an input of its own and inflates, parses and consumes it, so that the bytes stay in
//! its cache. A thread that finds no input left turns helper: the others then pass it chunks through a
//! bounded channel and get the products back in order. One huge input thus keeps every thread busy too.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crossbeam_channel::{Receiver, Sender, bounded};
use sensemill_core::{Error, Result};

use crate::{Batch, Chunk, Source};

/// The work on a chunk that any thread can do.
pub trait Stage: Sync {
    /// What one thread keeps from chunk to chunk.
    type Scratch;
    /// What a chunk becomes. Products are recycled.
    type Product: Default + Send;

    /// A thread's scratch.
    fn scratch(&self) -> Self::Scratch;

    /// Replaces `product` with that of `chunk`.
    fn process(&self, chunk: &Chunk, scratch: &mut Self::Scratch, product: &mut Self::Product) -> Result<()>;
}

/// The stage that only parses.
#[derive(Debug)]
pub struct Parsing;

impl Stage for Parsing {
    type Scratch = ();
    type Product = Batch;

    fn scratch(&self) {}

    fn process(&self, chunk: &Chunk, (): &mut (), batch: &mut Batch) -> Result<()> {
        chunk.parse(batch)
    }
}

type Slot<S> = Box<(Chunk, <S as Stage>::Product)>;
type Reply<S> = Result<Slot<S>>;
type Request<S> = (Slot<S>, Sender<Reply<S>>);

/// One thread's means of draining inputs.
pub struct Lane<'a, S: Stage> {
    stage: &'a S,
    scratch: S::Scratch,
    requests: Sender<Request<S>>,
    helpers: &'a AtomicUsize,
    spare: Vec<Slot<S>>,
}

/// Calls `job` with each number below `jobs`, on the current rayon pool's threads, and gives the results
/// in order. Jobs start in order.
pub fn run<S: Stage, T: Send>(
    stage: &S,
    jobs: usize,
    job: impl Fn(usize, &mut Lane<'_, S>) -> T + Sync,
) -> Vec<T> {
    let threads = rayon::current_num_threads();
    let (requests, inbox) = bounded::<Request<S>>(2 * threads);
    // The channel closes, and the helpers stop, when the last thread has dropped its sender.
    let senders = Mutex::new(vec![requests; threads]);
    let next_job = AtomicUsize::new(0);
    let helpers = AtomicUsize::new(0);
    let results = rayon::broadcast(|_| {
        let requests =
            senders.lock().ok().and_then(|mut senders| senders.pop()).expect("a sender for each thread");
        let mut lane =
            Lane { stage, scratch: stage.scratch(), requests, helpers: &helpers, spare: Vec::new() };
        let numbers =
            std::iter::repeat_with(|| next_job.fetch_add(1, Relaxed)).take_while(|&number| number < jobs);
        let results: Vec<_> = numbers.map(|number| (number, job(number, &mut lane))).collect();
        lane.help(&inbox);
        results
    });
    let mut results: Vec<_> = results.into_iter().flatten().collect();
    results.sort_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}

impl<S: Stage> Lane<'_, S> {
    /// Processes all of `source`, and hands each product to `consume` in input order.
    pub fn drain(
        &mut self,
        source: &mut Source<'_>,
        mut consume: impl FnMut(&S::Product) -> Result<()>,
    ) -> Result<()> {
        let mut pending = VecDeque::<Receiver<Reply<S>>>::new();
        let mut is_reading = true;
        let mut must_catch_up = false;
        while is_reading || !pending.is_empty() {
            let helpers = self.helpers.load(Relaxed);
            let owners = rayon::current_num_threads() - helpers;
            let must_wait = !is_reading || must_catch_up || pending.len() > 2 + 2 * helpers / owners;
            if pending.front().is_some_and(|oldest| must_wait || !oldest.is_empty()) {
                let reply = pending.pop_front().and_then(|oldest| oldest.recv().ok());
                let slot = reply.ok_or_else(|| Error::refused("a worker thread stopped"))??;
                consume(&slot.1)?;
                // The budget has room for one oversized chunk at a time, and none to keep its buffers.
                self.spare.extend((!slot.0.is_oversized()).then_some(slot));
                continue;
            }
            let mut slot = self.spare.pop().unwrap_or_default();
            let (reply, receiver) = bounded(1);
            let outcome = source.next_chunk(&mut slot.0);
            must_catch_up = slot.0.is_oversized() || slot.0.precedes_pause;
            match outcome {
                Ok(false) => {
                    self.spare.push(slot);
                    is_reading = false;
                    continue;
                }
                Ok(true) if self.requests.len() < 2 * helpers => drop(self.requests.send((slot, reply))),
                Ok(true) => serve(self.stage, &mut self.scratch, (slot, reply)),
                // It waits its turn, so that a fault in an earlier chunk is the one reported.
                Err(error) => {
                    is_reading = false;
                    drop(reply.send(Err(error)));
                }
            }
            pending.push_back(receiver);
        }
        Ok(())
    }

    fn help(self, inbox: &Receiver<Request<S>>) {
        let Self { stage, mut scratch, requests, helpers, spare } = self;
        drop((requests, spare));
        helpers.fetch_add(1, Relaxed);
        inbox.iter().for_each(|request| serve(stage, &mut scratch, request));
    }
}

fn serve<S: Stage>(stage: &S, scratch: &mut S::Scratch, (mut slot, reply): Request<S>) {
    let outcome = stage.process(&slot.0, scratch, &mut slot.1);
    // Nobody listens if the input has failed meanwhile.
    drop(reply.send(outcome.map(|()| slot)));
}
