//! `sensemill evaluate`.

mod bench;
mod windows;

use std::io::Write;
use std::path::{Path, PathBuf};

use sensemill_core::{IoContext, Result};
use sensemill_disk::AtomicFile;
use sensemill_evaluate::{GoldSet, Published};
use sensemill_report::Report;

pub use bench::{Bench, Reporting};
use windows::Windows;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sensemill evaluate --gold MSHCorpus/ --model medline.smm --vocabulary umls.smv --method blend,types
  sensemill evaluate --gold MSHCorpus/ --vocabulary umls.smv --vectors pubmed.bin --wordnet dict/ --all-similarities
  sensemill evaluate --gold nlm-wsd/ --vocabulary umls.smv --corpus baseline/ --report report/")]
pub struct Evaluate {
    /// Gold JSON Lines, PubTator, or the folder of MSH WSD, NLM WSD or the clinical trials
    #[arg(long, value_name = "PATH")]
    gold: PathBuf,
    #[command(flatten)]
    bench: Bench,
    /// A table of per-term figures to show beside ours
    #[arg(long, value_name = "FILE")]
    published: Option<PathBuf>,
    /// Write the test set's PMIDs, for `build --exclude`
    #[arg(long, value_name = "FILE")]
    write_pmids: Option<PathBuf>,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    windows: Windows,
}

impl Evaluate {
    pub fn run(self) -> anyhow::Result<()> {
        crate::signals::stop_cleanly()?;
        let report = self.bench.reading.pool()?.install(|| self.evaluate())?;
        self.reporting.show(&report)
    }

    fn evaluate(&self) -> Result<Report> {
        let setup = self.bench.open(&self.gold)?;
        let terms: Vec<_> = setup.gold.by_term().into_keys().collect();
        let published = self.published.as_deref().map(|path| Published::read(path, &terms)).transpose()?;
        if let Some(path) = &self.write_pmids {
            write_pmids(&setup.gold, path)?;
        }
        let entrants = match self.windows.are_wanted() {
            true => self.windows.entrants(&self.bench, &setup.options)?,
            false => self.bench.entrants(&setup.options)?,
        };
        let mut tested = self.bench.test(setup, &entrants, self.reporting.is_written(), false)?;
        tested.first_paper = self.windows.tables(&tested.evaluation, published.as_ref());
        tested.published = published;
        Ok(Report { title: title(&self.gold), tested: Some(tested), vagueness: None })
    }
}

/// A report's heading names the file, and not the folders above it.
pub fn title(subject: &Path) -> String {
    format!("sensemill on {}", subject.file_name().unwrap_or(subject.as_os_str()).display())
}

fn write_pmids(gold: &GoldSet, path: &Path) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    let lines: String = gold.pmids().iter().map(|pmid| format!("{pmid}\n")).collect();
    file.write_all(lines.as_bytes()).cannot("write", path)?;
    file.commit()
}
