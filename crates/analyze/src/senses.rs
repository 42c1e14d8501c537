//! Each sense of a test set: how its texts read, and how often it was recognised.

use std::collections::BTreeMap;

use rayon::prelude::*;
use sensemill_core::Result;
use sensemill_evaluate::{GoldSet, Outcome};
use sensemill_vocabulary::Vocabulary;

use crate::features::Features;
use crate::tagger::Tagger;

/// A sense that is right in at least one instance.
#[derive(Clone, Debug, serde::Serialize)]
pub struct SenseProfile {
    /// Its term.
    pub term: String,
    /// Its identifier.
    pub cui: String,
    /// Its name, or nothing.
    pub name: String,
    /// In how many instances it is right.
    pub instances: usize,
    /// The method's accuracy on those.
    pub accuracy: f64,
    /// Its definitions, joined.
    pub definition_text: String,
    /// Their features.
    pub definition: Option<Features>,
    /// The mean features of those instances' texts.
    pub context: Option<Features>,
}

impl SenseProfile {
    /// In the order of their terms and CUIs.
    pub fn all(
        gold: &GoldSet,
        outcomes: &[Outcome],
        definitions: Option<&Vocabulary>,
        tagger: &Tagger,
    ) -> Result<Vec<Self>> {
        let texts: Vec<_> = gold.texts.par_iter().map(|text| Features::of(&text.text, tagger)).collect();
        let mut senses = BTreeMap::<_, Vec<_>>::new();
        for (instance, outcome) in
            gold.instances.iter().zip(outcomes).filter(|(instance, _)| instance.sense.is_some())
        {
            let key = (&instance.term, instance.sense_key(instance.sense));
            senses.entry(key).or_default().push((instance, outcome.credit(instance.sense)));
        }
        let profiles = senses.into_iter().map(|((term, (cui, _)), instances)| {
            let definition_text = definition_text(definitions, cui)?;
            let contexts: Vec<_> =
                instances.iter().filter_map(|(instance, _)| texts[instance.text]).collect();
            let first = instances[0].0;
            Ok(Self {
                term: term.clone(),
                cui: cui.into(),
                name: first.sense_name(first.sense).into(),
                instances: instances.len(),
                accuracy: instances.iter().map(|(_, credit)| credit).sum::<f64>() / instances.len() as f64,
                definition: Features::of(&definition_text, tagger),
                definition_text,
                context: Features::mean(&contexts),
            })
        });
        profiles.collect()
    }
}

/// A concept's definitions, joined. It is empty where there are none.
pub(crate) fn definition_text(vocabulary: Option<&Vocabulary>, cui: &str) -> Result<String> {
    let concept = vocabulary.map(|vocabulary| vocabulary.concept(cui)).transpose()?.flatten();
    Ok(concept.iter().flat_map(|concept| concept.definitions()).collect::<Vec<_>>().join(" "))
}
