//! `sensemill evaluate`.

mod methods;
mod reporting;
mod windows;

use std::io::Write;
use std::path::{Path, PathBuf};

use sensemill_core::{IoContext, Pmid, Result};
use sensemill_disk::{AtomicFile, check_output};
use sensemill_evaluate::{AnnotatedSet, Linking, Published};
use sensemill_report::Report;

pub use methods::Methods;
pub use reporting::Reporting;
use windows::Windows;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sensemill evaluate --gold MSHCorpus/ --model medline.smm --vocabulary umls.smv --method blend,types
  sensemill evaluate --gold MSHCorpus/ --vocabulary umls.smv --vectors pubmed.bin --wordnet dict/ --all-similarities
  sensemill evaluate --gold CDR.PubTator --from-text --annotation-types Disease --model medline.smm --vocabulary mesh.smv
  sensemill evaluate --gold nlm-wsd/ --vocabulary umls.smv --corpus baseline/ --report report/")]
pub struct Evaluate {
    /// Gold JSON Lines, PubTator, BioC, a labelled CSV, or the folder of MSH WSD, NLM WSD or the clinical trials
    #[arg(long, value_name = "PATH")]
    gold: PathBuf,
    #[command(flatten)]
    methods: Methods,
    /// Score the whole way from raw text to concepts, on PubTator or BioC: precision, recall and F1
    #[arg(long, conflicts_with_all = ["corpus", "metamap", "published", "all_similarities"])]
    from_text: bool,
    /// The types of annotation to score from text, with commas [default: all]
    #[arg(long, value_name = "TYPE", value_delimiter = ',', requires = "from_text")]
    annotation_types: Vec<String>,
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
    pub fn run(mut self) -> anyhow::Result<()> {
        crate::signals::stop_cleanly()?;
        self.methods.default_to_pulled_vocabulary()?;
        let mut inputs = self.methods.inputs();
        inputs.extend([&self.gold].into_iter().chain(&self.published));
        self.reporting.check(&inputs)?;
        if let Some(path) = &self.write_pmids {
            let is_list =
                |head: &[u8]| head.iter().all(|byte| byte.is_ascii_digit() || byte.is_ascii_whitespace());
            check_output(path, "a list of PMIDs", is_list, &inputs)?;
        }
        let report = self.methods.reading.pool()?.install(|| match self.from_text {
            true => self.evaluate_from_text(),
            false => self.evaluate(),
        })?;
        self.reporting.show(&report, &inputs)
    }

    fn evaluate_from_text(&self) -> Result<Report> {
        let set = AnnotatedSet::open(&self.gold, self.methods.half)?;
        set.rejects.messages(&self.gold).for_each(crate::output::message);
        if let Some(path) = &self.write_pmids {
            write_pmids(set.documents.iter().filter_map(|document| Pmid::parse(&document.text.id)), path)?;
        }
        let linking = Linking::run(&set, &self.methods.only_method()?, &self.annotation_types)?;
        Ok(Report { title: title(&self.gold), linking: Some(linking), ..Report::default() })
    }

    fn evaluate(&self) -> Result<Report> {
        let setup = self.methods.open(&self.gold)?;
        let terms: Vec<_> = setup.gold.by_term().into_keys().collect();
        let published = self.published.as_deref().map(|path| Published::read(path, &terms)).transpose()?;
        if let Some(path) = &self.write_pmids {
            write_pmids(setup.gold.pmids(), path)?;
        }
        let entrants = match self.windows.are_wanted() {
            true => self.windows.entrants(&self.methods, &setup.options)?,
            false => self.methods.entrants(&setup.options)?,
        };
        let mut tested = self.methods.test(setup, &entrants, self.reporting.is_written(), false)?;
        tested.window_study = self.windows.tables(&tested.evaluation, published.as_ref());
        tested.published = published;
        Ok(Report { title: title(&self.gold), tested: Some(tested), ..Report::default() })
    }
}

/// A report's heading names the file, and not the folders above it.
pub fn title(subject: &Path) -> String {
    format!("sensemill on {}", subject.file_name().unwrap_or(subject.as_os_str()).display())
}

fn write_pmids(pmids: impl IntoIterator<Item = Pmid>, path: &Path) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    let lines: String = pmids.into_iter().map(|pmid| format!("{pmid}\n")).collect();
    file.write_all(lines.as_bytes()).cannot("write", path)?;
    file.commit()
}
