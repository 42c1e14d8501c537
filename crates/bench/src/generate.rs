//! A seeded corpus of any size. Shard `n` is the same however many shards are asked for at once.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sensemill_core::{Totals, stable_hash};

use crate::template::{self, PMID_DIGITS, Template};

/// New words follow Zipf's law over two to this power ranks.
pub const RANK_BITS: f64 = 26.0;
/// Made-up concepts for each list of types. Their CUIs stay below the stand-in's own.
const CONCEPTS_A_CLASS: u64 = 12_000;
const CLASSES: u64 = 500;
pub const FIRST_PMID: u64 = 10_000_000;

#[derive(clap::Args)]
pub struct Generate {
    /// MMO whose citations serve as templates
    #[arg(required = true)]
    templates: Vec<PathBuf>,
    /// The folder to write to; without it, only count the concepts
    #[arg(long)]
    out: Option<PathBuf>,
    #[arg(long, default_value_t = 0)]
    first_shard: u64,
    #[arg(long)]
    shards: u64,
    /// Citations in each shard
    #[arg(long)]
    citations: u64,
    /// Words to replace in each citation
    #[arg(long, default_value_t = 8)]
    novel: usize,
    /// Give each shard every Nth PMID from the start, so that it revises earlier shards
    #[arg(long, value_name = "N")]
    revise_every: Option<u64>,
    /// Write zstd instead of gzip
    #[arg(long)]
    zstd: bool,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(serde::Serialize)]
struct Written {
    path: PathBuf,
    checksum: String,
}

impl Generate {
    /// Prints the shards with their checksums, and the totals that they must give.
    pub fn run(self) -> anyhow::Result<()> {
        let templates = template::load(&self.templates, self.novel)?;
        let shards = self.first_shard..self.first_shard + self.shards;
        let Some(folder) = &self.out else {
            let mut concepts = HashSet::new();
            for (template, ranks) in shards.flat_map(|shard| self.draws(shard, &templates)) {
                concepts.extend(template.words.iter().zip(ranks).flat_map(|(word, rank)| cuis(word, rank)));
            }
            println!("{}", serde_json::json!({ "made_up_concepts": concepts.len() }));
            return Ok(());
        };
        std::fs::create_dir_all(folder)?;
        let write = |shard| self.write(shard, &templates, folder);
        let (written, parts): (Vec<_>, Vec<_>) =
            shards.into_par_iter().map(write).collect::<anyhow::Result<_>>()?;
        let mut totals = Totals::default();
        parts.iter().for_each(|part| totals.add(part));
        println!("{}", serde_json::json!({ "shards": written, "totals": totals }));
        Ok(())
    }

    /// For each citation of a shard, its template and the rank of each new word.
    fn draws<'a>(
        &self,
        shard: u64,
        templates: &'a [Template],
    ) -> impl Iterator<Item = (&'a Template, Vec<u64>)> + use<'a> {
        let mut random =
            fastrand::Rng::with_seed(stable_hash([self.seed, shard].map(u64::to_le_bytes).as_flattened()));
        (0..self.citations).map(move |_| {
            let template = &templates[random.usize(..templates.len())];
            (template, template.words.iter().map(|_| (RANK_BITS * random.f64()).exp2() as u64).collect())
        })
    }

    fn write(&self, shard: u64, templates: &[Template], folder: &Path) -> anyhow::Result<(Written, Totals)> {
        let mut packed = Vec::new();
        let mut citation = Vec::new();
        let mut totals = Totals::default();
        let mut out: Box<dyn Write> = match self.zstd {
            true => Box::new(zstd::Encoder::new(&mut packed, 1)?.auto_finish()),
            false => Box::new(flate2::write::GzEncoder::new(&mut packed, flate2::Compression::new(4))),
        };
        for (number, (template, ranks)) in (0..).zip(self.draws(shard, templates)) {
            let pmid =
                FIRST_PMID + self.revise_every.map_or(shard * self.citations + number, |step| step * number);
            fill(template, pmid, &ranks, &mut citation);
            out.write_all(&citation)?;
            totals.add(&template.totals);
        }
        drop(out);
        let path = folder.join(format!("text.out_{shard:02}.{}", if self.zstd { "zst" } else { "gz" }));
        std::fs::write(&path, &packed)?;
        Ok((Written { path, checksum: format!("blake3:{}", blake3::hash(&packed)) }, totals))
    }
}

fn fill(template: &Template, pmid: u64, ranks: &[u64], citation: &mut Vec<u8>) {
    template.bytes.clone_into(citation);
    template.pmids.iter().for_each(|&at| put_digits(&mut citation[at..at + PMID_DIGITS], pmid));
    for (word, &rank) in template.words.iter().zip(ranks) {
        for &at in &word.places {
            respell(&mut citation[at..at + word.length], rank);
        }
        for (sense, cui) in word.senses.iter().zip(cuis(word, rank)) {
            sense.places.iter().for_each(|&at| put_digits(&mut citation[at..at + 7], cui));
        }
    }
}

/// Turns a word into the new one of this rank. Each letter keeps its case, since that decides whether an atom
/// needs its quotes.
pub fn respell(word: &mut [u8], rank: u64) {
    let mut letters = fastrand::Rng::with_seed(rank);
    word.iter_mut().for_each(|byte| *byte = (*byte & 0x60) + letters.u8(1..=26));
}

/// The number of each sense of a new word. Rivals stay distinct.
fn cuis(word: &template::Word, rank: u64) -> impl Iterator<Item = u64> {
    let senses = (0..).zip(&word.senses);
    senses.map(move |(rival, sense)| {
        1_000_000 + sense.class % CLASSES * CONCEPTS_A_CLASS + (rank + 7919 * rival) % CONCEPTS_A_CLASS
    })
}

fn put_digits(digits: &mut [u8], mut number: u64) {
    for digit in digits.iter_mut().rev() {
        (*digit, number) = (b'0' + (number % 10) as u8, number / 10);
    }
}
