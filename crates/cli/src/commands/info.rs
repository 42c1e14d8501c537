//! `sensemill info`.

use std::path::PathBuf;

use sensemill_model::{Card, Model, Summary};

use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sensemill info medline.smm --verify")]
pub struct Info {
    /// The model
    #[arg(value_name = "MODEL", required_unless_present = "model")]
    path: Option<PathBuf>,
    /// The model, named as for other commands
    #[arg(long, conflicts_with = "path")]
    model: Option<PathBuf>,
    /// Check every byte of the model, and that the card beside it is its own
    #[arg(long)]
    verify: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Description<'a> {
    format_version: u32,
    bytes: usize,
    /// Given once every byte has been checked.
    sha256: Option<String>,
    #[serde(flatten)]
    summary: &'a Summary,
}

impl Info {
    pub fn run(self) -> anyhow::Result<()> {
        let path = self.path.or(self.model).unwrap_or_default();
        let model = Model::open(&path)?;
        let sha256 = self
            .verify
            .then(|| model.verify().and_then(|()| sensemill_disk::sha256_of(&path)))
            .transpose()?;
        if let Some(sha256) = sha256.as_ref().filter(|_| Card::path_for(&path).exists())
            && Card::beside(&path)?.sha256 != *sha256
        {
            anyhow::bail!(
                "{} is sound, but {} describes another model",
                path.display(),
                Card::path_for(&path).display()
            );
        }
        let format_version = Model::FORMAT_VERSION;
        let bytes = model.file().bytes().len();
        output::object(&Description { format_version, bytes, sha256, summary: model.summary() }, self.json)
    }
}
