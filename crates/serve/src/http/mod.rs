//! JSON over HTTP, and a page to try it on.
//!
//! One thread serves every connection, and hands the answering to the workers.

mod answers;
mod piece;
mod query;
mod records;
mod refusal;
mod routes;

use std::io;
use std::sync::Arc;

use hyper::StatusCode;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;

use crate::listener::{self, LINGERING, RETRY_AFTER, STALL};
use crate::service::{Seat, Service};
use refusal::Refusal;
use routes::Routes;

/// Serves until the process ends. On a loopback address, a request's `Host` must be one too, or among `hosts`.
pub fn run(listener: std::net::TcpListener, service: &Arc<Service>, hosts: Vec<String>) -> io::Result<()> {
    let hosts = listener.local_addr()?.ip().is_loopback().then_some(hosts);
    let large_requests = Semaphore::new(service.limits.workers).into();
    let routes = Arc::new(Routes { service: service.clone(), hosts, large_requests });
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().max_blocking_threads(service.limits.workers);
    listener.set_nonblocking(true)?;
    runtime.build()?.block_on(async {
        let listener = TcpListener::from_std(listener)?;
        let refusing = Arc::new(Semaphore::new(LINGERING));
        loop {
            match listener.accept().await {
                Ok((stream, _)) => _ = tokio::spawn(serve(stream, routes.clone(), refusing.clone())),
                Err(error) => {
                    (service.log)(&format!("cannot take a connection: {error}"));
                    tokio::time::sleep(RETRY_AFTER).await;
                }
            }
        }
    })
}

/// It fails only when the client has gone, has stalled or does not speak HTTP, and nobody is left to tell.
async fn serve(stream: TcpStream, routes: Arc<Routes>, refusing: Arc<Semaphore>) -> Option<()> {
    listener::set_up((&stream).into()).ok()?;
    let seat = Seat::take(&routes.service);
    let _permit = if seat.is_none() { Some(refusing.try_acquire().ok()?) } else { None };
    let respond = service_fn(|request| async {
        let response = match seat {
            Some(_) => routes.respond(request).await,
            None => Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, routes.service.full())),
        };
        Ok::<_, !>(response.unwrap_or_else(Refusal::into_response))
    });
    let mut connection = http1::Builder::new();
    connection
        .timer(TokioTimer::new())
        .header_read_timeout(STALL)
        .half_close(true)
        .keep_alive(seat.is_some());
    connection.serve_connection(TokioIo::new(stream), respond).await.ok()
}
