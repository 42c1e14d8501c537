//! A model's counts, terms and profiles as open tables. Rows stream from the mapped model, so memory stays flat.

mod format;
mod learnt;
mod parquet;
mod table;
mod tsv;

use std::path::Path;

use sensemill_blend::Blend;
use sensemill_core::Result;
use sensemill_disk::AtomicFile;
use sensemill_model::{Method, Model, exported_name};
use sensemill_vocabulary::Vocabulary;

pub use format::Format;
use table::{Cell, Column, Kind, Table};

const COUNTS: &[Column] = &[("feature", Kind::Text), ("type", Kind::Text), ("count", Kind::Count)];
const FEATURES: &[Column] = &[("feature", Kind::Text), ("documents", Kind::Count), ("count", Kind::Count)];
const PRIORS: &[Column] = &[
    ("type", Kind::Text),
    ("tui", Kind::Text),
    ("name", Kind::Text),
    ("centres", Kind::Count),
    ("prior", Kind::Share),
    ("feature_total", Kind::Count),
];

/// Writes `counts`, `features`, `priors`, `terms` and `profiles` into `folder`. None takes its name until all are
/// whole. The last two are empty for a model without `blend`, so that no earlier export's are left.
pub fn export(model: &Model, vocabulary: Option<&Vocabulary>, folder: &Path, format: Format) -> Result<()> {
    let create = |name, columns| format.create(folder, name, columns);
    let mut tables = [
        create("counts", COUNTS)?,
        create("features", FEATURES)?,
        create("priors", PRIORS)?,
        create("terms", learnt::TERMS)?,
        create("profiles", learnt::PROFILES)?,
    ];
    let [counts, features, priors, terms, profiles] = &mut tables;
    write_counts(model, &mut **counts, &mut **features)?;
    write_priors(model, &mut **priors)?;
    if model.summary().settings.method == Method::Blend {
        let blend = Blend::open(model)?;
        learnt::write_terms(&blend, vocabulary, &mut **terms)?;
        learnt::write_profiles(&blend, vocabulary, &mut **profiles)?;
    }
    let files = tables.into_iter().map(Table::finish).collect::<Result<Vec<_>>>()?;
    files.iter().try_for_each(AtomicFile::sync)?;
    files.into_iter().try_for_each(AtomicFile::commit)
}

fn write_counts(model: &Model, counts: &mut dyn Table, features: &mut dyn Table) -> Result<()> {
    model.for_each_feature(|name, of_feature| {
        let name = exported_name(name);
        let mut total = 0u64;
        for (semantic_type, count) in of_feature.iter() {
            total = total.saturating_add(count);
            counts.push(&[
                Cell::Text(&name),
                Cell::Text(semantic_type.abbreviation()),
                Cell::Count(count),
            ])?;
        }
        features.push(&[Cell::Text(&name), Cell::Count(of_feature.documents()), Cell::Count(total)])
    })
}

fn write_priors(model: &Model, priors: &mut dyn Table) -> Result<()> {
    let all: f64 = model.types().map(|semantic_type| model.centres(semantic_type) as f64).sum();
    model.types().try_for_each(|semantic_type| {
        priors.push(&[
            Cell::Text(semantic_type.abbreviation()),
            Cell::Text(semantic_type.tui().unwrap_or_default()),
            Cell::Text(semantic_type.name()),
            Cell::Count(model.centres(semantic_type)),
            Cell::Share(model.centres(semantic_type) as f64 / all),
            Cell::Count(model.feature_total(semantic_type)),
        ])
    })
}
