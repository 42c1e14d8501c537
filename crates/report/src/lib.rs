//! Shows what `evaluate` and `analyze` found: as text, JSON, CSV files and one self-contained HTML page.
//!
//! Each table is built once and then written in every form, so the forms cannot disagree. [`Knowledge`] is what
//! `show` prints.

mod analysis;
mod evaluation;
mod figures;
mod knowledge;
mod linking;
mod page;
mod plot;
mod remarks;
mod table;
mod tested;
mod window_study;

use std::fmt;
use std::io::Write;
use std::path::Path;

use sensemill_analyze::Vagueness;
use sensemill_core::{Error, IoContext, Result};
use sensemill_disk::{AtomicFile, check_output};
use sensemill_evaluate::{Linking, Scores};
use serde::Serialize;

pub use knowledge::Knowledge;
use page::Page;
use table::{Shown, Table};
pub use tested::Tested;

/// Everything that one command found. It displays as the tables for a terminal.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// The page's heading.
    #[serde(skip)]
    pub title: String,
    /// `None` for the study of a vocabulary alone.
    #[serde(flatten)]
    pub tested: Option<Tested>,
    /// The figures from raw text.
    #[serde(flatten)]
    pub linking: Option<Linking>,
    /// Which terms are vague.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vagueness: Option<Vagueness>,
}

/// A method that does not apply has no accuracy, but the fields are always there.
#[derive(Serialize)]
#[serde(untagged)]
enum Headline<'a> {
    Scored(&'a Scores),
    NotApplicable { method: &'a str, instances: usize, accuracy: (), macro_accuracy: () },
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    headline: Option<Headline<'a>>,
    #[serde(flatten)]
    report: &'a Report,
}

impl Report {
    /// One object, with the figures of the method that the report is about at its top level.
    pub fn json(&self) -> impl Serialize {
        let headline = self.tested.as_ref().map(|tested @ Tested { method, gold, .. }| {
            let instances = gold.instances.len();
            let accuracy = ();
            let macro_accuracy = ();
            tested.scores().map_or(
                Headline::NotApplicable { method, instances, accuracy, macro_accuracy },
                Headline::Scored,
            )
        });
        Json { headline, report: self }
    }

    /// What the user must know before trusting the figures.
    pub fn warnings(&self) -> Vec<String> {
        self.tested.iter().flat_map(remarks::warnings).collect()
    }

    /// Refuses a folder in which `report.html` or `report.json` is an input, or another program's.
    pub fn check_folder(folder: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
        let has = |head: &[u8], part: &str| head.windows(part.len()).any(|window| window == part.as_bytes());
        let is_json =
            |head: &[u8]| ["\"method\"", "\"gold\"", "\"vagueness\""].iter().any(|key| has(head, key));
        check_output(
            &folder.join("report.html"),
            "a report",
            |head| has(head, "<title>sensemill on "),
            inputs,
        )?;
        check_output(&folder.join("report.json"), "a report", is_json, inputs)
    }

    /// Writes `report.html`, `report.json` and a CSV file for each table. All are drafted before any appears.
    pub fn write(&self, folder: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
        let draft = |name: String, bytes: &[u8]| {
            let path = folder.join(name);
            let mut file = AtomicFile::create(&path)?;
            file.write_all(bytes).cannot("write", &path).and_then(|()| file.sync()).map(|()| file)
        };
        let mut tables = self.tables();
        tables.extend(self.tested.iter().map(evaluation::instances));
        for table in &tables {
            // The columns that follow the first two differ with the flags.
            let start = table.columns[..2].join(",");
            let path = folder.join(format!("{}.csv", table.id));
            check_output(&path, "a table of a report", |head| head.starts_with(start.as_bytes()), inputs)?;
        }
        let mut files = vec![
            AtomicFile::with_json(&folder.join("report.json"), &self.json())?,
            draft("report.html".into(), self.page(&tables).as_bytes())?,
        ];
        for table in &tables {
            files.push(draft(format!("{}.csv", table.id), &table.csv().map_err(Error::refused)?)?);
        }
        files.into_iter().try_for_each(AtomicFile::commit)
    }

    fn page(&self, tables: &[Table]) -> String {
        let page = Page {
            title: &self.title,
            facts: self.facts(),
            warnings: self.warnings(),
            tested: self.tested.as_ref(),
            tables,
        };
        page::html(&page).into_string()
    }

    fn facts(&self) -> Vec<String> {
        self.tested
            .iter()
            .flat_map(remarks::facts)
            .chain(self.linking.iter().map(linking::fact))
            .chain(self.vagueness.iter().map(remarks::vagueness))
            .collect()
    }

    fn tables(&self) -> Vec<Table> {
        let mut tables = Vec::new();
        if let Some(tested) = &self.tested {
            tables.extend(evaluation::tables(tested));
            tables.extend(
                tested
                    .window_study
                    .iter()
                    .flat_map(|tables| window_study::tables(tables, &tested.evaluation)),
            );
            tables.extend(tested.analysis.iter().flat_map(analysis::tables));
        }
        tables.extend(self.linking.iter().flat_map(linking::tables));
        let shown = if self.tested.is_some() { Shown::OnPage } else { Shown::Everywhere };
        tables.extend(self.vagueness.iter().map(|terms| Table { shown, ..analysis::vague_terms(terms) }));
        tables.retain(|table| !table.rows.is_empty());
        tables
    }
}

impl fmt::Display for Report {
    /// Long tables come first, so that the summary is what stays on the screen.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tables = self.tables();
        tables.retain(|table| table.shown == Shown::Everywhere);
        tables.sort_by_key(|table| table.rows.len() <= 24);
        tables.iter().try_for_each(|table| writeln!(f, "{table}"))?;
        self.facts().iter().try_for_each(|fact| writeln!(f, "{fact}"))
    }
}
