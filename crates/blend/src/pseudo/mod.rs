//! Pseudo-labelled examples, made from citations that the profiles have not seen.
//!
//! An unambiguous name, or a definition, tells what a mention means. Each of the [`recipes`] hides that, and
//! gives the mention rivals from the corpus's own [`pool`]. What is left is a question with a known answer.

pub mod case;
mod citation;
mod excerpt;
mod maker;
mod pool;
mod recipes;

use sensemill_core::Result;
use sensemill_corpus::Corpus;

use crate::knowledge::Knowledge;
use case::Case;
use citation::Citation;
use maker::Maker;
use pool::Pool;

/// The cases of the citations whose hash is below `limit`, in an order that depends only on those.
pub fn make_cases(corpus: &Corpus, limit: u64, knowledge: Knowledge<'_>, memory: usize) -> Result<Vec<Case>> {
    if limit == 0 {
        return Ok(Vec::new());
    }
    let pool = Pool::collect(corpus, limit, knowledge, memory)?;
    let start = || Ok((Maker::new(knowledge, memory), Vec::new()));
    let workers = corpus.scan(
        |hash| hash < limit,
        start,
        |(maker, cases), citation| {
            let hash = citation.hash;
            cases
                .push((hash, recipes::apply_all(Citation::read(maker, &pool, citation.document()?, hash)?)?));
            Ok(())
        },
    )?;
    let mut cases: Vec<_> = workers.into_iter().flat_map(|(_, cases)| cases).collect();
    cases.sort_unstable_by_key(|(hash, _)| *hash);
    Ok(cases.into_iter().flat_map(|(_, cases)| cases).collect())
}
