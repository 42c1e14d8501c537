//! Test sets: texts in which the right sense of some mentions is known.
//!
//! A record that cannot be used is left out and [counted](LeftOut). Only a set with no usable record is an
//! error.

mod annotated;
mod collector;
mod files;
mod half;
mod instance;
mod jsonl;
mod left_out;
mod msh;
mod nlm;
mod options;
mod pubtator;
mod table;
mod trials;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, Cursor, Read};
use std::path::{Path, PathBuf};

use sensemill_core::{Error, IoContext, Pmid, Result};
use sensemill_disk::input::{self, for_each_line_in};
use sensemill_parse::{Format, ReadOptions, Source};
use sensemill_vocabulary::Vocabulary;

pub(crate) use annotated::types_of;
pub use annotated::{Annotated, AnnotatedSet};
use collector::Collector;
use files::{files_under, named};
pub use half::Half;
pub use instance::{Instance, SenseKey, Text};
pub use left_out::LeftOut;
use left_out::Place;
pub use options::GoldOptions;

/// The layouts that test sets come in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GoldFormat {
    /// One document a line, with its mentions.
    JsonLines,
    /// Titles, abstracts and tab-separated annotations.
    Pubtator,
    /// BioC, as XML or JSON.
    Bioc,
    /// The CSV of `disambiguate`, with senses filled in.
    Csv,
    /// The MSH WSD folder.
    MshWsd,
    /// The NLM WSD folder.
    NlmWsd,
    /// The coverage paper's clinical trials.
    ClinicalTrials,
}

/// A test set with at least one instance.
#[derive(Debug)]
pub struct GoldSet {
    /// Where it was read from.
    pub path: PathBuf,
    /// Its layout.
    pub format: GoldFormat,
    /// The texts that hold an instance.
    pub texts: Vec<Text>,
    /// In the order of their texts.
    pub instances: Vec<Instance>,
    /// What the files hold besides.
    pub left_out: Vec<LeftOut>,
    /// The candidates that neither the set nor the vocabulary describes.
    pub unknown_concepts: BTreeSet<String>,
    /// In how many instances the vocabulary lacks the annotated concept, and its type told which is right.
    pub matched_by_type: usize,
    /// The set's own definitions, if it brings them.
    pub definitions: Option<Vocabulary>,
}

impl GoldSet {
    /// Reads a file or folder in any [`GoldFormat`].
    pub fn open(path: &Path, options: GoldOptions) -> Result<Self> {
        let mut set = Collector::new(options.vocabulary, options.half);
        let mut definitions = None;
        let files = if path.is_dir() { files_under(path)? } else { vec![path.to_owned()] };
        let format = if let Some(list) = named(&files, msh::LIST) {
            msh::read(list, &mut set).map(|()| GoldFormat::MshWsd)?
        } else if let Some(list) = named(&files, trials::LIST) {
            definitions = Some(trials::read(list, &mut set)?);
            GoldFormat::ClinicalTrials
        } else if path.is_dir() && files.iter().any(|file| nlm::term_of(file).is_some()) {
            nlm::read(path, &files, options, &mut set).map(|()| GoldFormat::NlmWsd)?
        } else if path.is_dir() {
            let cause =
                format!("not a test set: it holds no {}, {} or <term>/<term>_set", msh::LIST, trials::LIST);
            return Err(Error::input(path, cause));
        } else {
            read_file(path, &mut set)?
        };
        let Collector { texts, instances, ledger, mut unknown_concepts, matched_by_type, .. } = set;
        unknown_concepts.retain(|_| definitions.is_none());
        let left_out = ledger.finish();
        if instances.is_empty() {
            let reasons: String = left_out.iter().take(5).map(|reason| format!("\n  {reason}")).collect();
            return Err(Error::input(path, format_args!("the test set has no usable instance{reasons}")));
        }
        let path = path.into();
        Ok(Self { path, format, texts, instances, left_out, unknown_concepts, matched_by_type, definitions })
    }

    /// The places of each term's instances, with the terms in alphabetical order.
    pub fn by_term(&self) -> BTreeMap<&str, Vec<usize>> {
        let mut terms = BTreeMap::<_, Vec<_>>::new();
        for (at, instance) in self.instances.iter().enumerate() {
            terms.entry(&*instance.term).or_default().push(at);
        }
        terms
    }

    /// Whether some mention is labelled "none of these".
    pub fn has_none_labels(&self) -> bool {
        self.instances.iter().any(|instance| instance.sense.is_none())
    }

    /// The ids of its texts that are PMIDs.
    pub fn pmids(&self) -> BTreeSet<Pmid> {
        self.texts.iter().filter_map(|text| Pmid::parse(&text.id)).collect()
    }
}

/// In one pass, so that the file may be a pipe.
fn read_file(path: &Path, set: &mut Collector) -> Result<GoldFormat> {
    let mut rest = input::open(path)?;
    let mut head = Vec::new();
    rest.by_ref().take(64 << 10).read_to_end(&mut head).cannot("read", path)?;
    let content = Cursor::new(head.clone()).chain(rest);
    if let Some(header) = table::header(&head) {
        table::read(path, &header, content, set).map(|()| GoldFormat::Csv)
    } else if let Ok(Format::Bioc { .. }) = Format::detect(&head, path) {
        let annotated = AnnotatedSet::read(path, Source::new(path, content, &ReadOptions::default()), None)?;
        pubtator::Records::of(annotated, set).finish(path, set).map(|()| GoldFormat::Bioc)
    } else {
        read_lines(path, content, set)
    }
}

fn read_lines(path: &Path, content: impl BufRead, set: &mut Collector) -> Result<GoldFormat> {
    let mut format = None;
    let mut records = pubtator::Records::default();
    for_each_line_in(path, content, |number, line| {
        let place = Place(path, number);
        let line = line.trim_start_matches('\u{FEFF}');
        if format.is_none() && line.trim_start().starts_with('{') {
            format = Some(GoldFormat::JsonLines);
        } else if format.is_none() && sensemill_parse::pubtator::starts_record(line.as_bytes()) {
            format = Some(GoldFormat::Pubtator);
        }
        match format {
            _ if line.trim().is_empty() => {}
            Some(GoldFormat::JsonLines) => jsonl::read_line(place, line, set)?,
            Some(_) => records.read_line(place, line, set),
            None => set.ledger.fault(place, "the line is neither a JSON object nor PubTator"),
        }
        Ok(())
    })?;
    records.finish(path, set)?;
    let cause = "not a test set: expected gold JSON Lines, PubTator, BioC, the CSV of `disambiguate`, or the \
                 folder of MSH WSD, NLM WSD or the clinical trials";
    format.ok_or_else(|| Error::input(path, cause))
}
