//! `sensemill publish`.

use std::path::PathBuf;

use sensemill_publish::{PublishOptions, Published};
use sensemill_vocabulary::Vocabulary;

use crate::reading::Reading;
use crate::{output, signals};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sensemill publish medline.smm --to /srv/models/medline --keep 7
  sensemill publish medline.smm --to s3://models/medline --gold MSHCorpus/ --vocabulary umls.smv

S3 takes AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and AWS_ENDPOINT_URL from the environment.")]
pub struct Publish {
    /// The model, with its card beside it
    model: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: PublishOptions,
    #[command(flatten)]
    reading: Reading,
}

impl Publish {
    pub fn run(self) -> anyhow::Result<()> {
        signals::stop_cleanly()?;
        let published = self.reading.pool()?.install(|| {
            let vocabulary = self.reading.vocabulary.as_deref().map(Vocabulary::open).transpose()?;
            self.options.publish(&self.model, vocabulary.as_ref().zip(self.reading.vocabulary.as_deref()))
        })?;
        announce(&published);
        if self.json { output::json(&published) } else { Ok(()) }
    }
}

pub(super) fn announce(Published { changed, version, latest, held, removed, warnings }: &Published) {
    warnings.iter().for_each(|warning| output::message(format_args!("warning: {warning}")));
    let number = version.number;
    let done = match (changed, removed.len()) {
        (true, 0) => format!("published version {number} ({:.12})", version.sha256),
        (true, removed) => {
            format!("published version {number} ({:.12}), and removed {removed} older", version.sha256)
        }
        (false, _) => format!("already published as version {number}"),
    };
    output::message(match (number == *latest, changed) {
        (true, true) => done,
        (true, false) => format!("{done}; nothing changed"),
        _ if *held => format!(
            "{done}; it is not the latest, as a rollback holds version {latest} until `sensemill rollback --lift`"
        ),
        _ => format!("{done}; the latest is still {latest}, and `sensemill rollback` moves it"),
    });
}
