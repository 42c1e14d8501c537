//! The two baselines that need nothing but the test set.

use hashbrown::HashMap;

use crate::gold::GoldSet;
use crate::measures::Outcome;

/// The candidate that the set lists first.
pub(crate) fn first_sense(gold: &GoldSet) -> Vec<Outcome> {
    vec![Outcome { best: vec![0], is_none: false, confidence: 1.0 }; gold.instances.len()]
}

/// The sense that is most often right for the term in this very set. Of equals it is the first, so that the
/// baseline always answers, as the coverage paper's does.
pub(crate) fn majority(gold: &GoldSet) -> Vec<Outcome> {
    let mut times_right = HashMap::<_, u64>::new();
    for instance in &gold.instances {
        *times_right.entry((&instance.term, instance.sense_key(instance.sense))).or_default() += 1;
    }
    let outcomes = gold.instances.iter().map(|instance| {
        let count =
            |&candidate: &usize| times_right.get(&(&instance.term, instance.sense_key(Some(candidate))));
        let best = (0..instance.mention.candidates.len()).rev().max_by_key(count);
        let is_none =
            times_right.get(&(&instance.term, instance.sense_key(None))) > best.as_ref().and_then(count);
        Outcome { best: best.into_iter().collect(), is_none, confidence: 1.0 }
    });
    outcomes.collect()
}
