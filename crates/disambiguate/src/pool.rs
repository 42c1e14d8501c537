//! Sessions that outlive the calls and threads that use them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::disambiguator::Disambiguator;
use crate::session::Session;

self_cell::self_cell!(
    struct OwnedSession {
        owner: Arc<Disambiguator>,
        #[not_covariant]
        dependent: Session,
    }
);

/// A [`Disambiguator`] with its idle sessions, for a service whose requests come on any thread.
///
/// A used session is several times as fast as a new one. The pool grows to the most that were out at once.
pub struct SessionPool {
    disambiguator: Arc<Disambiguator>,
    idle: Mutex<Vec<OwnedSession>>,
}

/// A session that goes back to its [`SessionPool`] when it is dropped.
pub struct Lease<'a> {
    pool: &'a SessionPool,
    session: Option<OwnedSession>,
}

impl SessionPool {
    /// A pool with no sessions yet.
    pub fn new(disambiguator: Disambiguator) -> Self {
        Self { disambiguator: disambiguator.into(), idle: Mutex::default() }
    }

    /// What the sessions belong to.
    pub fn disambiguator(&self) -> &Disambiguator {
        &self.disambiguator
    }

    /// The session that came back last, or a new one if all are out.
    pub fn lease(&self) -> Lease<'_> {
        Lease { pool: self, session: self.idle().pop() }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<OwnedSession>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Lease<'_> {
    /// Runs `work` with the session.
    pub fn with<T>(&mut self, work: impl FnOnce(&mut Session<'_>) -> T) -> T {
        // It is out of the lease meanwhile, so that one that a panic left half-way is never used again.
        let new = || OwnedSession::new(self.pool.disambiguator.clone(), |owner| owner.session());
        let mut session = self.session.take().unwrap_or_else(new);
        let result = session.with_dependent_mut(|owner, session| {
            session.ask(owner.options().asking());
            work(session)
        });
        self.session = Some(session);
        result
    }

    /// Ends the session and frees its buffers, which are as large as the largest document that it met.
    pub fn discard(mut self) {
        self.session = None;
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.pool.idle().extend(self.session.take());
    }
}
