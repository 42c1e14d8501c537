//! Fan and Friedman's experiment: a model for each window, with types and without, from one parse of a corpus.

use std::path::PathBuf;

use bytesize::ByteSize;
use sensemill_build::{Build, SourceSpec};
use sensemill_core::Result;
use sensemill_disambiguate::{Method, Model, Options};
use sensemill_evaluate::{Entrant, Evaluation, Published, Role, WindowStudy};
use sensemill_extract::{FeatureSet, Window};

use super::methods::{Methods, baseline};
use crate::progress;

const FEATURE_SETS: [FeatureSet; 2] = [FeatureSet::Terms, FeatureSet::TermsAndTypes];

#[derive(clap::Args)]
#[command(next_help_heading = "Fan and Friedman's tables")]
pub struct Windows {
    /// Train a model for each window on these inputs, with types and without, and test them all
    #[arg(long, value_name = "INPUT", num_args = 1.., conflicts_with_all = ["model", "methods", "all_similarities"])]
    corpus: Vec<SourceSpec>,
    /// The windows
    #[arg(
        long,
        value_name = "N",
        value_delimiter = ',',
        default_value = "1,3,5,sentence",
        requires = "corpus"
    )]
    windows: Vec<Window>,
    /// Where the parsed corpus and the models are kept between runs
    #[arg(long, value_name = "DIR", default_value = "windows.work", requires = "corpus")]
    work: PathBuf,
    /// The most memory for training
    #[arg(long, value_name = "SIZE", requires = "corpus")]
    memory: Option<ByteSize>,
    /// A file of PMIDs to leave out of training; may be repeated
    #[arg(long, value_name = "PMIDS", requires = "corpus")]
    exclude: Vec<PathBuf>,
}

impl Windows {
    pub fn are_wanted(&self) -> bool {
        !self.corpus.is_empty()
    }

    /// From the narrowest, each once.
    fn windows(&self) -> Vec<Window> {
        let mut windows = self.windows.clone();
        windows.sort_by_key(|&window| (window.reach(), window == Window::Sentence));
        windows.dedup();
        windows
    }

    /// Builds the models. The paper's best setting comes first, and the baseline last.
    pub fn entrants(&self, methods: &Methods, options: &Options) -> Result<Vec<Entrant>> {
        let mut entrants = Vec::new();
        let display = progress::Display::new();
        for (window, features) in
            self.windows().into_iter().flat_map(|window| FEATURE_SETS.map(|set| (window, set)))
        {
            let name = name(window, features);
            let out = self.work.join(format!("window-{window}-{features}.smm"));
            let build = Build::new(sensemill_build::Options {
                sources: self.corpus.clone(),
                out: Some(out.clone()),
                work: Some(self.work.join("shards")),
                memory: self.memory,
                threads: methods.reading.threads,
                method: Some(Method::Types),
                window: Some(window),
                features: Some(features),
                vocabulary: methods.reading.vocabulary.clone(),
                exclude: self.exclude.clone(),
                allow_missing: true,
                ..Default::default()
            })?;
            let report = build.run(&display)?;
            sensemill_build::Observer::message(
                &display,
                &format!("{name}: {}", crate::commands::build::summary(&report)),
            );
            let options = Options {
                method: Some(Method::Types),
                model: Some(Model::open(&out)?.into()),
                ..options.clone()
            };
            let is_best = (window, features) == Default::default();
            entrants
                .insert(if is_best { 0 } else { entrants.len() }, Entrant::new(name, Role::Method, options)?);
        }
        entrants.push(baseline(entrants[0].disambiguator.options())?);
        Ok(entrants)
    }

    /// `None` unless the models were built and apply to the test set.
    pub fn tables(&self, evaluation: &Evaluation, published: Option<&Published>) -> Option<WindowStudy> {
        let column = |name: &str| evaluation.scores(name).map(Into::into);
        let windows = self.windows().into_iter().map(|window| {
            let [terms, with_types] = FEATURE_SETS.map(|features| column(&name(window, features)));
            Some((window.to_string(), [terms?, with_types?]))
        });
        let published = published.iter().flat_map(|published| &published.columns).cloned().map(Into::into);
        let windows = windows.collect::<Option<_>>()?;
        Some(WindowStudy::new(column(&Method::Baseline.to_string())?, published.collect(), windows))
    }
}

/// The paper's headings, with `+T` for its right-hand columns.
fn name(window: Window, features: FeatureSet) -> String {
    let types = if features == FeatureSet::TermsAndTypes { "+T" } else { "" };
    match window {
        Window::Terms(terms) => format!("W{terms}{types}"),
        Window::Sentence => format!("S{types}"),
    }
}
