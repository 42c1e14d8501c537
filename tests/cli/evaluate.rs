//! The measures, Fan and Friedman's tables, and the files of a report.

use sensemill_evaluate::{Column, Precisions, WindowStudy};
use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, data};
use crate::test_sets::{column, trained};

const FLUID: &str = "C0012621";
const RELEASE: &str = "C0030685";

/// Lines of gold JSON Lines, with PMIDs from 1. The mention is each text's "discharge".
fn gold(instances: &[(&str, &str, [&str; 2], &str)]) -> String {
    let line = |(id, (term, text, candidates, sense)): (u32, &(&str, &str, [&str; 2], &str))| {
        let start = text.find("discharge").unwrap();
        let mention =
            json!({"term": term, "start": start, "end": start + 9, "candidates": candidates, "sense": sense});
        format!("{}\n", json!({"id": id.to_string(), "text": text, "mentions": [mention]}))
    };
    (1..).zip(instances).map(line).collect()
}

/// `types` gets three of `a` right and one wrong, and ties on `b`, whose senses share their type.
fn sandbox() -> Sandbox {
    let sandbox = trained();
    let both = [FLUID, RELEASE];
    let instances = [
        ("a", "Purulent discharge drained.", both, FLUID),
        ("a", "Yellow discharge drained.", both, FLUID),
        ("a", "Nurses planned a discharge.", both, FLUID),
        ("a", "An early discharge by nurses.", both, RELEASE),
        ("=b", "Purulent discharge.", [FLUID, "C9900001"], "C9900001"),
    ];
    sandbox.write("gold", gold(&instances));
    sandbox
}

const TYPES: &str = "evaluate --gold gold --vocabulary concepts.csv --model model --method types";

#[track_caller]
fn assert_figures(result: &Value, expected: &[(&str, f64)]) {
    for (field, expected) in expected {
        assert!((result[field].as_f64().unwrap() - expected).abs() < 1e-12, "{field} is {}", result[field]);
    }
}

#[test]
fn each_measure_is_as_worked_out_by_formula() {
    let result = sandbox().json(TYPES);
    let f1_of_a = 0.75 * 0.8 + 0.25 * 2.0 / 3.0;
    let f1_of_b = 2.0 / 3.0;
    assert_figures(
        &result,
        &[("accuracy", 0.7), ("macro_accuracy", 0.625), ("precision", 0.75), ("recall", 0.5)],
    );
    assert_figures(&result, &[("weighted_precision", 0.9), ("weighted_f1", 0.8 * f1_of_a + 0.2 * f1_of_b)]);
    assert_figures(&result["terms"][1], &[("accuracy", 0.75), ("weighted_f1", f1_of_a), ("ties", 0.0)]);
    assert_eq!(column(&result["methods"], "role"), json!(["method", "baseline", "baseline", "oracle"]));
    assert_figures(&result["methods"][2], &[("accuracy", 0.6)]);
    assert_figures(&result["methods"][3], &[("accuracy", 0.8)]);
    assert_eq!(
        column(&result["comparisons"], "against"),
        json!(["baseline", "first sense", "majority (oracle)"])
    );
}

#[test]
fn an_abstention_earns_nothing() {
    let result = sandbox().json(&format!("{TYPES} --min-confidence 0.51"));
    assert_figures(&result, &[("accuracy", 0.6), ("abstentions", 1.0), ("answered_accuracy", 0.75)]);
}

#[test]
fn test_documents_in_the_training_data_are_pointed_out_and_can_be_excluded() {
    let sandbox = sandbox();
    sandbox.write("more.jsonl", "{\"pmid\":2,\"title\":\"Pus.\"}\n{\"pmid\":77,\"title\":\"Pus.\"}\n");
    let build = "build abstracts.jsonl more.jsonl --vocabulary concepts.csv --method types --out model";
    sandbox.ok(build);
    let output = sandbox.run(&format!("{TYPES} --write-pmids pmids"));
    assert_contains(
        &String::from_utf8_lossy(&output.stderr),
        "1 of the 5 test documents were in the training",
    );
    assert_eq!(sandbox.read("pmids"), b"1\n2\n3\n4\n5\n");
    sandbox.ok(&format!("{build} --exclude pmids"));
    assert_eq!(sandbox.run(TYPES).stderr, b"");
}

#[test]
fn one_command_gives_the_first_papers_tables_from_one_parse() {
    let sandbox = sandbox();
    sandbox.write("published.csv", "\u{FEFF}From a paper\r\nTerm;JD\r\nA;0,9\r\nabsent;50%\r\n");
    let command =
        "evaluate --gold gold --vocabulary concepts.csv --corpus abstracts.jsonl --published published.csv";
    let output = sandbox.run(&format!("{command} --report out"));
    let tables = String::from_utf8_lossy(&output.stdout);
    let messages = String::from_utf8_lossy(&output.stderr);
    assert_contains(&tables, "Table 2");
    assert_eq!(
        (messages.matches("1 parsed").count(), messages.matches("0 parsed").count()),
        (1, 7),
        "{messages}"
    );
    assert_contains(&messages, "published terms that the test set lacks: 1 (absent)");
    let table = String::from_utf8(sandbox.read("out/table-1.csv")).unwrap();
    assert_contains(&table, "term,instances,baseline,JD,W1,W1+T,W3,W3+T,W5,W5+T,S,S+T\n'=b,1,,,");
    assert_contains(&table, "\nterms won,,0,1,0,");

    let model = sandbox
        .fresh_model("abstracts.jsonl --vocabulary concepts.csv --method types --window 5 --features terms");
    assert!(model == sandbox.read("windows.work/window-5-terms.smm"));
}

#[test]
fn the_first_papers_own_rows_give_its_means_and_its_counts_of_terms_won() {
    let Some(paper) = data("../papers/semantic-type-classification.txt") else { return };
    let paper = std::fs::read_to_string(paper).unwrap();
    let rows =
        paper.lines().map(|line| line.split('\t').skip(1).map(str::parse).collect::<Result<Vec<f64>, _>>());
    let rows: Vec<_> = rows.flatten().filter(|row| row.len() == 11).collect();
    let column = |at: usize| -> Precisions {
        Column { name: String::new(), values: rows.iter().map(|row| Some(row[at])).collect() }.into()
    };
    let windows = [3, 5, 7, 9].map(|at| (String::new(), [column(at), column(at + 1)]));
    let tables = WindowStudy::new(column(1), vec![column(2)], windows.into());
    assert_eq!(
        [tables.baseline.terms_won, tables.published[0].terms_won, tables.terms_won_by_types],
        [13, 21, 18]
    );
    let best = tables.windows[1].terms_and_types.precision;
    assert_eq!(format!("{} {:.3} {:.3}", best.count, best.mean.unwrap(), best.sd.unwrap()), "45 0.709 0.240");
}

#[test]
fn figures_do_not_depend_on_threads_and_the_report_holds_what_is_printed() {
    let sandbox = sandbox();
    let command = "analyze --gold gold --vocabulary concepts.csv --vectors vectors --report out";
    let printed = sandbox.json(&format!("{command} --threads 1"));
    assert_eq!(sandbox.json(&format!("{command} --threads 3")), printed);
    assert_eq!(serde_json::from_slice::<Value>(&sandbox.read("out/report.json")).unwrap(), printed);
}

#[test]
fn a_semantic_field_holds_the_words_that_covered_a_sense() {
    let result =
        sandbox().json("analyze --gold gold --vocabulary concepts.csv --vectors vectors --no-centre");
    let fields = result["analysis"]["semantic_fields"].as_array().unwrap().iter();
    let fields: Vec<_> = fields
        .filter(|of| of["term"] == "a")
        .map(|of| json!([of["cui"], of["is_right"], of["words"]]))
        .collect();
    let expected = json!([
        [FLUID, true, ["drained", "purulent"]],
        [RELEASE, true, ["nurses"]],
        [RELEASE, false, ["nurses"]]
    ]);
    assert_eq!(json!(fields), expected);
}

#[test]
fn senses_that_share_a_type_or_are_parent_and_child_are_vague() {
    let sandbox = Sandbox::new();
    let concepts = [
        ("milk", "T031"),
        ("milk", "T168"),
        ("mole", "T047"),
        ("mole", "T047"),
        ("cold", "T047"),
        ("cold", "T070"),
    ];
    let rows = |row: fn(u32, &str, &str) -> String| -> String {
        (1..).zip(concepts).map(|(cui, (name, tui))| row(cui, name, tui)).collect()
    };
    sandbox.write(
        "umls/MRCONSO.RRF",
        rows(|cui, name, _| format!("C{cui}|ENG|P||PF||Y|||||A|||{name}|0|N||\n")),
    );
    sandbox.write("umls/MRSTY.RRF", rows(|cui, _, tui| format!("C{cui}|{tui}|||||\n")));
    sandbox.write("umls/MRREL.RRF", "C1|||CHD|C2||||||A||||N||\nC5|||RO|C6||||||A||||N||\n");
    let terms = &sandbox.json("analyze --vocabulary umls")["vagueness"]["terms"];
    assert_eq!(column(terms, "verdict"), json!(["ambiguous", "vague", "vague"]));
    assert_eq!(
        json!([terms[1]["parent_and_child"], terms[2]["shared_types"]]),
        json!([[["C1", "C2"]], ["dsyn"]])
    );

    sandbox.write(
        "gold",
        gold(&[("x", "discharge", ["C2", "C1"], "C1"), ("y", "discharge", ["C1", "C9"], "C1")]),
    );
    let terms = &sandbox.json("analyze --vocabulary umls --gold gold")["vagueness"]["terms"];
    assert_eq!(column(terms, "verdict"), json!(["vague", "unknown"]));
}
