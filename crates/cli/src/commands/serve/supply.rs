//! Where a server's models come from.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use sensemill_core::{Error, IoContext, Result, hex};
use sensemill_disambiguate::pulled_vocabulary;
use sensemill_disk::Stamp;
use sensemill_model::Model;
use sensemill_publish::Store;
use sensemill_serve::ModelName;
use sensemill_vocabulary::Vocabulary;
use sha2::{Digest, Sha256};

/// A model that failed to load is tried again after this long, in case the disk or the network was at fault.
const RETRY_AFTER: Duration = Duration::from_secs(30);

pub struct Supply {
    origin: Origin,
    needs_vocabulary: bool,
    /// The last that a store gave, by its checksum. Most versions share it, and it may be gigabytes.
    vocabulary: Option<(String, Vocabulary)>,
    /// What the origin held when it was last loaded from, and when that was if it failed.
    tried: Option<(String, Option<Instant>)>,
}

pub struct Supplied {
    /// What the log calls it.
    pub description: String,
    pub name: ModelName,
    pub model: Model,
    /// The vocabulary that came with it, if that is needed.
    pub vocabulary: Option<Vocabulary>,
}

enum Origin {
    Nothing,
    File(PathBuf),
    Store(Store),
}

impl Supply {
    pub fn new(model: Option<PathBuf>, store: Option<&Path>, needs_vocabulary: bool) -> Result<Self> {
        let store = store.map(Store::open).transpose()?.map(Origin::Store);
        Ok(Self {
            origin: store.or(model.map(Origin::File)).unwrap_or(Origin::Nothing),
            needs_vocabulary,
            vocabulary: None,
            tried: None,
        })
    }

    /// A model that it has not given yet, checked in full.
    pub fn next(&mut self) -> Result<Option<Supplied>> {
        let Self { origin, needs_vocabulary, vocabulary: known, tried } = self;
        let mut load = |state: String, open: &mut dyn FnMut() -> Result<Supplied>| {
            let is_due =
                |failed: &Option<Instant>| failed.is_some_and(|failed| failed.elapsed() > RETRY_AFTER);
            if tried.as_ref().is_some_and(|(last, failed)| *last == state && !is_due(failed)) {
                return Ok(None);
            }
            let model = open();
            *tried = Some((state, model.is_err().then(Instant::now)));
            model.map(Some)
        };
        match origin {
            Origin::Nothing => Ok(None),
            Origin::File(path) => {
                let state = format!("{:?}", Stamp::of(path).cannot("read", path)?);
                load(state, &mut || {
                    let model = private_copy(path)?;
                    let name =
                        ModelName { version: None, sha256: Some(hex(&Sha256::digest(model.file().bytes()))) };
                    let pulled = if *needs_vocabulary { pulled_vocabulary(path)? } else { None };
                    let vocabulary = pulled.as_deref().map(Vocabulary::open).transpose()?;
                    Ok(Supplied { description: path.display().to_string(), name, model, vocabulary })
                })
            }
            Origin::Store(store) => {
                let latest = store.version(None)?;
                let carried =
                    latest.vocabulary.as_ref().filter(|_| *needs_vocabulary).map(|stored| &stored.sha256);
                load(format!("{} {} {carried:?}", latest.number, latest.sha256), &mut || {
                    let model = store.open_model(&latest)?;
                    if let Some(sum) =
                        carried.filter(|&sum| known.as_ref().is_none_or(|(last, _)| last != sum))
                    {
                        *known = store.open_vocabulary(&latest)?.map(|vocabulary| (sum.clone(), vocabulary));
                    }
                    // A version that carries none goes on with the last, so that text is still answered.
                    Ok(Supplied {
                        description: format!("version {}", latest.number),
                        name: ModelName { version: Some(latest.number), sha256: Some(latest.sha256.clone()) },
                        model,
                        vocabulary: known.as_ref().map(|(_, vocabulary)| vocabulary.clone()),
                    })
                })
            }
        }
    }
}

/// `cp` writes over a file in place, which would pull a mapped model from under the requests that use it.
fn private_copy(path: &Path) -> Result<Model> {
    if !path.is_file() {
        return Err(Error::input(path, "a model is a file; a store goes after --from"));
    }
    let mut original = File::open(path).cannot("read", path)?;
    let folder = std::env::temp_dir();
    let mut copy = tempfile::tempfile().cannot("write in", &folder)?;
    std::io::copy(&mut original, &mut copy).cannot("copy the model into", &folder)?;
    let model = Model::from_file(copy, path)?;
    model.verify().map(|()| model)
}
