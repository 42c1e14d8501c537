//! Test sets: texts in which the right sense of some mentions is known.
//!
//! A record that cannot be used is left out and [counted](LeftOut). Only a set with no usable record is an
//! error.

mod annotated;
mod collector;
mod half;
mod instance;
mod jsonl;
mod left_out;
mod msh;
mod nlm;
mod pubtator;
mod trials;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use sensemill_core::{Error, Pmid, Result};
use sensemill_disk::input::for_each_line;
use sensemill_vocabulary::Vocabulary;
use walkdir::WalkDir;

pub(crate) use annotated::types_of;
pub use annotated::{Annotated, AnnotatedSet};
use collector::{Answer, Collector, Labelled};
pub use half::Half;
pub use instance::{Instance, SenseKey, Text};
pub use left_out::LeftOut;
use left_out::Place;

/// The layouts that test sets come in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GoldFormat {
    /// One document a line, with its mentions.
    JsonLines,
    /// Titles, abstracts and tab-separated annotations.
    Pubtator,
    /// The MSH WSD folder.
    MshWsd,
    /// The NLM WSD folder.
    NlmWsd,
    /// The coverage paper's clinical trials.
    ClinicalTrials,
}

/// What reading a test set may need.
#[derive(Clone, Copy, Debug, Default)]
pub struct GoldOptions<'a> {
    /// Describes the candidates, and gives candidates to the mentions that have none.
    pub vocabulary: Option<&'a Vocabulary>,
    /// Keeps the NLM WSD terms that Fan and Friedman drop.
    pub all_terms: bool,
    /// Keeps the NLM WSD instances that are labelled `None`.
    pub keep_none: bool,
    /// Keeps only this half of the documents.
    pub half: Option<Half>,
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
            let (msh, trials) = (msh::LIST, trials::LIST);
            let cause = format!("not a test set: it holds no {msh}, {trials} or <term>/<term>_set");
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
        (self.instances.iter().enumerate())
            .for_each(|(at, instance)| terms.entry(&*instance.term).or_default().push(at));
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

fn read_file(path: &Path, set: &mut Collector) -> Result<GoldFormat> {
    // One pass, so that the file may be a pipe.
    let (mut format, mut records) = (None, pubtator::Records::default());
    for_each_line(path, |number, line| {
        let (place, line) = (Place(path, number), line.trim_start_matches('\u{FEFF}'));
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
    let cause = "not a test set: expected gold JSON Lines, PubTator, or the folder of MSH WSD, NLM WSD or the \
                 clinical trials";
    format.ok_or_else(|| Error::input(path, cause))
}

fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let entries = WalkDir::new(folder).follow_links(true).min_depth(1).max_depth(6).sort_by_file_name();
    // Archives made on macOS hold a hidden twin of every file.
    for entry in entries.into_iter().filter_entry(|entry| !name_of(entry.path()).starts_with('.')) {
        let entry = entry.map_err(|error| Error::input(folder, error))?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    Ok(files)
}

fn named<'a>(files: &'a [PathBuf], name: &str) -> Option<&'a Path> {
    files.iter().map(PathBuf::as_path).find(|file| name_of(file).eq_ignore_ascii_case(name))
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// `M3` is the third sense.
fn label_index(label: &str) -> Option<usize> {
    label.trim().strip_prefix(['M', 'm'])?.parse::<usize>().ok()?.checked_sub(1)
}
