//! Fan and Friedman's Tables 1 and 2.

use sensemill_evaluate::{Evaluation, Precisions, Spread, WindowResult, WindowStudy};

use crate::table::{Cell, Table, row};

pub(crate) fn tables(paper: &WindowStudy, evaluation: &Evaluation) -> [Table; 2] {
    [precision_by_term(paper, evaluation), gain_from_types(paper)]
}

fn precision_by_term(paper: &WindowStudy, evaluation: &Evaluation) -> Table {
    let mut table = Table::new("table-1", "Table 1: precision by term", "term|instances");
    table.note = "W is the window, S the sentence, and +T adds semantic types to the terms. Each row's highest is bold.";
    table.columns.extend(paper.columns().map(|of| of.column.name.clone()));
    for (at, term) in evaluation.methods[0].terms.iter().enumerate() {
        let cells = paper.columns().zip(paper.winners(at)).map(|(of, has_won)| match of.column.values[at] {
            Some(value) if has_won => Cell::Best(value),
            value => value.into(),
        });
        table.rows.push(row![&*term.term, term.measures.instances].into_iter().chain(cells).collect());
    }
    let total = |name: &str, cell: fn(&Precisions) -> Cell| {
        row![name, Cell::Empty].into_iter().chain(paper.columns().map(cell)).collect()
    };
    table.footer = vec![
        total("mean recall", |of| of.recall.into()),
        total("mean precision", |of| of.precision.mean.into()),
        total("SD of precision", |of| of.precision.sd.into()),
        total("terms won", |of| of.terms_won.into()),
        total("terms won by any window", |_| Cell::Empty),
    ];
    table.footer[4][3 + paper.published.len()] = paper.terms_won_by_types.into();
    table
}

fn gain_from_types(paper: &WindowStudy) -> Table {
    let row = |WindowResult { window, gain_from_types: Spread { count, mean, sd }, .. }: &WindowResult| {
        row![&**window, *count, *mean, *sd]
    };
    Table {
        note: "Precision with types less precision without, over the terms on which terms alone beat the baseline.",
        rows: paper.windows.iter().map(row).collect(),
        ..Table::new("table-2", "Table 2: what semantic types add", "window|terms|mean|SD")
    }
}
