//! What `evaluate` and `analyze` found on a test set.

use sensemill_analyze::Analysis;
use sensemill_evaluate::{Evaluation, GoldSet, Mistake, Published, Scores, WindowStudy};
use serde::Serialize;

/// A test set, and what the methods made of it.
#[derive(Debug, Serialize)]
pub struct Tested {
    /// The test set.
    #[serde(skip)]
    pub gold: GoldSet,
    /// The name of the method that the report is about. Others are shown beside it.
    #[serde(skip)]
    pub method: String,
    /// Every method's results.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// Other people's figures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published: Option<Published>,
    /// Fan and Friedman's tables.
    #[serde(rename = "first_paper", skip_serializing_if = "Option::is_none")]
    pub window_study: Option<WindowStudy>,
    /// The errors that the method was surest of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub worst_errors: Vec<Mistake>,
    /// The coverage paper's study.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub analysis: Option<Analysis>,
}

impl Tested {
    /// The results of the method that the report is about, if it applied.
    pub fn scores(&self) -> Option<&Scores> {
        self.evaluation.scores(&self.method)
    }
}
