//! Count and merge alone, on documents that are already parsed and in memory.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::time::Instant;

use rayon::prelude::*;
use sensemill_core::{Document, Normaliser, Result};
use sensemill_corpus::CitationsWriter;
use sensemill_count::{Counting, CountsWriter};
use sensemill_disk::Workspace;
use sensemill_extract::{Extraction, Terms};
use sensemill_merge::ShardFiles;
use sensemill_model::{Method, ModelWriter, Settings};
use sensemill_parse::{ReadOptions, Source};

#[derive(clap::Args)]
pub struct Count {
    #[arg(required = true)]
    shards: Vec<PathBuf>,
    /// An empty folder; `pairs.tsv` is left in it
    #[arg(long)]
    work: PathBuf,
    /// For the tables of all threads
    #[arg(long)]
    memory_mib: usize,
}

type Shard = (ShardFiles, Vec<(Document, Terms)>);

impl Count {
    pub fn run(self) -> anyhow::Result<()> {
        let normaliser = Normaliser::default();
        let extraction = Extraction::default();
        let shards = self.load(&normaliser)?;
        self.write_pairs(&shards, extraction)?;

        let started = Instant::now();
        let space = Workspace::new(&self.work, self.memory_mib << 20);
        shards.par_iter().try_for_each(|(files, documents)| {
            let mut counts = CountsWriter::create(&files.counts, extraction, space.memory_a_thread())?;
            documents.iter().try_for_each(|(document, terms)| counts.add(document, terms))?;
            let (draft, spilt) = counts.finish()?;
            space.note_spill(spilt);
            draft.commit_unsynced()
        })?;
        let settings = Settings { method: Method::Types, extraction, min_count: 1, min_documents: 1 };
        let files: Vec<_> = shards.iter().map(|(files, _)| files.clone()).collect();
        let merged =
            sensemill_merge::merge(files.into_iter(), &Default::default(), settings, &normaliser, &space)?;
        let (_, summary) =
            ModelWriter::create(&self.work.join("model"), merged.type_model, settings, &normaliser, None)?
                .finish()?;
        let seconds = started.elapsed().as_secs_f64();
        println!(
            "{}",
            serde_json::json!({ "seconds": seconds, "pairs": summary.pairs, "bytes_spilt": space.spilt() })
        );
        Ok(())
    }

    fn load(&self, normaliser: &Normaliser) -> Result<Vec<Shard>> {
        let shards = sensemill_parse::run(&Counting(normaliser), self.shards.len(), |number, lane| {
            let [citations, counts] =
                ["smc", "smn"].map(|ending| self.work.join(format!("{number}.{ending}")));
            let mut stored = CitationsWriter::create(&citations, 32 << 20)?;
            let mut documents = Vec::new();
            lane.drain(&mut Source::open(&self.shards[number], &ReadOptions::default())?, |product| {
                documents
                    .extend(product.documents().map(|(document, terms)| (document.clone(), terms.clone())));
                stored.add(product.batch.records())
            })?;
            stored.finish()?.0.commit_unsynced()?;
            Ok((ShardFiles { citations, counts }, documents))
        });
        shards.into_iter().collect()
    }

    fn write_pairs(&self, shards: &[Shard], extraction: Extraction) -> std::io::Result<()> {
        let mut out = BufWriter::new(File::create(self.work.join("pairs.tsv"))?);
        let mut features = Vec::new();
        for (document, terms) in shards.iter().flat_map(|(_, documents)| documents) {
            for (index, span) in document.spans().iter().enumerate() {
                terms.features(index, extraction, |feature| features.push(feature));
                for feature in features.drain(..) {
                    let mut types = document.certain_types(span).iter();
                    types.try_for_each(|of| writeln!(out, "{}\t{}", terms.name(feature), of.index()))?;
                }
            }
        }
        out.flush()
    }
}
