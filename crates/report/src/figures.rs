//! The page's figures.

use maud::{Markup, html};
use sensemill_analyze::{Analysis, Study};
use sensemill_evaluate::{Calibration, Evaluation, Precisions, Role, WindowResult, WindowStudy};

use crate::analysis::{VARIABLES, coherences, studies};
use crate::plot::{Axis, Plot, Series, heat_map};
use crate::tested::Tested;

pub(crate) fn figures(tested: &Tested) -> Markup {
    html! {
        @if let Some(paper) = &tested.window_study { (windows(paper, &tested.evaluation)) }
        (confidence(&tested.evaluation))
        @if let Some(analysis) = &tested.analysis {
            @for (text, study) in studies(analysis) { @if study.senses > 2 { (correlations(text, study)) } }
            @if !analysis.semantic_fields.is_empty() { (coherence(analysis)) }
        }
    }
}

fn heights(series: &[Series]) -> impl Iterator<Item = f64> {
    series.iter().flat_map(|series| &series.points).map(|point| point.1)
}

fn windows(paper: &WindowStudy, evaluation: &Evaluation) -> Markup {
    let figure = |id, title, measure, value: &dyn Fn(&Precisions) -> Option<f64>| {
        let line = |name: &str, is_reference, column: &dyn Fn(&WindowResult) -> Option<f64>| {
            let points = (0..)
                .map(f64::from)
                .zip(&paper.windows)
                .filter_map(|(at, window)| Some((at, column(window)?)));
            Series { name: name.into(), points: points.collect(), is_reference }
        };
        let series = [
            line("terms", false, &|window| value(&window.terms)),
            line("terms and types", false, &|window| value(&window.terms_and_types)),
            line("most frequent type", true, &|_| value(&paper.baseline)),
        ];
        let x = Axis::categories("window", paper.windows.iter().map(|window| window.window.clone()));
        Plot { id, title, x, y: Axis::around(measure, heights(&series)) }.lines(&series)
    };
    let accuracy =
        |of: &Precisions| evaluation.scores(&of.column.name).map(|scores| scores.measures.accuracy);
    html! {
        (figure("accuracy-by-window", "Accuracy by window", "accuracy", &accuracy))
        (figure("precision-by-window", "Precision by window", "mean precision over terms", &|of| of.precision.mean))
    }
}

fn confidence(evaluation: &Evaluation) -> Markup {
    let lines = |points: fn(&Calibration) -> Vec<(f64, f64)>| -> Vec<_> {
        let methods = evaluation.methods.iter().filter(|scores| scores.role == Role::Method);
        let series =
            methods.filter_map(|scores| Some((scores.method.clone(), points(scores.calibration.as_ref()?))));
        series.map(|(name, points)| Series { name, points, is_reference: false }).collect()
    };
    let mut reliability =
        lines(|of| of.reliability.iter().map(|bin| (bin.confidence, bin.accuracy)).collect());
    let coverage =
        lines(|of| of.accuracy_by_coverage.iter().map(|point| (point.coverage, point.accuracy)).collect());
    reliability.push(Series {
        name: "calibrated".into(),
        points: vec![(0.0, 0.0), (1.0, 1.0)],
        is_reference: true,
    });
    let whole = |title| Axis::around(title, [0.0, 1.0]);
    html! { @if !coverage.is_empty() {
        (Plot { id: "reliability", title: "Reliability", x: whole("confidence"), y: whole("accuracy") }.lines(&reliability))
        @let x = whole("share of instances answered");
        @let y = Axis::around("accuracy of the answers", heights(&coverage));
        (Plot { id: "accuracy-by-coverage", title: "Accuracy against coverage", x, y }.lines(&coverage))
    } }
}

fn correlations(text: &str, study: &Study) -> Markup {
    let cell = |row: usize, column: usize| {
        study.correlations[row][column].map(|of| (of.r, format!("p = {:.3}", of.p)))
    };
    heat_map(&format!("correlations-{text}"), &format!("Correlations: {text}"), &VARIABLES, cell)
}

fn coherence(analysis: &Analysis) -> Markup {
    let groups =
        [true, false].map(|is_right| coherences(&analysis.semantic_fields, is_right).collect::<Vec<_>>());
    let x = Axis::categories("decisions", ["right", "wrong"].map(String::from));
    let y = Axis::around("coherence", groups.concat());
    Plot { id: "coherence-boxes", title: "Coherence of semantic fields", x, y }.boxes(&groups)
}
