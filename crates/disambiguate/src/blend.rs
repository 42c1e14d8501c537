//! The default method, which `sensemill-blend` implements.

use sensemill_blend::Blend;
use sensemill_core::{Document, Result};
use sensemill_vocabulary::Vocabulary;

use crate::decision::{Classifier, Decision, Evidence, Scorer, Sink};

const PREFETCHED_SPANS: usize = 64;

pub(crate) struct BlendClassifier {
    pub(crate) blend: Blend,
    pub(crate) vocabulary: Option<Vocabulary>,
}

impl Classifier for BlendClassifier {
    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(sensemill_blend::Scorer::new(&self.blend, self.vocabulary.as_ref()))
    }
}

impl Scorer for sensemill_blend::Scorer<'_> {
    fn decide(&mut self, document: &Document, spans: &[usize], explain: bool, each: Sink<'_>) -> Result<()> {
        let mut reading = self.read(document)?;
        for (at, &span) in spans.iter().enumerate() {
            if at.is_multiple_of(PREFETCHED_SPANS) {
                reading
                    .prefetch(spans[at..].iter().take(PREFETCHED_SPANS).map(|&span| &document.spans()[span]));
            }
            let span = &document.spans()[span];
            let mut scores: Vec<f64> = reading.score(span)?.iter().map(|&score| score.into()).collect();
            let none = scores.pop().unwrap_or_default();
            let mut decision = Decision::with_none(scores, none);
            if explain {
                let reasons = reading.explain(span)?.into_iter();
                decision.evidence.extend(reasons.map(|reason| Evidence {
                    feature: reason.words,
                    favours: reason.favours,
                    weight: reason.weight.into(),
                }));
            }
            each(decision)?;
        }
        Ok(())
    }
}
