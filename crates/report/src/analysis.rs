//! The tables of the coverage paper's study.

use sensemill_analyze::{
    Analysis, Features, Regression, SemanticField, SenseProfile, Study, TermSenses, Vagueness, Verdict,
};
use sensemill_evaluate::Spread;

use crate::table::{Cell, Shown, Table, row};

/// Short names for [`Study::variables`].
pub(crate) const VARIABLES: [&str; 7] =
    ["tokens", "TTR", "nouns", "verbs", "adjectives", "adverbs", "accuracy"];

pub(crate) fn studies(analysis: &Analysis) -> [(&'static str, &Study); 2] {
    [("definitions", &analysis.definitions), ("contexts", &analysis.contexts)]
}

pub(crate) fn tables(analysis: &Analysis) -> [Table; 5] {
    let fields = &analysis.semantic_fields;
    [features(analysis), regressions(analysis), senses(analysis), coherence(fields), semantic_fields(fields)]
}

fn features(analysis: &Analysis) -> Table {
    let mut table =
        Table::new("features", "Linguistic features and accuracy", "text|feature|senses|mean|r|p");
    table.note =
        "Word classes are for each 100 words. r is Pearson's coefficient with accuracy, over senses.";
    for (text, study) in studies(analysis) {
        for (at, mean) in study.mean.iter().flat_map(Features::values).enumerate() {
            let with_accuracy = study.correlations[at][Features::NAMES.len()];
            table.rows.push(row![
                text,
                VARIABLES[at],
                study.senses,
                mean,
                with_accuracy.map(|of| of.r),
                with_accuracy.map(|of| of.p)
            ]);
        }
    }
    table
}

fn regressions(analysis: &Analysis) -> Table {
    let mut table = Table::new(
        "regressions",
        "Least-squares models of accuracy",
        "text|model|intercept|R²|variable|coefficient|t|p",
    );
    table.note = "With no intercept, R² is measured about zero, and is high whatever the features explain.";
    for (text, study) in studies(analysis) {
        for Regression { model, intercept, fit } in &study.regressions {
            let first = row![
                text,
                *model,
                if *intercept { "yes" } else { "no" },
                fit.as_ref().map(|fit| fit.r_squared)
            ];
            let rest = fit
                .iter()
                .flat_map(|fit| &fit.coefficients)
                .map(|of| row![of.variable, of.coefficient, of.t, of.p]);
            let unfitted =
                fit.is_none().then(|| row!["too few distinct senses", Cell::Empty, Cell::Empty, Cell::Empty]);
            table.rows.extend(rest.chain(unfitted).map(|rest| [first.clone(), rest].concat()));
        }
    }
    table
}

fn senses(analysis: &Analysis) -> Table {
    let row = |sense: &SenseProfile| {
        let mut row = row![&*sense.term, &*sense.cui, &*sense.name, sense.instances, sense.accuracy];
        for features in [sense.definition, sense.context] {
            row.extend(
                (0..Features::NAMES.len()).map(|at| features.map(|features| features.values()[at]).into()),
            );
        }
        row.push(sense.definition_text.as_str().into());
        row
    };
    let mut table = Table::new("senses", "Senses", "term|CUI|name|instances|accuracy");
    for text in ["definition", "context"] {
        table.columns.extend(VARIABLES[..Features::NAMES.len()].iter().map(|name| format!("{text} {name}")));
    }
    table.columns.push("definition".into());
    Table { rows: analysis.senses.iter().map(row).collect(), shown: Shown::OnPage, ..table }
}

pub(crate) fn coherences(fields: &[SemanticField], is_right: bool) -> impl Iterator<Item = f64> {
    fields.iter().filter(move |field| field.is_right == is_right).filter_map(|field| field.coherence)
}

fn decision(is_right: bool) -> &'static str {
    if is_right { "right" } else { "wrong" }
}

fn coherence(fields: &[SemanticField]) -> Table {
    let row = |is_right| {
        let Spread { count, mean, sd } = coherences(fields, is_right).collect();
        (count > 0).then(|| row![decision(is_right), count, mean, sd])
    };
    let rows = [true, false].into_iter().filter_map(row).collect();
    Table { rows, ..Table::new("coherence", "Coherence of semantic fields", "decisions|fields|mean|SD") }
}

fn semantic_fields(fields: &[SemanticField]) -> Table {
    let row = |of: &SemanticField| {
        let chosen = decision(of.is_right);
        let words = of.words.join(", ");
        row![&*of.term, &*of.cui, &*of.name, chosen, of.decisions, of.coherence, words, &*of.definition_text]
    };
    Table {
        note: "The context words that did most to cover a sense's definition when it was chosen.",
        rows: fields.iter().map(row).collect(),
        shown: Shown::OnPage,
        ..Table::new(
            "semantic-fields",
            "Semantic fields",
            "term|CUI|name|chosen|decisions|coherence|words|definition",
        )
    }
}

pub(crate) fn vague_terms(vagueness: &Vagueness) -> Table {
    let row = |of: &TermSenses| {
        let verdict = match of.verdict {
            Verdict::Vague => "vague",
            Verdict::Ambiguous => "ambiguous",
            Verdict::Unknown => "unknown",
        };
        let types: Vec<_> = of.shared_types.iter().map(|shared| shared.abbreviation()).collect();
        let pairs: Vec<_> = of.parent_and_child.iter().map(|pair| pair.join(" > ")).collect();
        row![&*of.term, verdict, of.senses.join(" "), types.join(" "), pairs.join(", ")]
    };
    Table {
        note: "A term is vague where two of its senses share a semantic type, or are parent and child.",
        rows: vagueness.terms.iter().map(row).collect(),
        ..Table::new("vagueness", "Vague or ambiguous", "term|verdict|senses|shared types|parent > child")
    }
}
