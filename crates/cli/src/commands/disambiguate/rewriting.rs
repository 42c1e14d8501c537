//! `--format mmo`.

use std::collections::HashSet;

use sensemill_core::Result;
use sensemill_disambiguate::{Disambiguator, Session};
use sensemill_parse::{Batch, Chunk, Stage};

pub struct Rewriting<'a> {
    pub disambiguator: &'a Disambiguator,
}

/// A chunk without its losing mappings.
#[derive(Default)]
pub struct Rewritten {
    batch: Batch,
    pub bytes: Vec<u8>,
}

impl AsRef<Batch> for Rewritten {
    fn as_ref(&self) -> &Batch {
        &self.batch
    }
}

impl<'a> Stage for Rewriting<'a> {
    type Scratch = Session<'a>;
    type Product = Rewritten;

    fn scratch(&self) -> Session<'a> {
        self.disambiguator.session()
    }

    fn process(&self, chunk: &Chunk, session: &mut Session<'a>, product: &mut Rewritten) -> Result<()> {
        let Rewritten { batch, bytes } = product;
        batch.mappings.get_or_insert_default();
        chunk.parse(batch)?;
        let mut losers = HashSet::new();
        for (index, document) in batch.documents().iter().enumerate() {
            session.for_each_answer(document, |answer| {
                let mention = document.spans()[answer.span].mention;
                let lost = (0..answer.candidates.len()).filter(|&sense| answer.has_lost(sense));
                losers.extend(lost.map(|sense| (index, mention, sense as u32)));
                Ok(())
            })?;
        }
        bytes.clear();
        if let Some(mappings) = &batch.mappings {
            let has_lost = |document, mention, sense| losers.contains(&(document, Some(mention), sense));
            mappings.rewrite(chunk.bytes(), has_lost, bytes);
        }
        Ok(())
    }
}
