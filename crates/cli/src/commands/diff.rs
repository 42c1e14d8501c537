//! `sensemill diff`.

use std::path::PathBuf;
use std::sync::Arc;

use sensemill_core::Result;
use sensemill_disambiguate::{Disambiguator, Method, Options};
use sensemill_model::{Difference, Model};
use sensemill_parse::{Batch, Chunk, Rejects, Source};

use crate::output;
use crate::reading::{self, Reading};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sensemill diff yesterday.smm today.smm sample.mmo")]
pub struct Diff {
    /// The earlier model
    old: PathBuf,
    /// The later model
    new: PathBuf,
    /// Documents on which to compare the two models' decisions
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The method for those decisions [default: the one that each model was built for]
    #[arg(long)]
    method: Option<Method>,
    /// How many shifts and flips to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    #[command(flatten)]
    reading: Reading,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Comparison {
    #[serde(flatten)]
    difference: Difference,
    decisions: Option<Decisions>,
}

#[derive(Default, serde::Serialize)]
struct Decisions {
    compared: u64,
    flipped: u64,
    flips: Vec<Flip>,
}

#[derive(serde::Serialize)]
struct Flip {
    document: String,
    start: u64,
    end: u64,
    text: String,
    old: Option<String>,
    new: Option<String>,
}

impl Diff {
    pub fn run(self) -> anyhow::Result<()> {
        let models = [Arc::new(Model::open(&self.old)?), Arc::new(Model::open(&self.new)?)];
        let difference = Difference::between(&models[0], &models[1], self.top)?;
        let decisions = (!self.inputs.is_empty()).then(|| self.compare_decisions(models)).transpose()?;
        let comparison = Comparison { difference, decisions };
        if self.json { output::json(&comparison) } else { Ok(print(&comparison)?) }
    }

    fn compare_decisions(&self, models: [Arc<Model>; 2]) -> Result<Decisions> {
        let read_options = self.reading.options()?;
        let [old, new] = models.map(|model| {
            Disambiguator::new(Options { method: self.method, model: Some(model), ..Options::default() })
        });
        let (old, new) = (old?, new?);
        let (mut old, mut new, mut decisions) = (old.session(), new.session(), Decisions::default());
        let (mut chunk, mut batch) = (Chunk::default(), Batch::default());
        for path in reading::files(&self.inputs)? {
            let (mut source, mut rejects, mut kept) =
                (Source::open(&path, &read_options)?, Rejects::default(), 0);
            while source.next_chunk(&mut chunk)? {
                chunk.parse(&mut batch)?;
                rejects.add(batch.records().rejects);
                for document in batch.documents() {
                    kept += 1;
                    for (before, after) in old.answer(document)?.into_iter().zip(new.answer(document)?) {
                        decisions.compared += 1;
                        decisions.flipped += u64::from(before.choice != after.choice);
                        if before.choice != after.choice && decisions.flips.len() < self.top {
                            let (old, new) = (before.choice.map(Into::into), after.choice.map(Into::into));
                            let (document, text) = (after.document.into(), after.text.into());
                            decisions.flips.push(Flip {
                                document,
                                start: after.start,
                                end: after.end,
                                text,
                                old,
                                new,
                            });
                        }
                    }
                }
            }
            reading::report_rejects(&path, &rejects, kept)?;
        }
        Ok(decisions)
    }
}

fn print(Comparison { difference, decisions }: &Comparison) -> Result<()> {
    if difference.identical {
        output::line("the models are identical")?;
    }
    for (heading, changes) in [("settings", &difference.settings), ("totals", &difference.totals)] {
        changes.first().map_or(Ok(()), |_| output::line(heading))?;
        changes.iter().try_for_each(|change| {
            output::line(format_args!("  {:34} {} -> {}", change.name, change.old, change.new))
        })?;
    }
    difference.shifts.first().map_or(Ok(()), |_| output::line("largest shifts"))?;
    for shift in &difference.shifts {
        let pair = format!("{} with {}", shift.feature, shift.semantic_type.abbreviation());
        output::line(format_args!("  {pair:34} {} -> {}", shift.old, shift.new))?;
    }
    if let Some(Decisions { compared, flipped, flips }) = decisions {
        output::line(format_args!("{flipped} of {compared} decisions flip"))?;
        for Flip { document, start, end, text, old, new } in flips {
            let [old, new] = [old, new].map(|choice| choice.as_deref().unwrap_or("tie"));
            output::line(format_args!("  {document} {start}..{end} {text:?}: {old} -> {new}"))?;
        }
    }
    Ok(())
}
