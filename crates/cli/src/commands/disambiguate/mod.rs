//! `sensemill disambiguate`.

mod annotating;
mod rewriting;

use std::path::{Path, PathBuf};

use sensemill_annotations::Format;
use sensemill_core::{Error, Result};
use sensemill_disambiguate::{Disambiguator, Method, Options};
use sensemill_parse::{Batch, Lane, ReadOptions, Rejects, Source, Stage};

use crate::inputs::InputFlags;
use crate::output;
use crate::reading::Reading;
use crate::scoring::Scoring;
use annotating::{Annotating, Destination};
use rewriting::Rewriting;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sensemill disambiguate --model medline.smm notes.mmo --explain
  sensemill disambiguate --model medline.smm --vocabulary umls.smv --text 'She caught a cold.'
  sensemill disambiguate --model medline.smm --vocabulary mesh.smv pubmed25n1275.xml.gz --format pubtator
  sensemill disambiguate --model medline.smm --vocabulary umls.smv notes/ --to-label 200 > labels.csv
  metamap -q < notes.txt | sensemill disambiguate --model medline.smm --format mmo -")]
pub struct Disambiguate {
    /// Files, folders, or - for standard input; plain, gzip or zstd
    #[arg(value_name = "INPUT", required_unless_present = "text")]
    inputs: Vec<PathBuf>,
    /// Text to read in place of any INPUT; it needs --vocabulary
    #[arg(long, conflicts_with = "inputs", allow_hyphen_values = true)]
    text: Option<String>,
    /// baseline, types, coverage or blend [default: the one that the model was built for]
    #[arg(long)]
    method: Option<Method>,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    input: InputFlags,
    /// Also answer the spans that have one candidate, and the short forms that a document defines
    #[arg(long)]
    all: bool,
    /// List the evidence for each decision
    #[arg(long)]
    explain: bool,
    /// List the type model's features around each span, as `export` names them
    #[arg(long)]
    show_features: bool,
    /// What to write [default: jsonl, or csv with --to-label]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Output>,
    /// Write only the N mentions that are most worth labelling: uncertain, frequent, and spread over terms
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    to_label: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Output {
    /// A JSON line for each ambiguous span
    #[value(alias = "json")]
    Jsonl,
    /// A row for every mention, with its sentence and a column for your label
    Csv,
    /// The text, and a line for every mention
    Pubtator,
    /// BioC XML, with every mention
    #[value(alias = "bioc-xml")]
    Bioc,
    /// BioC JSON, with every mention
    BiocJson,
    /// The input, which must be MMO, without the losing mappings
    Mmo,
}

impl Disambiguate {
    pub fn run(mut self) -> anyhow::Result<()> {
        self.reading.default_to_pulled(self.scoring.model.as_deref())?;
        let format = self.format()?;
        let (files, read_options) = self.input.open(&self.inputs, &self.reading)?;
        let options = Options {
            method: self.method,
            all: self.all || format.is_some_and(|format| format != Format::JsonLines),
            explain: self.explain,
            show_features: self.show_features,
            vocabulary: read_options.vocabulary().cloned(),
            ..self.scoring.options()?
        };
        options.vocabulary_mismatch().inspect(|warning| output::message(format_args!("warning: {warning}")));
        let disambiguator = &Disambiguator::new(options)?;
        let shows_context =
            self.show_features || self.to_label.is_some() || format != Some(Format::JsonLines);
        let reads_only_words = disambiguator.method() == Method::Coverage && !shows_context;
        let read_options = if reads_only_words { read_options.without_context() } else { read_options };

        let Some(format) = format else {
            let check = |path: &Path, source: &Source<'_>| match source.format() {
                sensemill_parse::Format::Mmo => Ok(()),
                _ => Err(Error::input(path, "--format mmo needs MetaMap's machine output as input")),
            };
            let stage = Rewriting { disambiguator };
            return Ok(
                self.read(&files, &read_options, &stage, check, |rewritten| output::write(&rewritten.bytes))?
            );
        };
        let stage = Annotating { disambiguator, format, notes_doubts: self.to_label.is_some() };
        let mut destination = Destination::new(&stage, self.to_label);
        self.read(&files, &read_options, &stage, |_, _| Ok(()), |annotated| destination.take(annotated))?;
        Ok(destination.finish()?)
    }

    /// `None` for MMO, which is rewritten and not written anew.
    fn format(&self) -> Result<Option<Format>> {
        let default = if self.to_label.is_some() { Output::Csv } else { Output::Jsonl };
        let output = self.format.unwrap_or(default);
        if self.to_label.is_some() && ![Output::Csv, Output::Jsonl].contains(&output) {
            return Err(Error::refused("--to-label writes csv or jsonl"));
        }
        Ok(match output {
            Output::Jsonl => Some(Format::JsonLines),
            Output::Csv => Some(Format::Csv),
            Output::Pubtator => Some(Format::PubTator),
            Output::Bioc => Some(Format::BiocXml),
            Output::BiocJson => Some(Format::BiocJson),
            Output::Mmo => None,
        })
    }

    /// One thread reads every input and takes each product, which keeps the output in order. The others help it.
    fn read<S: Stage<Product: AsRef<Batch>>>(
        &self,
        files: &[PathBuf],
        options: &ReadOptions,
        stage: &S,
        check: impl Fn(&Path, &Source<'_>) -> Result<()> + Sync,
        take: impl FnMut(&S::Product) -> Result<()> + Send,
    ) -> Result<()> {
        let take = std::sync::Mutex::new(take);
        let job = |_, lane: &mut Lane<'_, S>| {
            let mut take = take.lock().expect("there is one job");
            let mut drain = |path: &Path, mut source: Source<'_>| {
                check(path, &source)?;
                let mut rejects = Rejects::default();
                let mut kept = 0;
                lane.drain(&mut source, |product| {
                    rejects.add(product.as_ref().records().rejects);
                    kept += product.as_ref().documents().len() as u64;
                    take(product)
                })?;
                self.input.check_damage(path, &rejects, kept)
            };
            match &self.text {
                Some(text) => drain("--text".as_ref(), Source::of_text(text, options)?),
                None => files.iter().try_for_each(|path| drain(path, Source::open_live(path, options)?)),
            }
        };
        self.reading.pool()?.install(|| sensemill_parse::run(stage, 1, job)).into_iter().collect()
    }
}
