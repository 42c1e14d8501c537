//! Adding the method to a model: [`profiles`] first, then weights that suit them, then what [`indexing`] teaches.

mod bags;
mod census;
mod cluster;
mod concepts;
mod cues;
mod digest;
mod doubt;
mod entries;
mod headings;
mod indexing;
mod mention;
mod name;
mod owners;
mod profiles;
mod selection;
mod tally;
mod terms;
mod training;

use sensemill_core::Result;
use sensemill_corpus::Corpus;
use sensemill_disk::Workspace;
use sensemill_model::{Model, ModelWriter};
use sensemill_vocabulary::Vocabulary;

use crate::blend::{Blend, Section};
use crate::caps::Caps;
use crate::fit::fit;
use crate::knowledge::Knowledge;
use crate::profile::stored::Profiles;
use crate::pseudo::make_cases;
use crate::weights::Weights;
pub use indexing::Trained;
use training::{Training, held_out_limit};

/// How strongly a build's weights are drawn to the defaults, and the defaults to zero.
const PULL_TO_DEFAULTS: f32 = 15.0;
const PULL_TO_ZERO: f32 = 0.5;

/// Weights with no default, which each build must learn: whether concepts with no definition are the common
/// ones, and how often a short form's sense that nothing is known of is wrong.
const OF_EACH_VOCABULARY: [&str; 2] = ["choice/undefined/", "fit/unseen/bare-short-form"];

/// Learns from the citations, on the current rayon pool, and adds the result to a model.
pub fn train(
    corpus: &Corpus,
    vocabulary: Option<&Vocabulary>,
    caps: Caps,
    use_indexing: bool,
    space: &Workspace,
    writer: &mut ModelWriter,
) -> Result<Trained> {
    let model = writer.preview()?;
    let training = Training {
        corpus,
        vocabulary,
        normaliser: model.normaliser(),
        type_codes: model.type_codes(),
        min_documents: model.summary().settings.min_documents,
        caps,
        uses_indexing: use_indexing && corpus.has_indexing(),
        held_out_limit: held_out_limit(corpus, caps),
        space,
    };
    let (profiles, settled) = profiles::learn(training, writer.blocks())?;

    let draft = writer.preview()?;
    let mut blend =
        Blend::new(&draft, Profiles::open(draft.file(), profiles.clone())?, Weights::defaults().clone())?;
    let knowledge = Knowledge { learnt: &blend.learnt, vocabulary };
    let cases = make_cases(corpus, training.held_out_limit, knowledge, space.memory_a_thread() / 4)?;
    blend.weights = fit(&cases, Weights::defaults(), PULL_TO_DEFAULTS)?;
    drop(cases);
    writer.add_section(Section::NAME, &Section { profiles, caps, weights: blend.weights() })?;

    match indexing::learn(training, &blend, settled, writer.blocks())? {
        Some((layer, trained)) => layer.add_to(writer, 0).map(|()| trained),
        None => Ok(Trained::default()),
    }
}

/// Fits weights from nothing to the held-out citations of some builds, each a model with its corpus and its
/// vocabulary. That is how the shipped defaults are made.
pub fn fit_defaults(builds: &[(Model, Corpus, Vocabulary)]) -> Result<Vec<(String, f32)>> {
    let mut cases = Vec::new();
    for (model, corpus, vocabulary) in builds {
        let blend = Blend::open(model)?;
        let caps = model.section(Section::NAME)?.map(|section: Section| section.caps).unwrap_or_default();
        let knowledge = Knowledge { learnt: &blend.learnt, vocabulary: Some(vocabulary) };
        cases.extend(make_cases(corpus, held_out_limit(corpus, caps), knowledge, usize::MAX)?);
    }
    let mut weights = fit(&cases, &Weights::from_named(&[]), PULL_TO_ZERO)?.to_named();
    weights.retain(|(name, _)| !OF_EACH_VOCABULARY.iter().any(|start| name.starts_with(start)));
    Ok(weights)
}
