//! The `sensemill` command.

mod commands;
mod inputs;
mod labels;
mod output;
mod progress;
mod reading;
mod scoring;
mod signals;

use std::process::ExitCode;

use clap::Parser;

/// Word sense disambiguation for biomedical text, trained with no labelled data
#[derive(Parser)]
#[command(name = "sensemill", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

const EXAMPLES: &str = "Examples:
  sensemill build baseline/ --out medline.smm
  sensemill disambiguate --model medline.smm notes.mmo --explain";

fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::message(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
