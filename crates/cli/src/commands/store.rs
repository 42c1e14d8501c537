//! `sensemill pull`, `versions`, `rollback` and `prune`, which work on what has been published.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use indicatif::HumanBytes;
use sensemill_publish::{Store, Version};

use crate::{output, signals};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sensemill pull s3://models/medline --out medline.smm
  sensemill pull /srv/models/medline --version 41 --out before.smm")]
pub struct Pull {
    #[command(flatten)]
    common: Common,
    /// The model to write; its card and any vocabulary go beside it
    #[arg(long, value_name = "MODEL", default_value = "model.smm")]
    out: PathBuf,
    /// The version's number [default: the latest]
    #[arg(long, value_name = "N")]
    version: Option<u64>,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sensemill versions s3://models/medline")]
pub struct Versions {
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sensemill rollback s3://models/medline
  sensemill rollback s3://models/medline --version 41
  sensemill rollback s3://models/medline --lift")]
pub struct Rollback {
    #[command(flatten)]
    common: Common,
    /// Any listed version, a later one too [default: the one before the latest]
    #[arg(long, visible_alias = "to", value_name = "N")]
    version: Option<u64>,
    /// End the rollback: the newest version published meanwhile, or else the next, becomes the latest
    #[arg(long, conflicts_with = "version")]
    lift: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sensemill prune s3://models/medline --keep 7")]
pub struct Prune {
    #[command(flatten)]
    common: Common,
    /// How many to keep; the latest stays even if it is older
    #[arg(long, value_name = "N")]
    keep: NonZeroUsize,
}

#[derive(clap::Args)]
struct Common {
    /// A folder, or s3://BUCKET/PREFIX
    store: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Common {
    fn open(&self) -> anyhow::Result<Store> {
        signals::stop_cleanly()?;
        Ok(Store::open(&self.store)?)
    }

    fn report(&self, message: String, result: &impl serde::Serialize) -> anyhow::Result<()> {
        output::message(message);
        if self.json { output::json(result) } else { Ok(()) }
    }
}

impl Pull {
    pub fn run(self) -> anyhow::Result<()> {
        let pulled = self.common.open()?.pull(self.version, &self.out)?;
        let when = if pulled.changed { "now" } else { "already" };
        let mut message = format!("{} is {when} version {}", self.out.display(), pulled.version.number);
        if let Some(file) = &pulled.vocabulary_file {
            message += &format!(", with its vocabulary in {}", file.display());
        } else if let Some(used) = &pulled.needs_vocabulary {
            let sources = if used.sources.is_empty() {
                String::new()
            } else {
                format!(" (from {})", used.sources.join(", "))
            };
            message += &format!(
                "; to read text it needs the vocabulary with the hash {}{sources}, which the store does not hold",
                used.hash
            );
        }
        self.common.report(message, &pulled)
    }
}

impl Versions {
    pub fn run(self) -> anyhow::Result<()> {
        let index = self.common.open()?.index()?;
        if self.common.json {
            return output::json(&index);
        }
        output::line("version  published             sha256         citations        size")?;
        for Version { number, published, sha256, citations, bytes, scores, .. } in &index.versions {
            let size = HumanBytes(*bytes).to_string();
            let mark = match (*number == index.latest, index.held) {
                (true, Some(_)) => "  latest, held by a rollback",
                (true, None) => "  latest",
                (false, _) => "",
            };
            let scores: String =
                scores.iter().map(|(gold, accuracy)| format!("  {gold} {accuracy:.4}")).collect();
            output::line(format_args!(
                "{number:7}  {published}  {sha256:.12}  {citations:10}  {size:>10}{scores}{mark}"
            ))?;
        }
        Ok(())
    }
}

impl Rollback {
    pub fn run(self) -> anyhow::Result<()> {
        let store = self.common.open()?;
        let version = if self.lift { store.lift()? } else { store.roll_back(self.version)? };
        let hold = match store.index()?.held {
            Some(_) => "until `sensemill rollback --lift`",
            None => "until the next is published",
        };
        self.common.report(format!("the latest is now version {}, {hold}", version.number), &version)
    }
}

impl Prune {
    pub fn run(self) -> anyhow::Result<()> {
        let removed: Vec<_> =
            self.common.open()?.prune(self.keep)?.iter().map(|version| version.number).collect();
        self.common.report(
            format!("removed {} of the versions", removed.len()),
            &serde_json::json!({ "removed": removed }),
        )
    }
}
