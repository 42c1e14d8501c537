//! `sensemill status`.

use sensemill_build::{Options, ShardStatus, State};

use crate::output;

#[derive(clap::Args)]
#[command(
    after_help = "Give the same options as to `build`. Example:\n  sensemill status --manifest nightly.toml --json"
)]
pub struct Status {
    #[command(flatten)]
    options: Options,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Status {
    pub fn run(self) -> anyhow::Result<()> {
        let shards = super::build::open(self.options)?.0.status()?;
        let [done, pending, stale, failed] = [State::Done, State::Pending, State::Stale, State::Failed]
            .map(|state| shards.iter().filter(|shard| shard.state == state).count());
        if self.json {
            let counts = serde_json::json!({"done": done, "pending": pending, "stale": stale, "failed": failed, "shards": shards});
            return output::json(&counts);
        }
        shards.iter().try_for_each(print)?;
        Ok(output::line(format_args!("{done} done, {pending} pending, {stale} stale, {failed} failed"))?)
    }
}

pub fn print(ShardStatus { path, state, reason }: &ShardStatus) -> sensemill_core::Result<()> {
    let reason = reason.as_ref().map(|reason| format!("  ({reason})")).unwrap_or_default();
    output::line(format_args!("{:8}{}{reason}", format!("{state:?}").to_lowercase(), path.display()))
}
