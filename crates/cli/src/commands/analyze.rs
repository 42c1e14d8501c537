//! `sensemill analyze`.

use std::path::{Path, PathBuf};

use sensemill_analyze::Vagueness;
use sensemill_core::Result;
use sensemill_report::Report;
use sensemill_vocabulary::Vocabulary;

use super::evaluate::{Methods, Reporting, title};
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sensemill analyze --gold MSHCorpus/ --vocabulary umls.smv --vectors pubmed.bin --wordnet dict/ --report report/
  sensemill analyze --vocabulary umls.smv --report vague/")]
pub struct Analyze {
    /// A test set, as for `evaluate`. Without one, list the vague terms of --vocabulary
    #[arg(long, value_name = "PATH", required_unless_present = "vocabulary")]
    gold: Option<PathBuf>,
    #[command(flatten)]
    methods: Methods,
    #[command(flatten)]
    reporting: Reporting,
}

impl Analyze {
    pub fn run(mut self) -> anyhow::Result<()> {
        crate::signals::stop_cleanly()?;
        self.methods.default_to_pulled_vocabulary()?;
        let mut inputs = self.methods.inputs();
        inputs.extend(&self.gold);
        self.reporting.check(&inputs)?;
        let report = self.methods.reading.pool()?.install(|| {
            match (&self.gold, &self.methods.reading.vocabulary) {
                (Some(gold), _) => self.of_test_set(gold),
                (None, vocabulary) => {
                    of_vocabulary(vocabulary.as_deref().expect("clap requires one of the two"))
                }
            }
        })?;
        self.reporting.show(&report, &inputs)
    }

    fn of_test_set(&self, gold: &Path) -> Result<Report> {
        let setup = self.methods.open(gold)?;
        let vagueness = Vagueness::of_test_set(&setup.gold, setup.vocabulary.as_ref())?;
        let entrants = self.methods.entrants(&setup.options)?;
        if entrants.is_empty() {
            output::message("note: give --vectors, --wordnet or --model to study a method's accuracy too");
        }
        let tested = self.methods.test(setup, &entrants, true, true)?;
        Ok(Report { title: title(gold), tested: Some(tested), vagueness: Some(vagueness), linking: None })
    }
}

fn of_vocabulary(path: &Path) -> Result<Report> {
    let vagueness = Vagueness::of_vocabulary(&Vocabulary::open(path)?)?;
    Ok(Report { title: title(path), vagueness: Some(vagueness), ..Report::default() })
}
