//! `sensemill disambiguate`.

use std::path::PathBuf;

use sensemill_core::{Error, Result};
use sensemill_disambiguate::{Disambiguator, Method, Options, Session};
use sensemill_parse::{Batch, Chunk, Format, Lane, Rejects, Source, Stage};

use crate::inputs::InputFlags;
use crate::output;
use crate::reading::Reading;
use crate::scoring::Scoring;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sensemill disambiguate --model medline.smm notes.mmo --explain
  sensemill disambiguate --model medline.smm --vocabulary umls.smv --text 'She caught a cold.'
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
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    format: Output,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Output {
    /// A JSON line for each ambiguous span
    #[default]
    #[value(alias = "json")]
    Jsonl,
    /// The input, which must be MMO, without the losing mappings
    Mmo,
}

impl Disambiguate {
    pub fn run(self) -> anyhow::Result<()> {
        let (files, read_options) = self.input.open(&self.inputs, &self.reading)?;
        let vocabulary = read_options.vocabulary().cloned();
        let Self { method, all, explain, show_features, .. } = self;
        let options = Options { method, all, explain, show_features, vocabulary, ..self.scoring.options()? };
        options.vocabulary_mismatch().inspect(|warning| output::message(format_args!("warning: {warning}")));
        let stage = Answering {
            disambiguator: &Disambiguator::new(options)?,
            output: self.format,
            input: &self.input,
        };
        let reads_only_words = stage.disambiguator.method() == Method::Coverage && !show_features;
        let read_options = if reads_only_words { read_options.without_context() } else { read_options };
        // One job reads every input, which keeps the output in order. The other threads help it.
        let job = |_, lane: &mut Lane<'_, _>| {
            if let Some(text) = &self.text {
                return stage.answer("--text".as_ref(), Source::of_text(text, &read_options)?, lane);
            }
            files
                .iter()
                .try_for_each(|path| stage.answer(path, Source::open_live(path, &read_options)?, lane))
        };
        Ok(self
            .reading
            .pool()?
            .install(|| sensemill_parse::run(&stage, 1, job))
            .into_iter()
            .collect::<Result<()>>()?)
    }
}

struct Answering<'a> {
    disambiguator: &'a Disambiguator,
    output: Output,
    input: &'a InputFlags,
}

impl Answering<'_> {
    fn answer(
        &self,
        path: &std::path::Path,
        mut source: Source<'_>,
        lane: &mut Lane<'_, Self>,
    ) -> Result<()> {
        if self.output == Output::Mmo && source.format() != Format::Mmo {
            return Err(Error::input(path, "--format mmo needs MetaMap's machine output as input"));
        }
        let (mut rejects, mut kept) = (Rejects::default(), 0);
        lane.drain(&mut source, |(batch, bytes)| {
            rejects.add(batch.records().rejects);
            kept += batch.documents().len() as u64;
            output::write(bytes)
        })?;
        self.input.check_damage(path, &rejects, kept)
    }
}

impl<'a> Stage for Answering<'a> {
    type Scratch = Session<'a>;
    type Product = (Batch, Vec<u8>);

    fn scratch(&self) -> Session<'a> {
        self.disambiguator.session()
    }

    fn process(
        &self,
        chunk: &Chunk,
        session: &mut Session<'a>,
        (batch, out): &mut Self::Product,
    ) -> Result<()> {
        if self.output == Output::Mmo {
            batch.mappings.get_or_insert_default();
        }
        chunk.parse(batch)?;
        out.clear();
        let mut losers = std::collections::HashSet::new();
        for (index, document) in batch.documents().iter().enumerate() {
            for answer in session.answer(document)? {
                if self.output == Output::Mmo {
                    let (mention, senses) =
                        (document.spans()[answer.span].mention, 0..answer.candidates.len());
                    losers.extend(
                        senses
                            .filter(|&sense| answer.has_lost(sense))
                            .map(|sense| (index, mention, sense as u32)),
                    );
                } else {
                    serde_json::to_writer(&mut *out, &answer).map_err(Error::refused)?;
                    out.push(b'\n');
                }
            }
        }
        if let Some(mappings) = &batch.mappings {
            mappings.rewrite(
                chunk.bytes(),
                |document, mention, sense| losers.contains(&(document, Some(mention), sense)),
                out,
            );
        }
        Ok(())
    }
}
