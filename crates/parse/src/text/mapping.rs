//! What the readers of text share: from a record's passages to a mapped document.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use sensemill_core::{Document, Identity, Result};
use sensemill_mapper::{Mapper, Mention};
use sensemill_vocabulary::Vocabulary;

use crate::Batch;

pub(crate) const NEEDS_VOCABULARY: &str = "text has to be mapped to concepts: give --vocabulary a folder of UMLS files, a table of concepts, or the \
     file that `sensemill index` makes of either";

/// A byte of running text becomes about this many bytes of words, spans and senses, the mapper's among them.
pub(super) const EXPANSION: usize = 24;

/// A mapper for each thread, kept from chunk to chunk and from file to file for the words it remembers.
#[derive(Debug)]
pub(crate) struct Mappers {
    pub(crate) vocabulary: Option<Vocabulary>,
    memory: usize,
    skips_context: bool,
    idle: Mutex<BTreeMap<Option<usize>, Mapper>>,
}

impl Mappers {
    pub(crate) fn new(vocabulary: Option<Vocabulary>, memory: usize) -> Self {
        Self { vocabulary, memory, skips_context: false, idle: Mutex::default() }
    }

    pub(crate) fn without_context(&self) -> Self {
        Self { skips_context: true, ..Self::new(self.vocabulary.clone(), self.memory) }
    }

    pub(super) fn with(&self, work: impl FnOnce(&mut Mapper) -> Result<()>) -> Result<()> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let thread = rayon::current_thread_index();
        let mapper = idle().remove(&thread);
        let mut mapper = mapper.unwrap_or_else(|| Mapper::within(self.vocabulary.as_ref(), self.memory));
        mapper.skips_context = self.skips_context;
        work(&mut mapper)?;
        idle().insert(thread, mapper);
        Ok(())
    }
}

/// A citation's text: its parts with a blank between them, each starting a sentence.
#[derive(Clone, Debug, Default)]
pub struct Passages {
    /// The whole text.
    pub text: String,
    /// The byte at which each part starts.
    pub starts: Vec<usize>,
}

impl Passages {
    pub(super) fn of<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut passages = Self::default();
        parts.into_iter().for_each(|part| passages.start().push_str(part));
        passages
    }

    /// Starts a part, and gives the text to append it to.
    pub(super) fn start(&mut self) -> &mut String {
        if !self.starts.is_empty() {
            self.text.push(' ');
        }
        self.starts.push(self.text.len());
        &mut self.text
    }
}

/// Maps a citation and adds it to the batch. `mentions` is `None` where the input leaves them to the mapper.
pub(super) fn keep<'b>(
    batch: &'b mut Batch,
    mapper: &mut Mapper,
    identity: Identity<'_>,
    passages: &Passages,
    mentions: Option<&[Mention]>,
) -> Result<&'b mut Document> {
    let document = batch.start();
    document.identify(identity);
    document.has_given_mentions = mentions.is_some();
    document.push_text(&passages.text);
    document.passages.extend(&passages.starts);
    mapper.map(document, &passages.starts, mentions.unwrap_or_default())?;
    Ok(batch.keep())
}
