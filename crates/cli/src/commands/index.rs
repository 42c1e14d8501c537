//! `sensemill index`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use indicatif::HumanCount;
use sensemill_build::Budget;
use sensemill_disk::Workspace;
use sensemill_vocabulary::Filters;

use crate::{output, signals};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sensemill index 2026AB/META --out umls.smv
  sensemill index 2026AB/META --source MSH,NCI --out open.smv
  sensemill index concepts.csv --out concepts.smv")]
pub struct Index {
    /// A folder of UMLS RRF files, or a CSV or TSV table of concept, name, type and definition
    #[arg(value_name = "FOLDER")]
    input: PathBuf,
    /// The vocabulary to write
    #[arg(long, value_name = "V")]
    out: PathBuf,
    /// The languages to keep, as UMLS's codes, or `all`
    #[arg(long, alias = "languages", value_name = "LAT", value_delimiter = ',', default_value = "ENG")]
    language: Vec<String>,
    /// The sources to keep [default: all]
    #[arg(long, alias = "sources", value_name = "SAB", value_delimiter = ',')]
    source: Vec<String>,
    /// Sources to leave out
    #[arg(long, value_name = "SAB", value_delimiter = ',')]
    exclude_source: Vec<String>,
    /// Keep the rows that UMLS marks as obsolete or suppressible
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
        };
        let budget = Budget::new(self.memory, self.threads, 0)?;
        // The sort needs about as much room as the result, which /tmp may lack.
        let folder = self.out.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let space = Workspace::new(folder, budget.shared());
        let index = || sensemill_vocabulary::index(&self.input, &self.out, &filters, &space);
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
