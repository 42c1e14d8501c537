//! What a build reads besides MetaMap's output: manifests, `.md5` files, indexing, and folders of documents in the
//! formats that go by a file's name or need a second file. An input is a folder, as `tail -n +1 FILE...` prints it.
#![no_main]

#[allow(dead_code, reason = "only its readers are called")]
#[path = "../../crates/build/src/checksum.rs"]
mod checksum;
#[allow(dead_code, reason = "the checksums need its type")]
#[path = "../../crates/build/src/digest.rs"]
mod digest;

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use checksum::Checksum;
use sensemill_build::{Manifest, Options};
use sensemill_disambiguate::Result;
use sensemill_fuzz::{METHODS, VOCABULARY, answer, unpack};
use sensemill_parse::{Batch, Chunk, Listing, ReadOptions, Source};

static OPTIONS: LazyLock<ReadOptions> = LazyLock::new(|| ReadOptions::new(Some(VOCABULARY.clone())));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    unpack(bytes, folder.path());
    // The paths in a manifest could lead anywhere, so none is followed.
    let _ =
        Manifest::read(&folder.path().join("manifest.toml")).and_then(|manifest| manifest.parse::<Options>());
    for path in Listing::of_with(folder.path(), Checksum::is_of_one_file).unwrap_or_default().files {
        let _ = Checksum::beside(&path);
        let _ = read(&path);
    }
});

fn read(path: &Path) -> Result<()> {
    let mut options = OPTIONS.clone();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    options.is_indexing = name.starts_with("indexing");
    options.decoding.encoding = name.split('.').next().and_then(|label| label.parse().ok());
    let mut source = Source::open(path, &options)?;
    // Inputs this small are one chunk, so nothing else would look for a place to cut them.
    let bytes = fs::read(path).unwrap();
    assert!(source.format().reader(&options, path)?.cut(&bytes).is_none_or(|cut| cut <= bytes.len()));
    let mut chunk = Chunk::default();
    let mut batch = Batch::default();
    while source.next_chunk(&mut chunk)? {
        chunk.parse(&mut batch)?;
        batch.documents().iter().for_each(|document| answer(&*METHODS, document).unwrap());
    }
    Ok(())
}
