//! `sensemill adapt`.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sensemill_blend::Adapted;
use sensemill_core::{Error, Result};
use sensemill_disambiguate::Options;
use sensemill_disk::sha256_of;
use sensemill_evaluate::{Half, LeftOut};
use sensemill_model::{Card, LabelsUsed, Method, Model, ModelWriter};
use sensemill_vocabulary::Vocabulary;

use crate::reading::Reading;
use crate::{labels, output, signals};

#[derive(clap::Args)]
#[command(after_help = "Example:
  sensemill disambiguate --model medline.smm --vocabulary umls.smv notes/ --to-label 200 > labels.csv
  # fill in the column `sense`, and then:
  sensemill adapt medline.smm --labels labels.csv --vocabulary umls.smv --out ours.smm")]
pub struct Adapt {
    /// The model to start from, which stays as it is
    model: PathBuf,
    /// The CSV of `disambiguate` with senses filled in, or any test set that `evaluate --gold` reads
    #[arg(long, value_name = "PATH", num_args = 1.., required = true)]
    labels: Vec<PathBuf>,
    /// The model to write
    #[arg(long, value_name = "NEW")]
    out: PathBuf,
    #[command(flatten)]
    reading: Reading,
    /// Use only half of the documents, by a hash of their ids: dev or test
    #[arg(long)]
    half: Option<Half>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Report<'a> {
    out: &'a Path,
    base_model: String,
    #[serde(flatten)]
    adapted: Adapted,
    left_out: Vec<LeftOut>,
}

impl Adapt {
    pub fn run(mut self) -> anyhow::Result<()> {
        signals::stop_cleanly()?;
        self.reading.default_to_pulled(Some(&self.model))?;
        Model::check_output(
            &self.out,
            self.labels.iter().chain([&self.model]).chain(&self.reading.vocabulary),
        )?;
        let report = self.reading.pool()?.install(|| self.adapt())?;
        if self.json {
            return output::json(&report);
        }
        Ok(output::line(format_args!("{} {}", self.out.display(), labels::summary(&report.adapted)))?)
    }

    fn adapt(&self) -> Result<Report<'_>> {
        let base = Model::open(&self.model)?;
        if base.summary().settings.method != Method::Blend {
            return Err(Error::input(
                &self.model,
                "only blend learns from labels, and this was built with --method types",
            ));
        }
        let vocabulary = self.reading.vocabulary.as_deref().map(Vocabulary::open).transpose()?;
        if base.summary().vocabulary.is_some() && vocabulary.is_none() {
            output::message(
                "warning: the model was built with a vocabulary, so give --vocabulary here as you will when you use it",
            );
        }
        let options =
            Options { model: Some(base.into()), vocabulary: vocabulary.clone(), ..Options::default() };
        if let Some(warning) = options.vocabulary_mismatch() {
            output::message(format_args!("warning: {warning}"));
        }
        let (documents, left_out) = labels::read(&self.labels, vocabulary.as_ref(), self.half)?;

        let base_model = sha256_of(&self.model)?;
        let mut writer = ModelWriter::extend(&self.model, &self.out)?;
        let adapted = sensemill_blend::adapt(&mut writer, vocabulary.as_ref(), &documents)?;

        let used =
            LabelsUsed { base_model: Some(base_model.clone()), labels: adapted.labels, terms: adapted.terms };
        let base_card = Card::beside(&self.model).ok().filter(|card| card.sha256 == base_model);
        let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        writer.commit(now, |bare| {
            let mut card = match base_card {
                Some(Card { inputs, excluded_pmids, indexing, labels, .. }) => {
                    Card { inputs, excluded_pmids, indexing, labels, ..bare }
                }
                None => bare,
            };
            card.labels.push(used);
            card
        })?;
        Ok(Report { out: &self.out, base_model, adapted, left_out })
    }
}
