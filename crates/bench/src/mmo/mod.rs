//! A stand-in for MetaMap: sensemill's own mapping of real text, written as machine output.
//!
//! It has the layout, and about the size and repetition, of the real thing. It is for speed, never for accuracy.

mod phrases;
mod terms;

use std::io::Write;
use std::path::PathBuf;

use rayon::prelude::*;
use sensemill_core::Document;
use sensemill_parse::{Batch, Chunk, ReadOptions, Source};
use sensemill_vocabulary::Vocabulary;

use terms::Era;

#[derive(clap::Args)]
pub struct Mmo {
    /// PubMed XML, or any other text that sensemill reads
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    #[arg(long)]
    vocabulary: PathBuf,
    /// The folder to write gzipped shards to
    #[arg(long)]
    out: PathBuf,
    /// The year whose MetaMap to imitate
    #[arg(long, value_enum, default_value = "2012")]
    era: Era,
    /// Citations in each shard
    #[arg(long, default_value = "1000")]
    citations: std::num::NonZeroUsize,
    /// Stop after this many citations
    #[arg(long, default_value_t = usize::MAX, hide_default_value = true)]
    limit: usize,
}

impl Mmo {
    /// Takes the citations that have an abstract, and numbers them from 1 in place of their PMIDs.
    pub fn run(self) -> anyhow::Result<()> {
        let options = ReadOptions::new(Some(Vocabulary::open(&self.vocabulary)?));
        let mut documents = Vec::new();
        let mut chunk = Chunk::default();
        let mut batch = Batch::default();
        for path in &self.inputs {
            let mut source = Source::open(path, &options)?;
            while documents.len() < self.limit && source.next_chunk(&mut chunk)? {
                chunk.parse(&mut batch)?;
                let with_abstract =
                    batch.documents().iter().filter(|document| document.sentences().len() > 1);
                documents.extend(with_abstract.take(self.limit - documents.len()).cloned());
            }
        }
        std::fs::create_dir_all(&self.out)?;
        let shards = documents.par_chunks(self.citations.get()).enumerate();
        shards.try_for_each(|(shard, documents)| self.write(shard, documents))
    }

    fn write(&self, shard: usize, documents: &[Document]) -> anyhow::Result<()> {
        let file = std::fs::File::create(self.out.join(format!("text.out_{:02}.gz", shard + 1)))?;
        let mut out = flate2::write::GzEncoder::new(file, flate2::Compression::default());
        for (pmid, document) in (1 + shard * self.citations.get()..).zip(documents) {
            out.write_all(terms::citation(document, pmid, self.era)?.as_bytes())?;
        }
        Ok(out.try_finish()?)
    }
}
