//! The subcommands, one to a file.

mod analyze;
mod build;
mod completions;
mod diff;
mod disambiguate;
mod evaluate;
mod index;
mod info;
mod inspect;
mod status;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a model; run it again to resume, or to take in what has changed
    Build(build::Build),
    /// Choose a sense for each ambiguous span
    Disambiguate(disambiguate::Disambiguate),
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
    /// Print a completion script for a shell
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Build(command) => command.run(),
            Self::Disambiguate(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Analyze(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Index(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Status(command) => command.run(),
            Self::Count(command) => command.run(),
            Self::Merge(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
