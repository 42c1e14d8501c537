//! From the sources that a user names to the list of shards.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use sensemill_core::{Error, IoContext, Result};
use sensemill_disk::input::Encoding;
use sensemill_parse::{Listing, Skipped, refuse_url};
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
    reading: Reading,
}

/// What the user says of how to read a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reading {
    pub(crate) encoding: Option<Encoding>,
    pub(crate) has_pmids: bool,
    /// Whether it gives only indexing, for the text of other sources.
    pub(crate) is_indexing: bool,
}

/// One input file of a build.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shard {
    /// Absolute, or `-`.
    pub(crate) path: PathBuf,
    pub(crate) checksum: Option<Checksum>,
    #[serde(default)]
    pub(crate) reading: Reading,
}

impl<P: Into<PathBuf>> From<P> for SourceSpec {
    fn from(path: P) -> Self {
        Self { folder: None, path: path.into(), checksum: None, reading: Reading::default() }
    }
}

impl SourceSpec {
    pub(crate) fn in_manifest(self, folder: &Path) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// The path or glob, made absolute.
    pub(crate) fn location(&self) -> Result<PathBuf> {
        refuse_url(&self.path)?;
        if self.path == Path::new("-") {
            return Ok(self.path.clone());
        }
        let path = self.folder.as_deref().unwrap_or(Path::new("")).join(&self.path);
        if path.to_str().is_none() {
            return Err(Error::input(&path, "the path is not UTF-8"));
        }
        std::path::absolute(&path).cannot("find", &path)
    }

    /// Whether a file at `path` would be among its files.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        let is_match = |pattern: glob::Pattern| path.ancestors().any(|above| pattern.matches_path(above));
        self.location().is_ok_and(|location| {
            path.starts_with(&location) || glob::Pattern::new(&location.to_string_lossy()).is_ok_and(is_match)
        })
    }

    /// Its files. A shard of which only the `.md5` file is left is still one of them.
    fn listing(&self) -> Result<Listing> {
        let location = self.location()?;
        let pattern = self.path.to_string_lossy();
        let folder = match &self.folder {
            Some(folder) if pattern.contains(['*', '?', '[']) && !location.exists() => folder,
            _ => return Listing::of_with(&location, Checksum::is_of_one_file),
        };
        let folder = std::path::absolute(folder.join(".")).cannot("find", folder)?;
        let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(&*pattern);
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let mut files = Vec::new();
        let mut skipped = Vec::new();
        for suffix in ["", ".md5"].into_iter().filter(|suffix| suffix.is_empty() || !pattern.ends_with("**"))
        {
            let matches = glob::glob_with(&format!("{}{suffix}", pattern.display()), options);
            for path in matches.map_err(|error| Error::input(&location, error))? {
                let path = path.map_err(|error| Error::input(&location, error))?;
                let path = std::path::absolute(&path).cannot("find", &path)?;
                if path.is_dir() {
                    let below = Listing::of_with(&path, Checksum::is_of_one_file)?;
                    files.extend(below.files);
                    skipped.extend(below.skipped);
                } else if path.extension() != Some("md5".as_ref()) {
                    files.push(path);
                } else if Checksum::is_of_one_file(&path) {
                    files.push(path.with_extension(""));
                }
            }
        }
        if files.is_empty() {
            return Err(Error::input(&location, "no file matches"));
        }
        let mut listing = Listing::of_matches(files);
        listing.skipped.extend(skipped);
        Ok(listing)
    }
}

/// The shards of `sources` in order, less the build's `own` files. One that is named twice takes its last place.
///
/// `reading` holds for every source that does not say otherwise.
pub(crate) fn list(
    sources: &[SourceSpec],
    reading: Reading,
    own: &[PathBuf],
    skipped: &mut Vec<Skipped>,
) -> Result<Vec<Shard>> {
    let is_own = |path: &Path| own.iter().any(|own| path.starts_with(own));
    let mut shards = Vec::new();
    for source in sources {
        let listing = source.listing()?;
        if source.checksum.is_some() && listing.files.len() > 1 {
            return Err(Error::input(
                &source.location()?,
                "a checksum is for one file, and this names several",
            ));
        }
        let reading = Reading {
            encoding: source.reading.encoding.or(reading.encoding),
            has_pmids: source.reading.has_pmids || reading.has_pmids,
            ..reading
        };
        skipped.extend(listing.skipped.into_iter().filter(|file| !is_own(&file.path)));
        shards.reserve(listing.files.len());
        for mut path in listing.files.into_iter().filter(|path| !is_own(path)) {
            let checksum = match &source.checksum {
                Some(given) => Some(given.clone()),
                None => Checksum::beside(&path)?,
            };
            path.shrink_to_fit();
            shards.push(Shard { path, checksum, reading });
        }
    }
    // A shell's `pubmed/*` names each file on its own.
    if !reading.is_indexing {
        let sides = Skipped::side_files(shards.iter().map(|shard| shard.path.as_path()));
        let paths: HashSet<_> = sides.iter().map(|side| &side.path).collect();
        shards.retain(|shard| !paths.contains(&shard.path));
        skipped.extend(sides);
    }
    let mut seen = HashSet::new();
    let mut is_last: Vec<_> = shards.iter().rev().map(|shard| seen.insert(&shard.path)).collect();
    shards.retain(|_| is_last.pop() == Some(true));
    Ok(shards)
}

impl<'de> Deserialize<'de> for SourceSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Table {
            path: PathBuf,
            checksum: Option<Checksum>,
            encoding: Option<Encoding>,
            #[serde(default)]
            pmids: bool,
        }

        // An untagged enum would hide which key is misspelt.
        struct PathOrTable;

        impl<'de> serde::de::Visitor<'de> for PathOrTable {
            type Value = SourceSpec;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a path, a glob, or a table with a `path`")
            }

            fn visit_str<E>(self, path: &str) -> Result<SourceSpec, E> {
                Ok(path.into())
            }

            fn visit_map<A: serde::de::MapAccess<'de>>(self, map: A) -> Result<SourceSpec, A::Error> {
                let Table { path, checksum, encoding, pmids } =
                    Table::deserialize(MapAccessDeserializer::new(map))?;
                let reading = Reading { encoding, has_pmids: pmids, is_indexing: false };
                Ok(SourceSpec { folder: None, path, checksum, reading })
            }
        }

        deserializer.deserialize_any(PathOrTable)
    }
}
