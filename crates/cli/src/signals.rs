//! A prompt, clean exit on SIGINT and SIGTERM, for the commands that write files.

use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// Work notices a signal within milliseconds, unless it is waiting on a pipe.
const GRACE: Duration = Duration::from_secs(1);

/// From now on a signal makes file work fail, so that it removes its drafts and leaves its report.
pub fn stop_cleanly() -> std::io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    let wait = move || {
        signals.forever().next();
        sensemill_disk::interrupt::request();
        std::thread::sleep(GRACE);
        crate::output::message(format_args!("error: {}", sensemill_core::Error::Interrupted));
        std::process::exit(1);
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(wait).map(drop)
}

/// From now on a signal ends the process with success, which is how a server is meant to end.
pub fn exit_quietly() -> std::io::Result<()> {
    let at_once = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(true));
    [SIGINT, SIGTERM].into_iter().try_for_each(|signal| {
        signal_hook::flag::register_conditional_shutdown(signal, 0, at_once.clone()).map(drop)
    })
}
