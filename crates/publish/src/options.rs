//! What a user can ask of `publish`. Each option is both a flag and a key of the manifest's `[publish]` table.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, de};

use crate::store::as_url;

/// Where to publish, and on what terms.
#[derive(Clone, Debug, clap::Args, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct PublishOptions {
    /// A folder, or s3://BUCKET/PREFIX
    #[arg(long, value_name = "STORE")]
    pub to: PathBuf,
    /// Then remove all but the newest N versions [default: keep all]
    #[arg(long, value_name = "N")]
    pub keep: Option<NonZeroUsize>,
    /// Declare that the training text is public, though some of it has no PMID
    #[arg(long)]
    #[serde(default)]
    pub public: bool,
    /// Store the vocabulary too, for `pull` and `serve --from`. Check first that its licence allows it
    #[arg(long)]
    #[serde(default)]
    pub with_vocabulary: bool,
    /// What the model must measure up to
    #[command(flatten)]
    #[serde(default)]
    pub gate: GateOptions,
}

/// How far a model may fall below the store's latest.
#[derive(Clone, Debug, Default, clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct GateOptions {
    /// A test set to score the model on, and the store's latest beside it; may be repeated
    #[arg(long, value_name = "PATH", help_heading = "Gate")]
    #[serde(deserialize_with = "one_or_more")]
    pub gold: Vec<PathBuf>,
    /// Refuse if accuracy on a test set falls by more; 0.01 is one point [default: 0.01]
    #[arg(long, value_name = "DROP", requires = "gold", value_parser = parse_share, help_heading = "Gate")]
    #[serde(deserialize_with = "share")]
    pub max_accuracy_drop: Option<f64>,
    /// Refuse if the count of citations falls by more than this share [default: 0.1]
    #[arg(long, value_name = "SHARE", value_parser = parse_share, help_heading = "Gate")]
    #[serde(deserialize_with = "share")]
    pub max_citation_drop: Option<f64>,
}

impl PublishOptions {
    /// Takes the paths as relative to a manifest's folder.
    pub fn in_manifest(mut self, folder: &Path) -> Self {
        if as_url(&self.to).is_none() && !self.to.is_empty() {
            self.to = folder.join(self.to);
        }
        self.gate.gold.iter_mut().for_each(|gold| *gold = folder.join(&*gold));
        self
    }
}

/// 1 is refused too: whoever writes it means one per cent, and would get no gate at all.
fn parse_share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..1.0).contains(share));
    share.ok_or("expected a share from 0 to below 1, such as 0.01 for one per cent")
}

fn share<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    parse_share(&f64::deserialize(deserializer)?.to_string()).map(Some).map_err(de::Error::custom)
}

fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<PathBuf>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a path, or a list of paths")]
    enum Paths {
        One(PathBuf),
        More(Vec<PathBuf>),
    }
    Ok(match Paths::deserialize(deserializer)? {
        Paths::One(path) => vec![path],
        Paths::More(paths) => paths,
    })
}
