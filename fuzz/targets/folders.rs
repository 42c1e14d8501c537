//! Test sets, vocabularies, WordNet, vectors and lists. An input is a folder, as `tail -n +1 FILE...` prints it.
#![no_main]

#[path = "../../crates/build/src/exclusions.rs"]
mod exclusions;
#[path = "../../crates/build/src/lexicon.rs"]
mod lexicon;

use std::fs;
use std::path::Path;

use sensemill_disambiguate::{Result, Vocabulary};
use sensemill_evaluate::{GoldOptions, GoldSet, Published};
use sensemill_fuzz::{MODEL, VOCABULARY, answer_note, unpack};
use sensemill_similarity::{InformationContent, Measure, Taxonomy, Vectors, WordNet};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    unpack(bytes, folder.path());
    for entry in fs::read_dir(folder.path()).unwrap() {
        let _ = open(&entry.unwrap().path());
    }
});

/// The name says which reader to try.
fn open(path: &Path) -> Result<()> {
    match path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default() {
        "gold" => GoldSet::open(
            path,
            GoldOptions { vocabulary: Some(&VOCABULARY), all_terms: true, keep_none: true, half: None },
        )
        .map(drop),
        "published" => Published::read(path, &["cold", "discharge"]).map(drop),
        "vocabulary" => answer_note(&MODEL, &Vocabulary::open(path)?),
        "vectors" => Vectors::open(path)?.get("cold").map(drop),
        "exclude" => exclusions::read(&[path.into()]).map(drop),
        "LRAGR" => lexicon::read(path).map(drop),
        "wordnet" => {
            let wordnet = WordNet::open(path)?;
            let content = InformationContent::open(&path.join("ic.dat"), &wordnet)?;
            let synsets = wordnet.synsets_of("colds");
            let taxonomy = Taxonomy::new(wordnet, content, Measure::Lin);
            synsets.array_windows().for_each(|&[one, other]| _ = taxonomy.unscaled(one, other));
            Ok(())
        }
        _ => Ok(()),
    }
}
