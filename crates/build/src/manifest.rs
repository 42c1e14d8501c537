//! The file that holds a build's options.

use std::path::{Path, PathBuf};

use sensemill_core::{Error, Result};

const MAX_BYTES: usize = 64 << 20;

/// A manifest's text. Each reader takes its own keys from it.
#[derive(Debug)]
pub struct Manifest {
    path: PathBuf,
    text: String,
}

impl Manifest {
    /// Reads the file, without parsing it.
    pub fn read(path: &Path) -> Result<Self> {
        let mut text = String::new();
        sensemill_disk::input::for_each_line(path, |_, line| {
            text.extend([line, "\n"]);
            if text.len() > MAX_BYTES {
                return Err(Error::input(path, "a manifest may be at most 64 MiB"));
            }
            Ok(())
        })?;
        Ok(Self { path: path.into(), text })
    }

    /// Where it was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder that its paths are relative to.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// Its keys as a `T`. An error names the line.
    pub fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let line_of = |at| 1 + self.text.bytes().take(at).filter(|&byte| byte == b'\n').count() as u64;
            let line = error.span().map(|span| line_of(span.start));
            Error::Input { path: self.path.clone(), line, cause: error.message().into() }
        })
    }
}
