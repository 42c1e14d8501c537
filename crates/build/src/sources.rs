//! From the sources that a user names to the list of shards.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use sensemill_core::{Error, IoContext, Result};
use sensemill_parse::{natural_order, shards_in};
use serde::de::value::MapAccessDeserializer;
use serde::{Deserialize, Deserializer, Serialize};

use crate::checksum::Checksum;

/// A source as it was named: on the command line a path, and in a manifest a path or a glob.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SourceSpec {
    /// The manifest's folder. A glob's special characters mean nothing here.
    folder: Option<PathBuf>,
    path: PathBuf,
    checksum: Option<Checksum>,
}

/// One input file of a build.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shard {
    /// Absolute, or `-`.
    pub(crate) path: PathBuf,
    pub(crate) checksum: Option<Checksum>,
}

impl<P: Into<PathBuf>> From<P> for SourceSpec {
    fn from(path: P) -> Self {
        Self { folder: None, path: path.into(), checksum: None }
    }
}

impl SourceSpec {
    pub(crate) fn in_manifest(self, folder: &Path) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// The path or glob, made absolute.
    pub(crate) fn location(&self) -> Result<PathBuf> {
        if self.path == Path::new("-") {
            return Ok(self.path.clone());
        }
        let path = self.folder.as_deref().unwrap_or(Path::new("")).join(&self.path);
        if path.to_str().is_none() {
            return Err(Error::input(&path, "the path is not UTF-8"));
        }
        std::path::absolute(&path).cannot("find", &path)
    }

    fn paths(&self) -> Result<Vec<PathBuf>> {
        let (location, pattern) = (self.location()?, self.path.to_string_lossy());
        let folder = match &self.folder {
            Some(folder) if pattern.contains(['*', '?', '[']) && !location.exists() => folder,
            _ => return shards_in(&location),
        };
        let folder = std::path::absolute(folder.join(".")).cannot("find", folder)?;
        let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(&*pattern);
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let mut paths = Vec::new();
        // A shard of which only the checksum file is left is still one of the sources.
        for suffix in ["", ".md5"].into_iter().filter(|suffix| suffix.is_empty() || !pattern.ends_with("**"))
        {
            let matches = glob::glob_with(&format!("{}{suffix}", pattern.display()), options);
            for path in matches.map_err(|error| Error::input(&location, error))? {
                let path = path.map_err(|error| Error::input(&location, error))?;
                let path =
                    if path.extension() == Some("md5".as_ref()) { path.with_extension("") } else { path };
                paths.extend(shards_in(&std::path::absolute(&path).cannot("find", &path)?)?);
            }
        }
        if paths.is_empty() {
            return Err(Error::input(&location, "no file matches"));
        }
        paths.sort_by(|a, b| natural_order(a, b));
        Ok(paths)
    }
}

/// The shards of `sources` in order, less the build's `own` files. One that is named twice takes its last place.
pub(crate) fn list(sources: &[SourceSpec], own: &[PathBuf]) -> Result<Vec<Shard>> {
    let mut shards = Vec::new();
    for source in sources {
        let paths = source.paths()?;
        if source.checksum.is_some() && paths.len() > 1 {
            return Err(Error::input(
                &source.location()?,
                "a checksum is for one file, and this names several",
            ));
        }
        for path in paths.into_iter().filter(|path| !own.iter().any(|own| path.starts_with(own))) {
            let checksum =
                source.checksum.clone().map_or_else(|| Checksum::beside(&path), |given| Ok(Some(given)))?;
            shards.push(Shard { path, checksum });
        }
    }
    let mut seen = HashSet::new();
    shards.reverse();
    shards.retain(|shard| seen.insert(shard.path.clone()));
    shards.reverse();
    Ok(shards)
}

impl<'de> Deserialize<'de> for SourceSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Table {
            path: PathBuf,
            checksum: Option<Checksum>,
        }

        // An untagged enum would hide which key is misspelt.
        struct PathOrTable;

        impl<'de> serde::de::Visitor<'de> for PathOrTable {
            type Value = SourceSpec;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a path, a glob, or a table with `path` and `checksum`")
            }

            fn visit_str<E>(self, path: &str) -> Result<SourceSpec, E> {
                Ok(path.into())
            }

            fn visit_map<A: serde::de::MapAccess<'de>>(self, map: A) -> Result<SourceSpec, A::Error> {
                let Table { path, checksum } = Table::deserialize(MapAccessDeserializer::new(map))?;
                Ok(SourceSpec { folder: None, path, checksum })
            }
        }

        deserializer.deserialize_any(PathOrTable)
    }
}
