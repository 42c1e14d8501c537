//! What the protocols share: the current model, the limits, and the workers.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded};
use sensemill_core::Result;
use sensemill_disambiguate::{Disambiguator, Method, Options, Session, SessionPool};

use crate::memory;

/// Buffers that a request of more bytes has grown are not kept.
pub(crate) const LARGE_REQUEST: usize = 256 << 10;
const TRIM_EVERY: Duration = Duration::from_secs(1);

/// What a server refuses, and how much it does at once.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// A longer request is refused.
    pub request_bytes: usize,
    /// A client beyond this many is told that the server is full.
    pub connections: usize,
    /// Requests beyond this many wait their turn, which bounds the memory for answering.
    pub workers: usize,
}

/// Which model is in service.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct ModelName {
    /// Its version, if it comes from a store.
    pub version: Option<u64>,
    /// The checksum of its file, as its card gives it.
    pub sha256: Option<String>,
}

/// One model, with the sessions of each method that has been asked for.
pub(crate) struct Served {
    pub(crate) name: ModelName,
    default: Arc<SessionPool>,
    others: Mutex<Vec<Arc<SessionPool>>>,
}

impl Served {
    fn new(name: ModelName, disambiguator: Disambiguator) -> Arc<Self> {
        Arc::new(Self { name, default: SessionPool::new(disambiguator).into(), others: Mutex::default() })
    }

    pub(crate) fn disambiguator(&self) -> &Disambiguator {
        self.default.disambiguator()
    }

    /// The sessions of a method, or of the server's own.
    pub(crate) fn pool(&self, method: Option<Method>) -> Result<Arc<SessionPool>> {
        if method.is_none_or(|method| method == self.disambiguator().method()) {
            return Ok(self.default.clone());
        }
        let mut others = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = others.iter().find(|pool| Some(pool.disambiguator().method()) == method) {
            return Ok(known.clone());
        }
        let options = Options { method, ..self.disambiguator().options().clone() };
        let pool = Arc::new(SessionPool::new(Disambiguator::new(options)?));
        others.push(pool.clone());
        Ok(pool)
    }
}

/// A model in service.
pub struct Service {
    current: RwLock<Arc<Served>>,
    connections: AtomicUsize,
    /// A channel with room for as many as may work at once.
    turns: (Sender<()>, Receiver<()>),
    has_freed_memory: AtomicBool,
    pub(crate) limits: Limits,
    pub(crate) log: fn(&str),
}

impl Service {
    /// `log` is given a line for each client that was refused.
    pub fn start(name: ModelName, first: Disambiguator, limits: Limits, log: fn(&str)) -> Arc<Self> {
        memory::keep_little();
        let service = Arc::new(Self {
            current: RwLock::new(Served::new(name, first)),
            connections: AtomicUsize::new(0),
            turns: bounded(limits.workers),
            has_freed_memory: AtomicBool::new(false),
            limits,
            log,
        });
        let weak = Arc::downgrade(&service);
        std::thread::spawn(move || {
            // A request's last buffers go a moment after it has said so, hence a second round.
            let mut had_freed = false;
            while let Some(has_freed) =
                weak.upgrade().map(|service| service.has_freed_memory.swap(false, Ordering::Relaxed))
            {
                if std::mem::replace(&mut had_freed, has_freed) || has_freed {
                    memory::give_back();
                }
                std::thread::sleep(TRIM_EVERY);
            }
        });
        service
    }

    /// Answers every later request with another model. The old one closes when its last request is done.
    pub fn swap(&self, name: ModelName, next: Disambiguator) {
        let next = Served::new(name, next);
        // Dropped only after the lock is released, because closing a large model takes a while.
        let old = std::mem::replace(&mut *self.current.write().unwrap_or_else(PoisonError::into_inner), next);
        drop(old);
        self.note_freed_memory();
    }

    pub(crate) fn current(&self) -> Arc<Served> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn note_freed_memory(&self) {
        self.has_freed_memory.store(true, Ordering::Relaxed);
    }

    /// Waits for a turn, and works on so many `bytes` of a request with one of the pool's sessions.
    pub(crate) fn work<T>(
        &self,
        pool: &SessionPool,
        bytes: usize,
        work: impl FnOnce(&mut Session<'_>) -> T,
    ) -> T {
        struct Turn<'a>(&'a Receiver<()>);
        impl Drop for Turn<'_> {
            fn drop(&mut self) {
                _ = self.0.recv();
            }
        }
        let _turn = self.turns.0.send(()).map(|()| Turn(&self.turns.1));
        let mut lease = pool.lease();
        let result = lease.with(work);
        if bytes > LARGE_REQUEST {
            lease.discard();
            self.note_freed_memory();
        }
        result
    }

    /// Why a client is turned away.
    pub(crate) fn full(&self) -> String {
        let cause =
            format!("the server is full at {} connections; raise --max-connections", self.limits.connections);
        (self.log)(&format!("turned a client away: {cause}"));
        cause
    }
}

/// One of the server's connections, free again when this is dropped.
pub(crate) struct Seat(pub(crate) Arc<Service>);

impl Seat {
    pub(crate) fn take(service: &Arc<Service>) -> Option<Self> {
        let taken = service.connections.fetch_add(1, Ordering::Relaxed);
        let seat = Self(service.clone());
        (taken < service.limits.connections).then_some(seat)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.connections.fetch_sub(1, Ordering::Relaxed);
    }
}
