//! Writing a model.

use std::path::Path;
use std::sync::Arc;

use sensemill_core::{IoContext, Normaliser, Result, Totals};
use sensemill_corpus::PmidBlock;
use sensemill_disk::{AtomicFile, Block, BlockFile, FileWriter, Root, TableIndex, sha256_of};
use sensemill_extract::FEATURE_VERSION;

use crate::root::{KIND, ModelRoot};
use crate::{Card, Model, Settings, Summary, VocabularyUsed};

/// The type model as a merge leaves it, with its blocks still in a temporary file in any order.
#[derive(Debug)]
pub struct TypeModel {
    /// The file that holds the blocks.
    pub file: Arc<BlockFile>,
    /// The table of features, one range of keys after another.
    pub ranges: Vec<TableIndex>,
    /// The surviving PMIDs, ascending.
    pub pmids: Vec<PmidBlock>,
    /// The totals of the surviving citations.
    pub totals: Totals,
    /// How many of those have a PMID.
    pub citations_with_pmid: u64,
    /// The types outside the Semantic Network, in the order of their codes.
    pub other_types: Vec<String>,
    /// For each type's code, the sum of its counts.
    pub feature_totals: Vec<u64>,
    /// As in [`Summary`].
    pub features: u64,
    /// As in [`Summary`].
    pub pairs: u64,
    /// As in [`Summary`].
    pub name_bytes: u64,
}

/// A model being written. It holds the type model from the start, and methods may add sections.
#[derive(Debug)]
pub struct ModelWriter {
    file: FileWriter,
    root: ModelRoot,
}

impl ModelWriter {
    /// Starts a model that will replace `path`, copying the type model's blocks in their canonical order.
    pub fn create(
        path: &Path,
        merged: TypeModel,
        settings: Settings,
        normaliser: &Normaliser,
        vocabulary: Option<VocabularyUsed>,
    ) -> Result<Self> {
        let file = FileWriter::create(path, KIND)?;
        let blocks = file.blocks();
        let mut pmids = merged.pmids;
        let mut bytes = Vec::new();
        let features = TableIndex::join(merged.ranges, &merged.file, blocks)?;
        for block in &mut pmids {
            merged.file.read(block.bitmap, &mut bytes)?;
            block.bitmap = blocks.add(&bytes)?;
        }
        let summary = Summary {
            settings,
            normaliser_version: Normaliser::VERSION,
            feature_version: FEATURE_VERSION,
            lexicon_forms: normaliser.lexicon().len() as u64,
            vocabulary,
            citations_without_pmid: merged.totals.citations.saturating_sub(merged.citations_with_pmid),
            totals: merged.totals,
            features: merged.features,
            pairs: merged.pairs,
            table_bytes: features.stored_bytes(),
            name_bytes: merged.name_bytes,
        };
        let root = ModelRoot {
            summary,
            other_types: merged.other_types,
            feature_totals: merged.feature_totals,
            features,
            pmids,
            lexicon: blocks.add(&normaliser.lexicon().to_vec().to_bytes()?)?,
            sections: Vec::new(),
            body: Block::default(),
        };
        Ok(Self { file, root })
    }

    /// Starts a model that will replace `path`, as a checked copy of the model at `base`. It takes constant memory.
    pub fn extend(base: &Path, path: &Path) -> Result<Self> {
        let base = BlockFile::open(base)?;
        let root: ModelRoot = base.root(KIND)?;
        Ok(Self { file: FileWriter::extend(path, KIND, &base, root.body)?, root })
    }

    /// The model as it stands, for training that builds on it.
    pub fn preview(&self) -> Result<Model> {
        Model::new(self.file.map()?, self.root.clone())
    }

    /// Where a section adds its own blocks and tables: from one thread, in a fixed order.
    pub fn blocks(&self) -> &BlockFile {
        self.file.blocks()
    }

    /// Stores a value for [`Model::section`].
    pub fn add_section(&mut self, name: &str, value: &impl Root) -> Result<()> {
        self.root.sections.push((name.into(), self.blocks().add(&value.to_bytes()?)?));
        Ok(())
    }

    /// Gives the model its name, beside the card that `complete` makes of a bare one. `built` is in RFC 3339 form.
    pub fn commit(self, built: String, complete: impl FnOnce(Card) -> Card) -> Result<Summary> {
        let (model, summary) = self.finish()?;
        let bytes = model.file().metadata().cannot("read", model.draft_path())?.len();
        let card = complete(Card::new(&summary, sha256_of(model.draft_path())?, bytes, built));
        let card = AtomicFile::with_json(&Card::path_for(model.path()), &card)?;
        // Whatever a full disk can fail comes before either file takes its name.
        card.sync()?;
        model.commit()?;
        card.commit().map(|()| summary)
    }

    /// Gives the file to commit, and the model's summary.
    pub fn finish(mut self) -> Result<(AtomicFile, Summary)> {
        self.root.body = self.blocks().whole()?;
        Ok((self.file.finish(&self.root)?, self.root.summary))
    }
}
