//! The sockets of either protocol.

use std::io;
use std::net::TcpListener;
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};

/// A cluster's jobs may all connect at once.
const BACKLOG: i32 = 1024;
/// A client may idle for hours, so only the system's probes can tell that its machine has gone.
const PROBE_AFTER: Duration = Duration::from_secs(60);
/// The most that a client may take to send a request, or to take part of a reply.
pub(crate) const STALL: Duration = Duration::from_secs(30);
/// Closing a socket with a request unread would destroy the reply, so this many refused ones stay open.
pub(crate) const LINGERING: usize = 64;
/// When descriptors or threads have run out, trying again at once would only spin.
pub(crate) const RETRY_AFTER: Duration = Duration::from_millis(100);

/// Starts to listen. With port 0 the system chooses one.
pub fn listen(host: &str, port: u16) -> io::Result<TcpListener> {
    let listener = TcpListener::bind((host, port))?;
    SockRef::from(&listener).listen(BACKLOG)?;
    Ok(listener)
}

pub(crate) fn set_up(client: SockRef<'_>) -> io::Result<()> {
    client.set_tcp_nodelay(true)?;
    #[cfg(target_os = "linux")]
    client.set_tcp_user_timeout(Some(STALL))?;
    client.set_tcp_keepalive(&TcpKeepalive::new().with_time(PROBE_AFTER))
}
