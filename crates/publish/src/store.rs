//! Opening a store, and changing its list of versions.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sensemill_core::{Error, Result};

use crate::backend::{Backend, Seen};
use crate::folder::Folder;
use crate::index::{CARD, INDEX, MODEL, SUMS, VERSIONS, VOCABULARIES, VOCABULARY, stamp, upload_stamp};
use crate::s3::S3;
use crate::{Index, Version};

/// Each failed attempt means that another publisher got through, so this many never happen in real use.
const MAX_ATTEMPTS: u64 = 200;
/// An unfinished upload of this age is taken to have been killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// A place that models are published to.
pub struct Store {
    pub(crate) backend: Box<dyn Backend>,
    /// What messages call it.
    pub(crate) name: PathBuf,
}

/// The scheme and the rest, if this is a URL and not a path.
pub(crate) fn as_url(location: &Path) -> Option<(String, &str)> {
    let (scheme, rest) = location.to_str()?.split_once("://")?;
    (!scheme.contains('/')).then(|| (scheme.to_lowercase(), rest))
}

impl Store {
    /// A folder or `s3://BUCKET/PREFIX`. Nothing is read or made yet.
    pub fn open(location: &Path) -> Result<Self> {
        let backend: Box<dyn Backend> = match as_url(location) {
            None if location.is_empty() => {
                return Err(Error::refused("the store's name is empty"));
            }
            None if location.is_file() => {
                return Err(Error::input(location, "a store is a folder, not a file"));
            }
            None => Box::new(Folder(location.into())),
            Some((scheme, rest)) if scheme == "file" && rest.starts_with('/') => {
                Box::new(Folder(rest.into()))
            }
            Some((scheme, rest)) if scheme == "s3" => Box::new(S3::open(rest)?),
            Some((scheme, _)) => {
                return Err(Error::refused(format_args!(
                    "a store is a folder or s3://BUCKET/PREFIX, not {scheme}://"
                )));
            }
        };
        Ok(Self { backend, name: location.into() })
    }

    /// Its versions. There is at least one, or this fails.
    pub fn index(&self) -> Result<Index> {
        let (index, seen) = self.read_index()?;
        seen.map(|_| index).ok_or_else(|| Error::input(&self.name, "no model has been published here"))
    }

    /// The version with this number, or else the latest.
    pub fn version(&self, number: Option<u64>) -> Result<Version> {
        let index = self.index()?;
        self.listed(&index, number.unwrap_or(index.latest)).cloned()
    }

    /// Makes a version the latest, once its files have been checked, and holds it there until the
    /// rollback is [lifted](Self::lift). The default is the one before the latest.
    pub fn roll_back(&self, number: Option<u64>) -> Result<Version> {
        let index = self.index()?;
        let before =
            index.versions.iter().map(|version| version.number).rfind(|&number| number < index.latest);
        let none_before =
            || Error::input(&self.name, format_args!("it has no version before {}", index.latest));
        let version = self.listed(&index, number.or(before).ok_or_else(none_before)?)?;
        self.download(version, &mut |_| Ok(()))?;
        if let Some(vocabulary) = &version.vocabulary {
            self.download_vocabulary(vocabulary, &mut |_| Ok(()))?;
        }
        self.update(|index| {
            index.roll_back(self.listed(index, version.number)?.number);
            Ok(version.clone())
        })
    }

    /// Ends a rollback, and gives the latest version: the newest, if any was stored meanwhile.
    pub fn lift(&self) -> Result<Version> {
        self.index()?;
        self.update(|index| {
            index.lift();
            self.listed(index, index.latest).cloned()
        })
    }

    /// Removes all but the newest versions and the latest, and gives those that it removed.
    pub fn prune(&self, keep: NonZeroUsize) -> Result<Vec<Version>> {
        self.index()?;
        let removed = self.update(|index| Ok(index.keep_last(keep)))?;
        self.tidy(&removed).map(|()| removed)
    }

    /// Whether writing `path` would change the store.
    pub(crate) fn holds(&self, path: &Path) -> bool {
        let root = self.backend.root().and_then(|root| root.canonicalize().ok());
        let folder = sensemill_disk::folder_of(path).canonicalize().ok();
        root.zip(folder).is_some_and(|(root, folder)| {
            [VERSIONS, VOCABULARIES].iter().any(|part| folder.starts_with(root.join(part)))
        })
    }

    pub(crate) fn read_index(&self) -> Result<(Index, Option<Seen>)> {
        let seen = self.backend.read(INDEX)?;
        let index =
            seen.as_ref().map(|seen| Index::parse(&seen.bytes, &self.name.join(INDEX))).transpose()?;
        Ok((index.unwrap_or_default(), seen))
    }

    /// Applies `change` to the index as it stands, again and again until nobody else has changed it meanwhile.
    pub(crate) fn update<T>(&self, mut change: impl FnMut(&mut Index) -> Result<T>) -> Result<T> {
        for attempt in 1..=MAX_ATTEMPTS {
            let (before, seen) = self.read_index()?;
            let mut index = before.clone();
            let result = change(&mut index)?;
            let json = serde_json::to_string_pretty(&index).map_err(Error::refused)? + "\n";
            if index == before || self.backend.replace(INDEX, seen.as_ref(), json.as_bytes())? {
                return Ok(result);
            }
            std::thread::sleep(Duration::from_millis(fastrand::u64(..10 * attempt.min(20))));
        }
        Err(Error::input(
            &self.name,
            format_args!("{MAX_ATTEMPTS} attempts to replace {INDEX} were turned down"),
        ))
    }

    /// Removes the files of versions that are no longer listed, and what killed publishers left.
    ///
    /// A finished folder is never swept up, so that losing the index loses no model.
    pub(crate) fn tidy(&self, unlisted: &[Version]) -> Result<()> {
        unlisted.iter().try_for_each(|version| self.remove(&version.path))?;
        let index = self.index()?;
        let vocabularies = unlisted.iter().filter_map(|version| version.vocabulary.as_ref());
        vocabularies
            .filter(|stored| !index.names(&stored.path))
            .try_for_each(|stored| self.remove(&stored.path))?;
        let long_ago = stamp(SystemTime::now() - ABANDONED_AFTER);
        for folder in [VERSIONS, VOCABULARIES] {
            for path in self.backend.folders(folder)?.iter().map(|name| format!("{folder}/{name}")) {
                if upload_stamp(folder, &path).is_some_and(|began| *began < *long_ago)
                    && !index.names(&path)
                    && self.backend.read(&format!("{path}/{SUMS}"))?.is_none()
                {
                    self.remove(&path)?;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn remove(&self, path: &str) -> Result<()> {
        self.backend.remove(
            path,
            if path.starts_with(VOCABULARIES) { &[SUMS, VOCABULARY] } else { &[SUMS, MODEL, CARD] },
        )
    }

    fn listed<'i>(&self, index: &'i Index, number: u64) -> Result<&'i Version> {
        index.numbered(number).ok_or_else(|| {
            Error::input(
                &self.name,
                format_args!("it has no version {number}; `sensemill versions` lists them"),
            )
        })
    }
}
