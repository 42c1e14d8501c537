//! The subcommands, one to a file.

mod adapt;
mod analyze;
mod build;
mod completions;
mod diff;
mod disambiguate;
mod evaluate;
mod export;
mod index;
mod info;
mod inspect;
mod publish;
mod serve;
mod show;
mod status;
mod store;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a model; run it again to resume, or to take in what has changed
    Build(build::Build),
    /// Choose a sense for each mention
    Disambiguate(disambiguate::Disambiguate),
    /// Say what a model has learnt of a term or a concept
    Show(show::Show),
    /// Make a model that has also learnt from your labels
    Adapt(adapt::Adapt),
    /// Measure methods on a test set, beside the baselines
    Evaluate(evaluate::Evaluate),
    /// Study which senses are hard, and which terms are vague
    Analyze(analyze::Analyze),
    /// Print the totals of some input
    Inspect(inspect::Inspect),
    /// Compile UMLS files or a table of concepts into a vocabulary
    Index(index::Index),
    /// Describe a model
    Info(info::Info),
    /// Show each shard of a build as done, pending, stale or failed
    Status(status::Status),
    /// Count a share of a build's shards, as one of several tasks
    Count(build::Count),
    /// Make the model from what `count` tasks have done
    Merge(build::Merge),
    /// Say what changed between two models
    Diff(diff::Diff),
    /// Store a model as the latest version, in a folder or on S3
    Publish(publish::Publish),
    /// Fetch a published model, and check it before replacing anything
    Pull(store::Pull),
    /// List a store's versions
    Versions(store::Versions),
    /// Make an earlier version the latest
    Rollback(store::Rollback),
    /// Remove all but a store's newest versions
    Prune(store::Prune),
    /// Write a model's counts, terms and profiles as Parquet or TSV
    Export(export::Export),
    /// Answer over HTTP, or in place of MetaMap's WSD server
    Serve(serve::Serve),
    /// Print a completion script for a shell
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Build(command) => command.run(),
            Self::Disambiguate(command) => command.run(),
            Self::Show(command) => command.run(),
            Self::Adapt(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Analyze(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Index(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Status(command) => command.run(),
            Self::Count(command) => command.run(),
            Self::Merge(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Publish(command) => command.run(),
            Self::Pull(command) => command.run(),
            Self::Versions(command) => command.run(),
            Self::Rollback(command) => command.run(),
            Self::Prune(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
