//! `sensemill index`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use indicatif::HumanCount;
use sensemill_build::Budget;
use sensemill_disk::{Workspace, input};
use sensemill_vocabulary::Filters;

use crate::{output, signals};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sensemill index desc2026.gz supp2026.gz --out mesh.smv
  sensemill index desc2026.gz hp.obo Homo_sapiens.gene_info.gz --never words.txt --out open.smv
  sensemill index 2026AB/META --nlp-view --out umls.smv
  sensemill index concepts.csv --out concepts.smv")]
pub struct Index {
    /// MeSH's XML, OBO, gene_info, a table from HGNC, CTD or MedCAT, scispaCy's JSON Lines, a folder of UMLS RRF
    /// files, your own table of concept and name, or a compiled vocabulary; plain, gzip or zstd
    #[arg(value_name = "SOURCE", required = true)]
    inputs: Vec<PathBuf>,
    /// The vocabulary to write
    #[arg(long, value_name = "V")]
    out: PathBuf,
    /// A file of names, one a line, that text must never match
    #[arg(long, value_name = "FILE")]
    never: Vec<PathBuf>,
    /// UMLS: the languages to keep, as its codes, or `all`
    #[arg(long, alias = "languages", value_name = "LAT", value_delimiter = ',', default_value = "ENG")]
    language: Vec<String>,
    /// UMLS: the sources to keep [default: all]
    #[arg(long, alias = "sources", value_name = "SAB", value_delimiter = ',')]
    source: Vec<String>,
    /// UMLS: sources to leave out
    #[arg(long, value_name = "SAB", value_delimiter = ',')]
    exclude_source: Vec<String>,
    /// UMLS: keep only the names in NLM's MetaMap NLP View
    #[arg(long)]
    nlp_view: bool,
    /// UMLS: keep the rows marked as obsolete or suppressible
    #[arg(long)]
    include_suppressed: bool,
    /// The most memory to use [default: 2GiB, or half of what the machine or container allows]
    #[arg(long, value_name = "SIZE")]
    memory: Option<ByteSize>,
    /// The most threads to use [default: every core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Print the vocabulary's hash, totals and sources
    #[arg(long)]
    json: bool,
}

impl Index {
    pub fn run(self) -> anyhow::Result<()> {
        signals::stop_cleanly()?;
        let is_every_language = self.language.iter().any(|language| language.eq_ignore_ascii_case("all"));
        let filters = Filters {
            languages: if is_every_language { Vec::new() } else { self.language },
            sources: self.source,
            excluded_sources: self.exclude_source,
            suppressed: self.include_suppressed,
            nlp_view: self.nlp_view,
            never: read_names(&self.never)?,
        };
        let budget = Budget::new(self.memory, self.threads, 0)?;
        // The sort needs about as much room as the result, which /tmp may lack.
        let folder = self.out.parent().filter(|folder| !folder.is_empty()).unwrap_or(Path::new("."));
        let space = Workspace::new(folder, budget.shared());
        let index = || sensemill_vocabulary::index(&self.inputs, &self.out, &filters, &space);
        let summary = budget.pool()?.install(index)?;
        let [concepts, names, definitions, relations] =
            [summary.concepts, summary.names, summary.definitions, summary.relations].map(HumanCount);
        output::message(format_args!(
            "wrote {}: {concepts} concepts, {names} names, {definitions} definitions, {relations} relations",
            self.out.display()
        ));
        if self.json { output::json(&summary) } else { Ok(()) }
    }
}

/// The lines of the files, but for blank ones and comments.
fn read_names(files: &[PathBuf]) -> anyhow::Result<Vec<String>> {
    let mut names = Vec::new();
    for file in files {
        input::for_each_line(file, |_, line| {
            let name = line.trim();
            if !name.is_empty() && !name.starts_with('#') {
                names.push(name.into());
            }
            Ok(())
        })?;
    }
    Ok(names)
}
