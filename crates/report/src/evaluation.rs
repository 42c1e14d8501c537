//! The tables of an evaluation.

use sensemill_evaluate::{Comparison, Evaluation, Interval, Measures, Role, Scores, TermScores};

use crate::table::{Cell, Shown, Table, row};
use crate::tested::Tested;

pub(crate) fn tables(tested: &Tested) -> [Table; 6] {
    let mut tables = [
        methods(&tested.evaluation),
        paper_measures(&tested.evaluation),
        comparisons(&tested.evaluation),
        terms(tested),
        all_terms(&tested.evaluation),
        none_of_these(&tested.evaluation),
    ];
    if tested.window_study.is_some() || tested.analysis.is_some() {
        tables[1..4].iter_mut().for_each(|table| table.shown = Shown::OnPage);
    }
    tables
}

fn ends(interval: Option<Interval>) -> Vec<Cell> {
    row![interval.map(|ends| ends[0]), interval.map(|ends| ends[1])]
}

fn methods(evaluation: &Evaluation) -> Table {
    let abstains = evaluation.methods.iter().any(|scores| scores.measures.abstentions > 0);
    let row = |scores: &Scores| {
        let Measures { accuracy, ties, abstentions, answered_accuracy, .. } = scores.measures;
        let parts = [
            row![&*scores.method, accuracy],
            ends(scores.accuracy_interval),
            row![scores.macro_accuracy],
            ends(scores.macro_accuracy_interval),
            row![ties],
            if abstains { row![abstentions, answered_accuracy] } else { row![] },
            row![
                scores.calibration.as_ref().map(|calibration| calibration.calibration_error),
                scores.confidently_wrong
            ],
        ];
        parts.concat()
    };
    let answered = if abstains { "abstentions|answered|" } else { "" };
    Table {
        note: "Low and high bound a 95% bootstrap interval. Macro is the mean over terms. ECE is the \
               expected calibration error. The last column is the share of instances that got a wrong answer \
               with a probability of 0.9 or more.",
        rows: evaluation.methods.iter().map(row).collect(),
        ..Table::new(
            "methods",
            "Methods",
            &format!("method|accuracy|low|high|macro|macro low|macro high|ties|{answered}ECE|wrong at 0.9"),
        )
    }
}

fn none_of_these(evaluation: &Evaluation) -> Table {
    let row = |scores: &Scores| {
        let none = scores.none?;
        Some(row![
            &*scores.method,
            none.instances,
            none.caught,
            none.answered_confidently,
            none.right_answers_lost
        ])
    };
    Table {
        note: "Of the mentions with no right candidate, the shares that were answered \"none of these\", and that \
               got a candidate at 0.9 or more. Then the share of right answers that became \"none of these\".",
        rows: evaluation.methods.iter().filter_map(row).collect(),
        ..Table::new("none", "None of these", "method|instances|caught|answered at 0.9|right answers lost")
    }
}

fn paper_measures(evaluation: &Evaluation) -> Table {
    let row = |scores @ Scores { measures: of, .. }: &Scores| {
        let middle = row![of.recall, of.weighted_precision, of.weighted_recall, of.weighted_f1];
        let first = row![&*scores.method, of.precision];
        [first, ends(scores.precision_interval), middle, ends(scores.weighted_f1_interval)].concat()
    };
    let columns = "method|precision|low|high|recall|weighted P|weighted R|weighted F1|F1 low|F1 high";
    Table {
        note: "Fan and Friedman's precision is right ÷ untied and its recall untied ÷ tested, each a mean over \
               terms. The weighted measures are the coverage paper's.",
        rows: evaluation.methods.iter().map(row).collect(),
        ..Table::new("measures", "The papers' measures", columns)
    }
}

fn comparisons(evaluation: &Evaluation) -> Table {
    let row = |of: &Comparison| {
        row![
            &*of.method,
            &*of.against,
            of.accuracy_difference,
            of.accuracy_p,
            of.macro_accuracy_difference,
            of.macro_accuracy_p
        ]
    };
    Table {
        note: "A paired randomisation test, two-sided: over documents for accuracy, and over terms for macro.",
        rows: evaluation.comparisons.iter().map(row).collect(),
        ..Table::new("comparisons", "Differences", "method|against|accuracy|p|macro|macro p")
    }
}

/// The main method in full, and the accuracy of the others.
fn terms(tested: &Tested) -> Table {
    let methods = &tested.evaluation.methods;
    let main = tested.scores().unwrap_or(&methods[0]);
    let others: Vec<_> = methods.iter().filter(|other| other.method != main.method).collect();
    let published = || tested.published.iter().flat_map(|published| &published.columns);
    let columns = "term|instances|accuracy|low|high|precision|recall|weighted F1";
    let mut table = Table::new("terms", format!("Terms: {}", main.method), columns);
    table.note = "The later columns are the accuracy of the other methods, and any published figures.";
    table.columns.extend(others.iter().map(|other| other.method.clone()));
    table.columns.extend(published().map(|column| column.name.clone()));
    for (at, term) in main.terms.iter().enumerate() {
        let Measures { instances, accuracy, precision, recall, weighted_f1, .. } = term.measures;
        let mut row = [
            row![&*term.term, instances, accuracy],
            ends(term.accuracy_interval),
            row![precision, recall, weighted_f1],
        ]
        .concat();
        row.extend(others.iter().map(|other| other.terms[at].measures.accuracy.into()));
        row.extend(published().map(|column| column.values[at].into()));
        table.rows.push(row);
    }
    table
}

fn all_terms(evaluation: &Evaluation) -> Table {
    let rows = evaluation.methods.iter().flat_map(|scores| {
        scores.terms.iter().map(|TermScores { term, measures: of, accuracy_interval }| {
            let parts = [
                row![&*scores.method, &**term, of.instances, of.accuracy],
                ends(*accuracy_interval),
                row![of.precision, of.recall, of.weighted_precision, of.weighted_recall, of.weighted_f1],
                row![of.ties, of.abstentions],
            ];
            parts.concat()
        })
    });
    let columns = "method|term|instances|accuracy|low|high|precision|recall|weighted P|weighted R|weighted F1|\
                   ties|abstentions";
    Table { rows: rows.collect(), shown: Shown::InCsv, ..Table::new("methods-by-term", "", columns) }
}

/// Every decision of the methods that were asked for.
pub(crate) fn instances(Tested { gold, evaluation, .. }: &Tested) -> Table {
    let rows = evaluation.methods.iter().filter(|scores| scores.role == Role::Method).flat_map(|scores| {
        gold.instances.iter().zip(&scores.outcomes).enumerate().map(|(at, (instance, outcome))| {
            let cuis: Vec<_> = outcome.chosen().map(|sense| instance.sense_key(sense).0).collect();
            let names: Vec<_> = outcome.chosen().map(|sense| instance.sense_name(sense)).collect();
            row![
                &*scores.method,
                at + 1,
                &*gold.texts[instance.text].id,
                &*instance.term,
                instance.sense_key(instance.sense).0,
                cuis.join(" "),
                outcome.confidence,
                outcome.credit(instance.sense),
                instance.sense_name(instance.sense),
                names.join(" | ")
            ]
        })
    });
    let columns = "method|instance|document|term|sense|chosen|confidence|credit|sense name|chosen name";
    Table { rows: rows.collect(), shown: Shown::InCsv, ..Table::new("instances", "", columns) }
}
