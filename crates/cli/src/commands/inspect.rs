//! `sensemill inspect`.

use std::path::PathBuf;

use sensemill_core::{Result, Tally, Totals};
use sensemill_parse::{Parsing, Rejects, Source};

use crate::inputs::InputFlags;
use crate::output;
use crate::reading::Reading;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sensemill inspect text.out_01.gz --json")]
pub struct Inspect {
    /// Files, folders, or - for standard input; plain, gzip or zstd
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    flags: InputFlags,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Default, serde::Serialize)]
struct Inspection {
    #[serde(flatten)]
    totals: Totals,
    #[serde(skip_serializing_if = "Option::is_none")]
    damaged_citations: Option<u64>,
}

impl Inspect {
    pub fn run(self) -> anyhow::Result<()> {
        let (files, options) = self.flags.open(&self.inputs, &self.reading)?;
        let outcomes = self.reading.pool()?.install(|| {
            sensemill_parse::run(&Parsing, files.len(), |number, lane| -> Result<_> {
                let mut tally = Tally::default();
                let mut rejects = Rejects::default();
                lane.drain(&mut Source::open(&files[number], &options)?, |batch| {
                    batch.documents().iter().for_each(|document| tally.add(document));
                    rejects.add(batch.records().rejects);
                    Ok(())
                })?;
                Ok((tally.totals(), rejects))
            })
        });
        let mut inspection = Inspection::default();
        for (path, outcome) in files.iter().zip(outcomes) {
            let (totals, rejects) = outcome?;
            self.flags.check_damage(path, &rejects, totals.citations)?;
            inspection.totals.add(&totals);
            if rejects.count > 0 {
                *inspection.damaged_citations.get_or_insert(0) += rejects.count;
            }
        }
        output::object(&inspection, self.json)
    }
}
