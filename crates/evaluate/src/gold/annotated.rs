//! A corpus in which every mention of some kinds is annotated: PubTator or BioC.

use std::path::{Path, PathBuf};

use sensemill_core::{Document, Error, Result, SemanticType};
use sensemill_mapper::{Candidate, Mention};
use sensemill_parse::{Batch, Chunk, Format, ReadOptions, Rejects, Source};

use super::half::Half;
use super::instance::Text;

/// A document with its annotations.
#[derive(Clone, Debug)]
pub struct Annotated {
    /// The document.
    pub text: Text,
    /// One for each annotated span that names a concept. Its candidates are the right concepts, and their types
    /// those of the annotation.
    pub annotations: Vec<Mention>,
}

/// The documents of a PubTator or BioC file.
#[derive(Debug)]
pub struct AnnotatedSet {
    /// Where it was read from.
    pub path: PathBuf,
    /// In the file's order.
    pub documents: Vec<Annotated>,
    /// The damaged records, which were left out.
    pub rejects: Rejects,
}

impl AnnotatedSet {
    /// Reads the whole file, or one half of its documents.
    pub fn open(path: &Path, half: Option<Half>) -> Result<Self> {
        Self::read(path, Source::open(path, &ReadOptions::default()), half)
    }

    pub(super) fn read(path: &Path, source: Result<Source<'_>>, half: Option<Half>) -> Result<Self> {
        let expected = "expected PubTator or BioC with annotations, in which every mention is marked";
        let mut source = match source {
            Ok(source) if matches!(source.format(), Format::PubTator { .. } | Format::Bioc { .. }) => source,
            Err(error @ Error::Io { .. }) => return Err(error),
            _ => return Err(Error::input(path, expected)),
        };
        let mut set = Self { path: path.into(), documents: Vec::new(), rejects: Rejects::default() };
        let mut chunk = Chunk::default();
        let mut batch = Batch::default();
        while source.next_chunk(&mut chunk)? {
            chunk.parse(&mut batch)?;
            set.rejects.add(batch.records().rejects);
            let is_wanted = |document: &&Document| half.is_none_or(|half| half == Half::of(&document.id));
            set.documents.extend(batch.documents().iter().filter(is_wanted).map(Annotated::new));
        }
        if set.documents.iter().all(|document| document.annotations.is_empty()) {
            return Err(Error::input(path, expected));
        }
        Ok(set)
    }

    /// The types that its annotations have, in alphabetical order.
    pub fn types(&self) -> Vec<SemanticType> {
        let annotations = self.documents.iter().flat_map(|document| &document.annotations);
        let mut types: Vec<_> = annotations.flat_map(types_of).collect();
        types.sort_unstable_by_key(|one| one.name());
        types.dedup();
        types
    }
}

/// The types of an annotation.
pub(crate) fn types_of(annotation: &Mention) -> impl Iterator<Item = SemanticType> {
    annotation.candidates.iter().flat_map(|concept| concept.types.iter().copied())
}

impl Annotated {
    fn new(document: &Document) -> Self {
        let mut annotations = Vec::<Mention>::new();
        for span in document.spans() {
            let place = document.place(span);
            let concepts = document
                .senses(span)
                .map(|sense| Candidate { types: sense.types.to_vec(), ..Candidate::new(sense.cui) });
            match annotations.last_mut() {
                Some(last) if last.place == place => last.candidates.extend(concepts),
                _ => annotations.push(Mention { place, candidates: concepts.collect() }),
            }
        }
        let breaks = document.passages.clone();
        Self { text: Text { id: document.id.clone(), text: document.text().into(), breaks }, annotations }
    }
}
