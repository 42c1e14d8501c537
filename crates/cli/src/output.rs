//! Data to standard output, and messages to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use sensemill_core::{Error, IoContext, Result};

/// Writes data to standard output.
pub fn write(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).cannot("write to", Path::new("standard output"))
}

/// Writes a line of data.
pub fn line(text: impl Display) -> Result<()> {
    write(format!("{text}\n").as_bytes())
}

/// Writes one JSON object.
pub fn json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(line(serde_json::to_string_pretty(value)?)?)
}

/// Writes one object, as JSON or as an indented list of its fields.
pub fn object(value: &impl serde::Serialize, as_json: bool) -> anyhow::Result<()> {
    if as_json {
        return json(value);
    }
    Ok(fields(&serde_json::to_value(value)?, 0)?)
}

fn fields(object: &serde_json::Value, indent: usize) -> Result<()> {
    for (key, value) in object.as_object().into_iter().flatten() {
        let key = key.replace('_', " ");
        let width = 26usize.saturating_sub(indent);
        match value {
            serde_json::Value::Null => {}
            serde_json::Value::Object(_) => {
                line(format_args!("{:indent$}{key}", "")).and_then(|()| fields(value, indent + 2))?
            }
            serde_json::Value::String(text) => line(format_args!("{:indent$}{key:width$} {text}", ""))?,
            _ => line(format_args!("{:indent$}{key:width$} {value}", ""))?,
        }
    }
    Ok(())
}

/// Tells the user something. A build does not fail because nobody is listening.
pub fn message(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Whether the reader of standard output has gone, as `head` does once it has enough.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::BrokenPipe)
}
