//! `sensemill status`.

use std::time::Duration;

use indicatif::HumanDuration;
use sensemill_build::{Options, ShardStatus, State};

use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Give the same options as to `build`. Examples:
  sensemill status --manifest nightly.toml --json
  sensemill status --check --max-age 36h          # for monitoring")]
pub struct Status {
    #[command(flatten)]
    options: Options,
    /// Exit with 1 if a shard has failed
    #[arg(long)]
    check: bool,
    /// Like --check, and also if the model is absent or older than this, such as 36h or 7d
    #[arg(long, value_name = "AGE", value_parser = humantime::parse_duration)]
    max_age: Option<Duration>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Counted<'a> {
    done: usize,
    pending: usize,
    stale: usize,
    failed: usize,
    #[serde(flatten)]
    status: &'a sensemill_build::Status,
}

impl Status {
    pub fn run(self) -> anyhow::Result<()> {
        let status = &super::build::open(self.options)?.0.status()?;
        let [done, pending, stale, failed] =
            [State::Done, State::Pending, State::Stale, State::Failed].map(|state| status.count(state));
        let counted = Counted { done, pending, stale, failed, status };
        let printed = if self.json { output::json(&counted) } else { print_all(&counted) };
        // The verdict stands even if nobody reads the list.
        if self.check || self.max_age.is_some() {
            status.check(self.max_age)?;
        }
        printed
    }
}

fn print_all(Counted { done, pending, stale, failed, status }: &Counted<'_>) -> anyhow::Result<()> {
    status.shards.iter().try_for_each(print)?;
    for file in &status.skipped {
        output::line(format_args!("skipped {}  ({})", file.path.display(), file.reason))?;
    }
    let ended = status.last_success.as_ref().map_or("none", |success| &success.ended);
    output::line(format_args!("last success: {ended}"))?;
    if let Some(error) = &status.last_error {
        output::line(format_args!("the last run failed: {error}"))?;
    }
    if let Some(age) = status.model_age_seconds.map(Duration::from_secs) {
        output::line(format_args!("{} was written {} ago", status.model.display(), HumanDuration(age)))?;
    }
    Ok(output::line(format_args!("{done} done, {pending} pending, {stale} stale, {failed} failed"))?)
}

pub fn print(ShardStatus { path, state, reason }: &ShardStatus) -> sensemill_core::Result<()> {
    let reason = reason.as_ref().map(|reason| format!("  ({reason})")).unwrap_or_default();
    output::line(format_args!("{:8}{}{reason}", format!("{state:?}").to_lowercase(), path.display()))
}
