//! `sensemill build`, and `count` and `merge`, which are its two halves.

use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use indicatif::{HumanBytes, HumanCount, HumanDuration};
use sensemill_build::{Estimate, Observer, Options, Outcome, Publish, Report, ShardOutcomes, State, Task};
use sensemill_core::{Error, Result};
use sensemill_publish::PublishOptions;
use sensemill_vocabulary::Vocabulary;

use crate::{labels, output, progress, signals};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sensemill build                                # as data-manifest.toml says
  sensemill build baseline/ --out medline.smm --memory 4GiB
  sensemill build pubmed/ --vocabulary umls.smv --exclude test-pmids.txt")]
pub struct Build {
    #[command(flatten)]
    common: Common,
    /// Say what would be done, and estimate time and disk
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sensemill count --task $SLURM_ARRAY_TASK_ID --of 16 --run 2027-01-02")]
pub struct Count {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    task: Task,
    #[command(flatten)]
    run: Run,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sensemill merge --run 2027-01-02")]
pub struct Merge {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    run: Run,
}

#[derive(clap::Args)]
struct Common {
    #[command(flatten)]
    options: Options,
    /// Print the run's report
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
struct Run {
    /// Tasks and a merge that give the same name share one frozen list of shards
    #[arg(long = "run", value_name = "NAME", default_value = "default")]
    name: String,
}

impl Build {
    pub fn run(self) -> anyhow::Result<()> {
        if !self.dry_run {
            return self.common.run(true, sensemill_build::Build::run_and_publish);
        }
        let (mut build, _) = open(self.common.options)?;
        read_labels(&mut build)?;
        let estimate = build.estimate()?;
        if self.common.json { output::json(&estimate) } else { print_estimate(&estimate) }
    }
}

impl Count {
    pub fn run(self) -> anyhow::Result<()> {
        self.common.run(false, |build, observer, _| build.count(&self.task, &self.run.name, observer))
    }
}

impl Merge {
    pub fn run(self) -> anyhow::Result<()> {
        self.common.run(true, |build, observer, publish| build.merge(&self.run.name, observer, publish))
    }
}

impl Common {
    fn run(
        self,
        writes_model: bool,
        work: impl FnOnce(&sensemill_build::Build, &dyn Observer, Option<&Publish<'_>>) -> Result<Report>,
    ) -> anyhow::Result<()> {
        signals::stop_cleanly()?;
        let (mut build, publishing) = open(self.options)?;
        if writes_model {
            read_labels(&mut build)?;
        }
        let published = &OnceLock::new();
        let source = build.options().vocabulary.as_deref();
        let publish = publishing.map(|options| {
            move |model: &Path, vocabulary: Option<&Vocabulary>| {
                let outcome = options.publish(model, vocabulary.zip(source))?;
                serde_json::to_value(published.get_or_init(|| outcome)).map_err(Error::refused)
            }
        });
        let publish = publish.as_ref().map(|publish| publish as &Publish<'_>);
        let report = work(&build, &progress::Display::new(), publish)?;
        output::message(summary(&report));
        report.labels.iter().map(labels::summary).for_each(output::message);
        published.get().into_iter().for_each(super::publish::announce);
        let Options { publish: table, no_publish, .. } = build.options();
        if table.is_some() && publish.is_none() && !no_publish && writes_model {
            let flags = build.overrides().join(", ");
            output::message(format_args!(
                "not published: {flags} overrides the manifest; --publish publishes anyway"
            ));
        }
        if self.json { output::json(&report) } else { Ok(()) }
    }
}

fn read_labels(build: &mut sensemill_build::Build) -> Result<()> {
    build.read_labels(|paths, vocabulary| Ok(labels::read(paths, vocabulary, None)?.0))
}

/// The build, and how to publish its model if that is wanted.
pub(super) fn open(options: Options) -> Result<(sensemill_build::Build, Option<PublishOptions>)> {
    #[derive(serde::Deserialize)]
    struct Tables {
        publish: Option<PublishOptions>,
    }

    let build = sensemill_build::Build::new(options)?;
    let tables =
        build.manifest().map(|manifest| Ok::<_, Error>((manifest.parse::<Tables>()?, manifest.folder())));
    let table = tables.transpose()?.and_then(|(tables, folder)| Some(tables.publish?.in_manifest(folder)));
    let Some(mut publishing) = table else {
        if build.options().always_publish {
            return Err(Error::refused("--publish needs a manifest with a [publish] table"));
        }
        return Ok((build, None));
    };
    // The manifest vouches only for its own sources.
    publishing.public &= !build.replaces_sources();
    let is_wanted =
        build.options().always_publish || !build.options().no_publish && build.overrides().is_empty();
    Ok((build, is_wanted.then_some(publishing)))
}

pub(super) fn summary(report: &Report) -> String {
    let ShardOutcomes { parsed, recounted, reused, .. } = report.shards;
    let out = report.out.display();
    let seconds = report.seconds.values().sum::<f64>();
    let citations = HumanCount(report.model.as_ref().map_or(0, |model| model.totals.citations));
    let result = match report.outcome {
        Outcome::Built => format!("built {out} from {citations} citations"),
        Outcome::Unchanged => format!("{out} is up to date with {citations} citations"),
        Outcome::Counted | Outcome::Failed => "counted".into(),
    };
    let damaged = if report.damaged_citations > 0 {
        format!("; {} damaged citations left out", report.damaged_citations)
    } else {
        String::new()
    };
    format!(
        "{result} in {seconds:.2} s (shards: {parsed} parsed, {recounted} recounted, {reused} reused{damaged})"
    )
}

fn print_estimate(estimate: &Estimate) -> anyhow::Result<()> {
    estimate.shards.iter().filter(|shard| shard.state != State::Done).try_for_each(super::status::print)?;
    let Estimate { to_parse, to_recount, .. } = estimate;
    let total = estimate.shards.len();
    let bytes = HumanBytes(estimate.bytes_to_read);
    let model = if estimate.writes_model { "write the model" } else { "leave the model as it is" };
    output::line(format_args!(
        "would parse {to_parse} of {total} shards ({bytes}), recount {to_recount}, and {model}"
    ))?;
    let time = HumanDuration(Duration::from_secs_f64(estimate.seconds.ceil()));
    let disk = HumanBytes(estimate.disk_bytes);
    Ok(output::line(format_args!("estimated time {time}, estimated disk {disk}"))?)
}
