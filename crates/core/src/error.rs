//! The one error type of the libraries, so that every failure names its file, place and cause alike.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// The result of anything in sensemill that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. The message is complete: it needs no further context to be shown.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The operating system refused.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// A verb, such as `read`.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A user's file holds something that it should not.
    #[error("{}{}: {cause}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
    Input {
        /// The file.
        path: PathBuf,
        /// The line, from 1, when the fault has one.
        line: Option<u64>,
        /// What is wrong.
        cause: String,
    },
    /// A file that sensemill wrote has changed since.
    #[error("{} is damaged: {cause}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// The check that failed.
        cause: String,
    },
    /// The request cannot be met as it stands. The message says what would work.
    #[error("{0}")]
    Refused(String),
    /// A signal asked the process to stop.
    #[error("interrupted; run the same command again to resume")]
    Interrupted,
}

impl Error {
    /// A fault in the whole of a user's file.
    pub fn input(path: &Path, cause: impl fmt::Display) -> Self {
        Self::Input { path: path.into(), line: None, cause: cause.to_string() }
    }

    /// A fault on one line of a user's file.
    pub fn at_line(path: &Path, line: u64, cause: impl fmt::Display) -> Self {
        Self::Input { path: path.into(), line: Some(line), cause: cause.to_string() }
    }

    /// A failed check on a file that sensemill wrote.
    pub fn damaged(path: &Path, cause: impl fmt::Display) -> Self {
        Self::Damaged { path: path.into(), cause: cause.to_string() }
    }

    /// A request that cannot be met.
    pub fn refused(cause: impl fmt::Display) -> Self {
        Self::Refused(cause.to_string())
    }
}

/// Names the file in an I/O error.
pub trait IoContext<T> {
    /// Gives "cannot `action` `path`: …".
    fn cannot(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { action, path: path.into(), cause })
    }
}
