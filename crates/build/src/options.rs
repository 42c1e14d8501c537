//! What a user can ask of a build. Each option is both a flag and a key of the manifest.

use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use sensemill_blend::Caps;
use sensemill_core::{Error, Result};
use sensemill_disk::input::Encoding;
use sensemill_extract::{FeatureSet, Window};
use sensemill_model::Method;

use crate::{Manifest, SourceSpec};

/// A build's options as given, before defaults.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Options {
    /// Files, folders, or - for standard input; plain, gzip or zstd. Later ones revise earlier ones
    #[arg(value_name = "INPUT")]
    pub sources: Vec<SourceSpec>,
    /// Take options from this file; flags override it [default with no INPUT: data-manifest.toml]
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    pub manifest: Option<PathBuf>,
    /// The model to write [default: model.smm]
    #[arg(long, value_name = "MODEL")]
    pub out: Option<PathBuf>,
    /// Where each shard's result is kept between runs [default: MODEL.work]
    #[arg(long, value_name = "DIR")]
    pub work: Option<PathBuf>,
    /// The most memory to use [default: 2GiB, or half of what the machine or container allows]
    #[arg(long, value_name = "SIZE")]
    pub memory: Option<ByteSize>,
    /// The most threads to use [default: every core]
    #[arg(long, value_name = "N")]
    pub threads: Option<std::num::NonZeroUsize>,
    /// The method to build for: blend, or types for a smaller and quicker model
    #[arg(long, value_name = "METHOD")]
    pub method: Option<Method>,
    /// Terms on each side of a centre, or `sentence` [default: 3]
    #[arg(long, value_name = "N")]
    pub window: Option<Window>,
    /// `terms` or `terms+types` [default: terms+types]
    #[arg(long, value_name = "SET")]
    pub features: Option<FeatureSet>,
    /// A compiled vocabulary, a folder of UMLS RRF files or a concept table, to map text with
    #[arg(long, value_name = "V")]
    pub vocabulary: Option<PathBuf>,
    /// The SPECIALIST Lexicon's LRAGR file, for reducing inflections
    #[arg(long, value_name = "LRAGR")]
    pub lexicon: Option<PathBuf>,
    /// PubMed files, or a table of PMID and concept, that index the inputs' citations; may be repeated
    #[arg(long, value_name = "PATH")]
    pub indexing: Vec<SourceSpec>,
    /// Learn nothing from MeSH headings or other indexing
    #[arg(long)]
    pub no_indexing: bool,
    /// Labels to learn from, in any layout that `adapt` reads, besides the manifest's; may be repeated
    #[arg(long, value_name = "PATH")]
    pub labels: Vec<PathBuf>,
    /// Take an id that is a number for a PMID, in every format. Never for private notes
    #[arg(long)]
    pub pmids: bool,
    /// The encoding of text that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,
    /// A file of PMIDs to leave out of training, besides the manifest's; may be repeated
    #[arg(long, value_name = "PMIDS")]
    pub exclude: Vec<PathBuf>,
    /// Prune features that were counted fewer times than this [default: 1]
    #[arg(long, value_name = "N")]
    pub min_count: Option<u64>,
    /// Prune features that are in fewer documents than this [default: 1]
    #[arg(long, value_name = "N")]
    pub min_documents: Option<u64>,
    /// The most citations that blend draws its words and terms from
    #[arg(long, value_name = "N")]
    pub sample: Option<u64>,
    /// The most words that blend knows
    #[arg(long, value_name = "N")]
    pub max_words: Option<u64>,
    /// About the most citations that blend learns one concept from
    #[arg(long, value_name = "N")]
    pub citations_a_concept: Option<u64>,
    /// About the most citations that blend sets aside to fit its weights on
    #[arg(long, value_name = "N")]
    pub held_out: Option<u64>,
    /// Fail when more than this share of one shard's citations or bytes is damaged [default: 0.05]
    #[arg(long, value_name = "SHARE")]
    pub max_damaged: Option<f64>,
    /// Train even on output that MetaMap has disambiguated itself (metamap -y)
    #[arg(long)]
    pub allow_wsd: bool,
    /// Build even though over a tenth of the last build's shards are gone
    #[arg(long)]
    pub allow_missing: bool,
    /// The manifest's `[publish]` table, which is for whoever publishes to [read](Manifest::parse).
    #[arg(skip)]
    pub publish: Option<serde::de::IgnoredAny>,
    /// Publish as the manifest says, even though other flags change the inputs, the output or the model
    #[arg(long = "publish", conflicts_with = "no_publish")]
    #[serde(skip)]
    pub always_publish: bool,
    /// Do not publish the model, whatever the manifest says
    #[arg(long)]
    pub no_publish: bool,
}

pub(crate) const DEFAULT_OUT: &str = "model.smm";
/// What [`Overrides`] calls sources that are given on the command line.
pub(crate) const INPUT: &str = "INPUT";
const DEFAULT_MANIFEST: &str = "data-manifest.toml";

/// The flags by which a build departs from its manifest in its inputs, its output or its model.
#[derive(Debug, Default)]
pub(crate) struct Overrides(pub(crate) Vec<&'static str>);

impl Overrides {
    /// The flag's value, or else the manifest's.
    fn choose<T: PartialEq>(
        &mut self,
        name: &'static str,
        flag: Option<T>,
        file: Option<T>,
        default: Option<T>,
    ) -> Option<T> {
        self.note(name, flag.is_some() && flag.as_ref() != file.as_ref().or(default.as_ref()));
        flag.or(file)
    }

    fn choose_path(
        &mut self,
        name: &'static str,
        flag: Option<PathBuf>,
        file: Option<PathBuf>,
    ) -> Option<PathBuf> {
        self.note(
            name,
            flag.as_ref().is_some_and(|flag| !file.as_ref().is_some_and(|file| is_same_path(flag, file))),
        );
        flag.or(file)
    }

    fn choose_sources(
        &mut self,
        name: &'static str,
        flag: Vec<SourceSpec>,
        file: Vec<SourceSpec>,
    ) -> Vec<SourceSpec> {
        self.note(name, !flag.is_empty());
        if flag.is_empty() { file } else { flag }
    }

    /// The manifest's paths, and then the flag's.
    fn add_paths(&mut self, name: &'static str, mut flag: Vec<PathBuf>, file: Vec<PathBuf>) -> Vec<PathBuf> {
        flag.retain(|given| !file.iter().any(|listed| is_same_path(given, listed)));
        self.note(name, !flag.is_empty());
        [file, flag].concat()
    }

    fn switch(&mut self, name: &'static str, flag: bool, file: bool) -> bool {
        self.note(name, flag && !file);
        flag || file
    }

    fn note(&mut self, name: &'static str, differs: bool) {
        if differs {
            self.0.push(name);
        }
    }
}

fn is_same_path(a: &Path, b: &Path) -> bool {
    std::path::absolute(a).ok() == std::path::absolute(b).ok()
}

impl Options {
    /// The manifest that applies, if one does.
    pub(crate) fn read_manifest(&self) -> Result<Option<Manifest>> {
        let default = Path::new(DEFAULT_MANIFEST);
        match &self.manifest {
            Some(path) => Manifest::read(path).map(Some),
            None if !self.sources.is_empty() => Ok(None),
            None if default.exists() => Manifest::read(default).map(Some),
            None => {
                Err(Error::refused(format!("no INPUT was given, and there is no {DEFAULT_MANIFEST} here")))
            }
        }
    }

    pub(crate) fn caps(&self) -> Result<Caps> {
        let default = Caps::default();
        let caps = Caps {
            sample: self.sample.unwrap_or(default.sample),
            words: self.max_words.unwrap_or(default.words),
            citations_a_concept: self.citations_a_concept.unwrap_or(default.citations_a_concept),
            held_out: self.held_out.or(default.held_out),
        };
        caps.check().map(|()| caps)
    }

    /// Fills in what these options leave open.
    pub(crate) fn with_manifest(self, manifest: &Manifest) -> Result<(Self, Overrides)> {
        let file: Self = manifest.parse()?;
        let has_own_sources = self.sources.is_empty();
        if has_own_sources && file.sources.is_empty() {
            return Err(Error::input(manifest.path(), "the manifest lists no `sources`"));
        }
        let beside = |path: PathBuf| manifest.folder().join(path);
        let all_beside = |paths: Vec<PathBuf>| paths.into_iter().map(beside).collect();
        let placed = |sources: Vec<SourceSpec>| {
            sources.into_iter().map(|source| source.in_manifest(manifest.folder())).collect()
        };
        let caps = Caps::default();
        let mut flags = Overrides::default();
        let options = Self {
            sources: flags.choose_sources(INPUT, self.sources, placed(file.sources)),
            indexing: flags.choose_sources("--indexing", self.indexing, placed(file.indexing)),
            // What a manifest says of its own sources does not hold of others.
            pmids: flags.switch("--pmids", self.pmids, file.pmids && has_own_sources),
            encoding: flags.choose("--encoding", self.encoding, file.encoding, None),
            out: flags.choose_path("--out", self.out, Some(beside(file.out.unwrap_or(DEFAULT_OUT.into())))),
            method: flags.choose("--method", self.method, file.method, Some(Method::default())),
            window: flags.choose("--window", self.window, file.window, Some(Window::default())),
            features: flags.choose("--features", self.features, file.features, Some(FeatureSet::default())),
            vocabulary: flags.choose_path("--vocabulary", self.vocabulary, file.vocabulary.map(beside)),
            lexicon: flags.choose_path("--lexicon", self.lexicon, file.lexicon.map(beside)),
            exclude: flags.add_paths("--exclude", self.exclude, all_beside(file.exclude)),
            min_count: flags.choose("--min-count", self.min_count, file.min_count, Some(1)),
            min_documents: flags.choose("--min-documents", self.min_documents, file.min_documents, Some(1)),
            no_indexing: flags.switch("--no-indexing", self.no_indexing, file.no_indexing),
            labels: flags.add_paths("--labels", self.labels, all_beside(file.labels)),
            sample: flags.choose("--sample", self.sample, file.sample, Some(caps.sample)),
            max_words: flags.choose("--max-words", self.max_words, file.max_words, Some(caps.words)),
            citations_a_concept: flags.choose(
                "--citations-a-concept",
                self.citations_a_concept,
                file.citations_a_concept,
                Some(caps.citations_a_concept),
            ),
            held_out: flags.choose("--held-out", self.held_out, file.held_out, caps.held_out),
            work: self.work.or(file.work.map(beside)),
            memory: self.memory.or(file.memory),
            threads: self.threads.or(file.threads),
            max_damaged: self.max_damaged.or(file.max_damaged),
            allow_wsd: self.allow_wsd || file.allow_wsd,
            allow_missing: self.allow_missing || file.allow_missing,
            publish: file.publish,
            always_publish: self.always_publish,
            no_publish: self.no_publish || file.no_publish && !self.always_publish,
            manifest: Some(manifest.path().into()),
        };
        Ok((options, flags))
    }
}
