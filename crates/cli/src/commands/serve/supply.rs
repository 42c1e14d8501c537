//! Where a server's models come from.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use sensemill_core::{Error, IoContext, Result, hex};
use sensemill_model::Model;
use sensemill_publish::Store;
use sensemill_serve::ModelName;
use sensemill_vocabulary::Vocabulary;
use sha2::{Digest, Sha256};

/// A model that failed to load is tried again after this long, in case the disk or the network was at fault.
const RETRY_AFTER: Duration = Duration::from_secs(30);

pub struct Supply {
    origin: Origin,
    /// What the origin held when it was last loaded from, and when that was if it failed.
    tried: Option<(String, Option<Instant>)>,
}

pub struct Supplied {
    /// What the log calls it.
    pub description: String,
    pub name: ModelName,
    pub model: Model,
    /// The vocabulary that the store keeps with it.
    pub vocabulary: Option<Vocabulary>,
}

enum Origin {
    Nothing,
    File(PathBuf),
    Store(Store),
}

impl Supply {
    pub fn new(model: Option<PathBuf>, store: Option<&Path>) -> Result<Self> {
        let store = store.map(Store::open).transpose()?.map(Origin::Store);
        Ok(Self { origin: store.or(model.map(Origin::File)).unwrap_or(Origin::Nothing), tried: None })
    }

    /// A model that it has not given yet, checked in full.
    pub fn next(&mut self) -> Result<Option<Supplied>> {
        let Self { origin, tried } = self;
        let mut load = |state: String, open: &dyn Fn() -> Result<Supplied>| {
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
                let file = path.metadata().cannot("read", path)?;
                let state = format!("{} {} {}.{}", file.ino(), file.len(), file.ctime(), file.ctime_nsec());
                load(state, &|| {
                    let model = private_copy(path)?;
                    let name =
                        ModelName { version: None, sha256: Some(hex(&Sha256::digest(model.file().bytes()))) };
                    Ok(Supplied { description: path.display().to_string(), name, model, vocabulary: None })
                })
            }
            Origin::Store(store) => {
                let latest = store.version(None)?;
                load(format!("{} {}", latest.number, latest.sha256), &|| {
                    Ok(Supplied {
                        description: format!("version {}", latest.number),
                        name: ModelName { version: Some(latest.number), sha256: Some(latest.sha256.clone()) },
                        model: store.open_model(&latest)?,
                        vocabulary: None,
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
