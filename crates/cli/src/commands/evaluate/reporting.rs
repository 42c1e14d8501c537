//! Where the results of `evaluate` and `analyze` go.

use std::path::PathBuf;

use sensemill_core::Result;
use sensemill_report::Report;

use crate::output;

/// Where the results go.
#[derive(clap::Args)]
pub struct Reporting {
    /// Write report.html, report.json and a CSV file for each table into this folder
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Print one JSON object instead of tables
    #[arg(long)]
    json: bool,
}

impl Reporting {
    pub fn is_written(&self) -> bool {
        self.report.is_some()
    }

    /// Refuses a folder in which the report would replace an input, or a file that is no report's.
    pub fn check(&self, inputs: &[&PathBuf]) -> Result<()> {
        self.report.as_deref().map_or(Ok(()), |folder| Report::check_folder(folder, inputs))
    }

    /// The files are written even if nobody reads the output, and the output even if they cannot be.
    pub fn show(&self, report: &Report, inputs: &[&PathBuf]) -> anyhow::Result<()> {
        let written = self.report.as_deref().map(|folder| report.write(folder, inputs)).transpose();
        let printed = match self.json {
            true => output::json(&report.json()),
            false => output::write(report.to_string().as_bytes()).map_err(Into::into),
        };
        report.warnings().iter().for_each(|warning| output::message(format_args!("warning: {warning}")));
        written?;
        printed
    }
}
