//! What a user can ask of a build. Each option is both a flag and a key of the manifest.

use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use sensemill_core::{Error, Result};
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
    /// A file of PMIDs to leave out of training; may be repeated
    #[arg(long, value_name = "PMIDS")]
    pub exclude: Vec<PathBuf>,
    /// Prune features that were counted fewer times than this [default: 1]
    #[arg(long, value_name = "N")]
    pub min_count: Option<u64>,
    /// Prune features that are in fewer documents than this [default: 1]
    #[arg(long, value_name = "N")]
    pub min_documents: Option<u64>,
    /// Fail when more than this share of one shard's citations is damaged [default: 0.05]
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
    /// Do not publish the model, whatever the manifest says
    #[arg(long)]
    pub no_publish: bool,
}

pub(crate) const DEFAULT_OUT: &str = "model.smm";
const DEFAULT_MANIFEST: &str = "data-manifest.toml";

impl Options {
    /// Fills in what these options leave open from the manifest, if one applies.
    pub(crate) fn with_manifest(self) -> Result<(Self, Option<Manifest>)> {
        let path = match &self.manifest {
            Some(path) => path.clone(),
            None if !self.sources.is_empty() => return Ok((self, None)),
            None if Path::new(DEFAULT_MANIFEST).exists() => DEFAULT_MANIFEST.into(),
            None => {
                return Err(Error::refused(format!(
                    "no INPUT was given, and there is no {DEFAULT_MANIFEST} here"
                )));
            }
        };
        let manifest = Manifest::read(&path)?;
        let file: Self = manifest.parse()?;
        if self.sources.is_empty() && file.sources.is_empty() {
            return Err(Error::input(&path, "the manifest lists no `sources`"));
        }
        let folder = manifest.folder();
        let beside = |path: PathBuf| folder.join(path);
        let sources = file.sources.into_iter().map(|source| source.in_manifest(folder)).collect();
        let options = Self {
            sources: if self.sources.is_empty() { sources } else { self.sources },
            out: self.out.or(file.out.map(beside)).or(Some(beside(DEFAULT_OUT.into()))),
            work: self.work.or(file.work.map(beside)),
            memory: self.memory.or(file.memory),
            threads: self.threads.or(file.threads),
            method: self.method.or(file.method),
            window: self.window.or(file.window),
            features: self.features.or(file.features),
            vocabulary: self.vocabulary.or(file.vocabulary.map(beside)),
            lexicon: self.lexicon.or(file.lexicon.map(beside)),
            exclude: if self.exclude.is_empty() {
                file.exclude.into_iter().map(beside).collect()
            } else {
                self.exclude
            },
            min_count: self.min_count.or(file.min_count),
            min_documents: self.min_documents.or(file.min_documents),
            max_damaged: self.max_damaged.or(file.max_damaged),
            allow_wsd: self.allow_wsd || file.allow_wsd,
            allow_missing: self.allow_missing || file.allow_missing,
            publish: file.publish,
            no_publish: self.no_publish || file.no_publish,
            manifest: Some(path.clone()),
        };
        Ok((options, Some(manifest)))
    }
}
