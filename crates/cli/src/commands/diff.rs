//! `sensemill diff`.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

use sensemill_core::{Result, SemanticType};
use sensemill_disambiguate::{Answer, Disambiguator, Method, Options};
use sensemill_model::{Change, Difference, Model};
use sensemill_parse::{Batch, Chunk, Rejects, Source};

use crate::inputs::InputFlags;
use crate::output;
use crate::reading::Reading;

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
    /// How many flips, totals by type and shifts to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    input: InputFlags,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// Flips of further kinds are counted, and not listed.
const MOST_KINDS: usize = 100_000;

#[derive(serde::Serialize)]
struct Comparison {
    decisions: Option<Decisions>,
    #[serde(flatten)]
    difference: Difference,
}

#[derive(Default, serde::Serialize)]
struct Decisions {
    compared: u64,
    flipped: u64,
    /// The commonest first.
    flips: Vec<Flip>,
}

/// The first mention at which a term went from one choice to another.
#[derive(serde::Serialize)]
struct Flip {
    document: String,
    start: u64,
    end: u64,
    text: String,
    old: Option<String>,
    old_name: String,
    new: Option<String>,
    new_name: String,
    /// How many mentions of the term did the same.
    count: u64,
}

/// What is kept of the old model's answer until the new one's comes.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Choice<'a> {
    cui: Option<&'a str>,
    name: &'a str,
}

impl<'a> Choice<'a> {
    fn of(answer: &Answer<'a>) -> Self {
        let unnamed = if answer.is_none_of_these() { "none of these" } else { "tie" };
        Self { cui: answer.choice, name: answer.chosen().map_or(unnamed, |chosen| chosen.name) }
    }
}

#[derive(Default)]
struct Tally {
    decisions: Decisions,
    /// The place among the flips of each term, old choice and new choice.
    kinds: HashMap<String, usize>,
}

impl Tally {
    fn add(&mut self, old: &Choice<'_>, answer: &Answer<'_>) {
        let new = Choice::of(answer);
        self.decisions.compared += 1;
        if *old == new {
            return;
        }
        self.decisions.flipped += 1;
        let kind = format!(
            "{:?}",
            (answer.text.to_lowercase(), old.cui.unwrap_or(old.name), new.cui.unwrap_or(new.name))
        );
        if let Some(&known) = self.kinds.get(&kind) {
            self.decisions.flips[known].count += 1;
        } else if self.kinds.len() < MOST_KINDS {
            self.kinds.insert(kind, self.decisions.flips.len());
            self.decisions.flips.push(Flip {
                document: answer.document.into(),
                start: answer.start,
                end: answer.end,
                text: answer.text.into(),
                old: old.cui.map(Into::into),
                old_name: old.name.into(),
                new: new.cui.map(Into::into),
                new_name: new.name.into(),
                count: 1,
            });
        }
    }
}

impl Diff {
    pub fn run(mut self) -> anyhow::Result<()> {
        self.reading.default_to_pulled(Some(&self.new))?;
        let models = [Arc::new(Model::open(&self.old)?), Arc::new(Model::open(&self.new)?)];
        let difference = Difference::between(&models[0], &models[1], self.top)?;
        let decisions = (!self.inputs.is_empty()).then(|| self.compare_decisions(models)).transpose()?;
        let comparison = Comparison { decisions, difference };
        if self.json { output::json(&comparison) } else { Ok(print(&comparison, self.top)?) }
    }

    fn compare_decisions(&self, models: [Arc<Model>; 2]) -> Result<Decisions> {
        let (files, read_options) = self.input.open(&self.inputs, &self.reading)?;
        let [old, new] = models.map(|model| {
            let vocabulary = read_options.vocabulary().cloned();
            Disambiguator::new(Options {
                method: self.method,
                model: Some(model),
                vocabulary,
                ..Options::default()
            })
        });
        let methods = [old?, new?];
        let [mut old, mut new] = methods.each_ref().map(Disambiguator::session);
        let mut tally = Tally::default();
        let mut chunk = Chunk::default();
        let mut batch = Batch::default();
        for path in files {
            let mut source = Source::open(&path, &read_options)?;
            let mut rejects = Rejects::default();
            let mut kept = 0;
            while source.next_chunk(&mut chunk)? {
                chunk.parse(&mut batch)?;
                rejects.add(batch.records().rejects);
                kept += batch.documents().len() as u64;
                for document in batch.documents() {
                    let mut choices = VecDeque::new();
                    old.for_each_answer(document, |answer| {
                        choices.push_back(Choice::of(&answer));
                        Ok(())
                    })?;
                    new.for_each_answer(document, |answer| {
                        tally.add(&choices.pop_front().expect("both answer the same spans"), &answer);
                        Ok(())
                    })?;
                }
            }
            self.input.check_damage(&path, &rejects, kept)?;
        }
        let mut decisions = tally.decisions;
        decisions.flips.sort_by_key(|flip| std::cmp::Reverse(flip.count));
        decisions.flips.truncate(self.top);
        Ok(decisions)
    }
}

/// What a user would notice comes first: answers, settings, and then sizes.
fn print(Comparison { decisions, difference }: &Comparison, top: usize) -> Result<()> {
    if difference.identical {
        output::line("the models are identical")?;
    }
    if let Some(Decisions { compared, flipped, flips }) = decisions {
        output::line(format_args!("{flipped} of {compared} decisions flip"))?;
        for flip @ Flip { document, start, end, text, count, .. } in flips {
            let [old, new] = [(&flip.old, &flip.old_name), (&flip.new, &flip.new_name)]
                .map(|(cui, name)| cui.as_ref().map_or(name.clone(), |cui| format!("{name} ({cui})")));
            output::line(format_args!(
                "  {count} x {text:?}: {old} -> {new}, as in {document} {start}..{end}"
            ))?;
        }
    }
    let (mut by_type, totals): (Vec<_>, Vec<_>) =
        difference.totals.iter().partition(|change| type_of(change).is_some());
    print_changes("settings", difference.settings.iter())?;
    print_changes("totals", totals.into_iter())?;
    by_type.sort_by_key(|change| std::cmp::Reverse(count(&change.old).abs_diff(count(&change.new))));
    let heading = format!("largest of {} changes by type", by_type.len());
    print_changes(&heading, by_type.into_iter().take(top.div_ceil(2)))?;
    if !difference.shifts.is_empty() {
        output::line("largest shifts")?;
    }
    for shift in &difference.shifts {
        let pair = format!("{} with {}", shift.feature, shift.semantic_type.name());
        output::line(format_args!("  {pair:50} {} -> {}", shift.old, shift.new))?;
    }
    Ok(())
}

fn count(value: &serde_json::Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

/// The semantic type that a total is for.
fn type_of(change: &Change) -> Option<&str> {
    change.name.strip_prefix("unambiguous_by_type.")
}

fn print_changes<'a>(heading: &str, changes: impl ExactSizeIterator<Item = &'a Change>) -> Result<()> {
    if changes.len() > 0 {
        output::line(heading)?;
    }
    for change in changes {
        let name = type_of(change)
            .map_or(&*change.name, |name| SemanticType::find(name).map_or(name, |found| found.name()));
        output::line(format_args!("  {name:50} {} -> {}", change.old, change.new))?;
    }
    Ok(())
}
