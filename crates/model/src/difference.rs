//! What changed between two models.

use std::collections::BTreeMap;

use sensemill_core::{Result, SemanticType};
use serde::Serialize;
use serde_json::Value;

use crate::{Model, Summary};

/// The differences between an old model and a new one.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// Whether their bytes are the same.
    pub identical: bool,
    /// How they were made.
    pub settings: Vec<Change>,
    /// How much they hold.
    pub totals: Vec<Change>,
    /// The counts that moved most, largest first.
    pub shifts: Vec<Shift>,
}

/// A field of the [`Summary`] that differs.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// The field.
    pub name: String,
    /// Its old value.
    pub old: Value,
    /// Its new value.
    pub new: Value,
}

/// A count that moved.
#[derive(Clone, Debug, Serialize)]
pub struct Shift {
    /// The feature.
    pub feature: String,
    /// The type that it was counted with.
    #[serde(rename = "type")]
    pub semantic_type: SemanticType,
    /// The old count.
    pub old: u64,
    /// The new count.
    pub new: u64,
    /// How many standard deviations the new count lies from what the type's growth alone would give.
    pub score: f64,
}

impl Difference {
    /// Compares every count, and keeps the `top` largest shifts.
    pub fn between(old: &Model, new: &Model, top: usize) -> Result<Self> {
        let ([before, after], mut changes) = ([old, new].map(|model| fields(model.summary())), Vec::new());
        for name in before.keys().chain(after.keys().filter(|name| !before.contains_key(*name))) {
            let [old, new] = [&before, &after].map(|fields| fields.get(name).cloned().unwrap_or_default());
            changes.extend((old != new).then(|| Change { name: name.clone(), old, new }));
        }
        let is_setting = |change: &Change| {
            ["settings", "vocabulary", "lexicon"].iter().any(|part| change.name.starts_with(part))
        };
        let (settings, totals) = changes.into_iter().partition(is_setting);
        let identical = old.file().bytes() == new.file().bytes();
        Ok(Self { identical, settings, totals, shifts: shifts(old, new, top)? })
    }
}

/// A summary's fields, with nested ones named `outer.inner`.
fn fields(summary: &Summary) -> BTreeMap<String, Value> {
    let Ok(Value::Object(outer)) = serde_json::to_value(summary) else { return BTreeMap::new() };
    let flattened = outer.into_iter().flat_map(|(name, value)| match value {
        Value::Object(inner) => {
            inner.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect()
        }
        value => vec![(name, value)],
    });
    flattened.collect()
}

fn shifts(old: &Model, new: &Model, top: usize) -> Result<Vec<Shift>> {
    let mut largest = Vec::new();
    let mut floor = 0.0;
    let trim = |shifts: &mut Vec<Shift>| {
        shifts.sort_by(|a, b| b.score.abs().total_cmp(&a.score.abs()));
        shifts.truncate(top);
    };
    let mut consider = |feature: &str, semantic_type, before: u64, after: u64| {
        let [old_total, new_total] = [old, new].map(|model| 1.0 + model.feature_total(semantic_type) as f64);
        let share = new_total / (old_total + new_total);
        let both = before as f64 + after as f64;
        let score = (after as f64 - share * both) / (both * share * (1.0 - share)).sqrt();
        if before != after && score.abs() >= floor {
            largest.push(Shift { feature: feature.into(), semantic_type, old: before, new: after, score });
            if largest.len() / 2 > top {
                trim(&mut largest);
                floor = largest.last().map_or(f64::INFINITY, |least| least.score.abs());
            }
        }
    };
    old.for_each_feature(|feature, before| {
        let after = new.feature(feature)?;
        before
            .iter()
            .for_each(|(of, count)| consider(feature, of, count, after.map_or(0, |after| after.with(of))));
        Ok(())
    })?;
    new.for_each_feature(|feature, after| {
        let before = old.feature(feature)?;
        let added = after.iter().filter(|&(of, _)| before.is_none_or(|before| before.with(of) == 0));
        added.for_each(|(of, count)| consider(feature, of, 0, count));
        Ok(())
    })?;
    trim(&mut largest);
    Ok(largest)
}
