//! What the fuzz targets share. Any error is a fine outcome; a panic, a hang or a huge allocation is not.

use std::fs;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use sensemill_disambiguate::{Disambiguator, Document, Method, Model, Options, Result, Vocabulary};
use sensemill_parse::{Batch, Chunk, ReadOptions, Source};

pub const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples");
/// Where `run` builds a model and a work folder from the examples.
pub const BUILT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/built");

pub static VOCABULARY: LazyLock<Vocabulary> =
    LazyLock::new(|| Vocabulary::open(&Path::new(EXAMPLES).join("concepts.csv")).unwrap());
pub static MODEL: LazyLock<Arc<Model>> =
    LazyLock::new(|| Model::open(&Path::new(BUILT).join("model.smm")).unwrap().into());
pub static METHODS: LazyLock<[Disambiguator; 2]> = LazyLock::new(|| methods(&MODEL, &VOCABULARY).unwrap());

pub fn methods(model: &Arc<Model>, vocabulary: &Vocabulary) -> Result<[Disambiguator; 2]> {
    let model = Some(model.clone());
    let vocabulary = Some(vocabulary.clone());
    let options = Options { model, vocabulary, explain: true, ..Options::default() };
    let with = |method| Disambiguator::new(Options { method: Some(method), ..options.clone() });
    Ok([with(Method::Types)?, with(Method::Blend)?])
}

pub fn answer(methods: &[Disambiguator], document: &Document) -> Result<()> {
    methods.iter().try_for_each(|method| method.session().answer(document).map(drop))
}

/// Calls `each` with every chunk of an input in any format, and its records.
pub fn read(
    bytes: &[u8],
    options: &ReadOptions,
    mut each: impl FnMut(&Chunk, &Batch) -> Result<()>,
) -> Result<()> {
    let mut source = Source::new("input.txt".as_ref(), bytes, options)?;
    let mut chunk = Chunk::default();
    let mut batch = Batch::default();
    batch.mappings.get_or_insert_default();
    while source.next_chunk(&mut chunk)? {
        chunk.parse(&mut batch)?;
        each(&chunk, &batch)?;
    }
    Ok(())
}

/// Maps and answers the example note.
pub fn answer_note(model: &Arc<Model>, vocabulary: &Vocabulary) -> Result<()> {
    let methods = methods(model, vocabulary)?;
    let options = ReadOptions::within(Some(vocabulary.clone()), 1 << 16);
    read(include_bytes!("../../examples/note.txt"), &options, |_, batch| {
        batch.documents().iter().try_for_each(|document| answer(&methods, document))
    })
}

/// Writes the files of a folder that is given as `tail -n +1 FILE...` prints it.
pub fn unpack(bytes: &[u8], folder: &Path) {
    let mut files = Vec::new();
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        match str::from_utf8(line).ok().and_then(|line| line.strip_circumfix("==> ", " <==\n")) {
            Some(name) => files.push((name, Vec::new())),
            None => files.last_mut().into_iter().for_each(|(_, content)| content.extend(line)),
        }
    }
    let is_inside = |name: &str| name.starts_with(char::is_alphanumeric) && !name.contains("..");
    for (name, content) in files.into_iter().filter(|(name, _)| is_inside(name)) {
        let path = folder.join(name);
        let _ = fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, content));
    }
}
