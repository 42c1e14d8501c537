//! Models, compiled vocabularies and work files. Checksums are off under fuzzing, so damage reaches the readers.
#![no_main]

use std::fs;
use std::path::{Path, PathBuf};

use sensemill_core::Pmid;
use sensemill_disambiguate::{Model, Result, Vocabulary};
use sensemill_disk::Workspace;
use sensemill_fuzz::{BUILT, MODEL, VOCABULARY, answer_note};
use sensemill_merge::ShardFiles;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    fs::write(&path, bytes).unwrap();
    let _ = match bytes.first_chunk() {
        Some(b"SMILLMDL") => use_model(&path),
        Some(b"SMILLVOC") => use_vocabulary(&path),
        Some(b"SMILLCIT") => merge(ShardFiles { citations: path, counts: sound("counts") }, folder.path()),
        Some(b"SMILLCNT") => merge(ShardFiles { citations: sound("citations"), counts: path }, folder.path()),
        _ => Ok(()),
    };
});

fn use_model(path: &Path) -> Result<()> {
    let model = Model::open(path)?;
    model.was_trained_on(Pmid::new(1).unwrap())?;
    model.for_each_feature(|_, counts| {
        counts.iter().for_each(drop);
        Ok(())
    })?;
    answer_note(&model.into(), &VOCABULARY)
}

fn use_vocabulary(path: &Path) -> Result<()> {
    let vocabulary = Vocabulary::open(path)?;
    vocabulary.for_each_concept(|_| Ok(()))?;
    answer_note(&MODEL, &vocabulary)
}

fn sound(shelf: &str) -> PathBuf {
    fs::read_dir(Path::new(BUILT).join("work").join(shelf)).unwrap().next().unwrap().unwrap().path()
}

/// The second copy revises every citation of the first, so that they are read back and subtracted.
fn merge(shard: ShardFiles, folder: &Path) -> Result<()> {
    let shards = [shard.clone(), shard];
    let space = Workspace::new(folder, 64 << 20);
    let settings = MODEL.summary().settings;
    sensemill_merge::merge(shards.into_iter(), &Default::default(), settings, MODEL.normaliser(), &space)
        .map(drop)
}
