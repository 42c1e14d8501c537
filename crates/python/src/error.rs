//! Errors as Python's own exceptions.

use pyo3::PyErr;
use pyo3::exceptions::{PyOSError, PyValueError};
use sensemill_disambiguate::Error;

/// `OSError` picks its subclass, such as `FileNotFoundError`, by the system's number.
pub(crate) fn raise(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Io { cause, .. } => match cause.raw_os_error() {
            Some(number) => {
                PyOSError::new_err((number, message.replace(&format!(" (os error {number})"), "")))
            }
            None => PyOSError::new_err(message),
        },
        _ => PyValueError::new_err(message),
    }
}
