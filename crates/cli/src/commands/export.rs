//! `sensemill export`.

use std::path::PathBuf;

use sensemill_export::Format;
use sensemill_model::Model;

use crate::reading::Reading;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sensemill export medline.smm --out tables/
  duckdb -c \"FROM 'tables/counts.parquet' WHERE feature = 'heparin' ORDER BY count DESC\"
  sensemill export medline.smm --out tables/ --format tsv")]
pub struct Export {
    /// The model
    model: PathBuf,
    /// The folder to write the tables counts, features, priors, terms and profiles in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The vocabulary, for the names of concepts
    #[arg(long, value_name = "V")]
    vocabulary: Option<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

impl Export {
    pub fn run(self) -> anyhow::Result<()> {
        crate::signals::stop_cleanly()?;
        let model = Model::open(&self.model)?;
        let vocabulary = Reading::vocabulary_for(&self.model, self.vocabulary)?;
        sensemill_export::export(&model, vocabulary.as_ref(), &self.out, self.format)?;
        crate::output::message(format_args!(
            "wrote {} counts to {}",
            model.summary().pairs,
            self.out.display()
        ));
        Ok(())
    }
}
