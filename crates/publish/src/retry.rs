//! Waiting out an outage of S3.
//!
//! object_store repeats a request after a refused connection or a status of 5xx, 408 or 429. After a time-out or
//! a broken connection it repeats only what it takes to be idempotent, which a conditional put is not, and it
//! gives up at once on a fault that it cannot name. It cannot be interrupted either. So it gets a few seconds,
//! and this repeats any request for minutes. A conditional put that got through is then turned down, and its
//! caller finds its own change in the index.

use std::error::Error as _;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use object_store::client::{HttpError, HttpErrorKind};
use object_store::{BackoffConfig, Error as S3Error, RetryConfig};
use sensemill_core::{Error, Result};
use sensemill_disk::interrupt;

const VARIABLE: &str = "SENSEMILL_AWS_PATIENCE";
const DEFAULT: Duration = Duration::from_secs(5 * 60);
/// A server that has never answered is more likely misnamed than down.
const DEFAULT_BEFORE_CONTACT: Duration = Duration::from_secs(60);
const OWN_RETRIES_END: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

pub(crate) struct Patience {
    limit: Option<Duration>,
    server: Mutex<Server>,
}

#[derive(Default)]
struct Server {
    has_answered: bool,
    /// All requests share it, so that cleaning up after an outage does not wait again.
    down_since: Option<Instant>,
}

impl Patience {
    pub(crate) fn from_env() -> Result<Self> {
        let limit = std::env::var(VARIABLE).ok().map(|text| humantime::parse_duration(&text)).transpose();
        let limit = limit
            .map_err(|_| Error::refused(format_args!("{VARIABLE} must be a time, such as 30s or 10m")))?;
        Ok(Self { limit, server: Mutex::default() })
    }

    /// What to leave to object_store.
    pub(crate) fn own_retries() -> RetryConfig {
        let backoff = BackoffConfig { max_backoff: OWN_RETRIES_END / 2, ..BackoffConfig::default() };
        RetryConfig { backoff, max_retries: 100, retry_timeout: OWN_RETRIES_END }
    }

    /// The request's outcome, once the server has given one or patience has run out. It fails only on a signal.
    pub(crate) async fn send<T, F>(&self, request: impl Fn() -> F) -> Result<Result<T, S3Error>>
    where
        F: Future<Output = Result<T, S3Error>>,
    {
        let mut pause = OWN_RETRIES_END / 2;
        loop {
            let started = Instant::now();
            let outcome = request().await;
            let is_outage = outcome.as_ref().is_err_and(|error| is_outage(error, started.elapsed()));
            if !self.goes_on(is_outage) {
                return Ok(outcome);
            }
            let until = Instant::now() + pause.mul_f64(0.5 + fastrand::f64() / 2.0);
            while Instant::now() < until {
                interrupt::check()?;
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            pause = LONGEST_PAUSE.min(2 * pause);
        }
    }

    fn goes_on(&self, is_outage: bool) -> bool {
        let mut server = self.server.lock().unwrap_or_else(PoisonError::into_inner);
        if !is_outage {
            *server = Server { has_answered: true, down_since: None };
            return false;
        }
        let limit = self.limit.unwrap_or(if server.has_answered { DEFAULT } else { DEFAULT_BEFORE_CONTACT });
        server.down_since.get_or_insert_with(Instant::now).elapsed() < limit
    }
}

/// The status of a reply is not public. But object_store spends its seconds only on one that may pass.
fn is_outage(error: &S3Error, took: Duration) -> bool {
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    match causes.find_map(|cause| cause.downcast_ref::<HttpError>()) {
        Some(transport) => transport.kind() != HttpErrorKind::InvalidRequest,
        None => matches!(error, S3Error::Generic { .. }) && took >= OWN_RETRIES_END,
    }
}
