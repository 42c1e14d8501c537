//! The CSV that `disambiguate` writes, the mentions worth labelling, and that CSV as a test set.

use sensemill_disk::delimited::rows;
use serde_json::json;

use crate::support::{Sandbox, assert_contains};
use crate::test_sets::{column, trained};

const FLAGS: &str = "--model model --vocabulary concepts.csv --method types";
const FLUID: &str = "C0012621";

fn table(sandbox: &Sandbox, arguments: &str) -> Vec<Vec<String>> {
    let written = sandbox.ok(&format!("disambiguate {FLAGS} {arguments}"));
    let rows = rows(b',', written.as_bytes()).into_records();
    rows.map(|row| row.unwrap().iter().map(String::from).collect()).collect()
}

fn cell<'a>(table: &'a mut [Vec<String>], row: usize, heading: &str) -> &'a mut String {
    let column = table[0].iter().position(|name| name == heading).unwrap();
    &mut table[row][column]
}

fn saved(table: &[Vec<String>], separator: &str, end: &str) -> String {
    let quoted = |cell: &String| format!("\"{}\"", cell.replace('"', "\"\""));
    table.iter().map(|row| row.iter().map(quoted).collect::<Vec<_>>().join(separator) + end).collect()
}

#[test]
fn labels_come_back_as_a_spreadsheet_saves_them() {
    let sandbox = trained();
    let sentences = [
        "Purulent β discharge",
        "(A \"yellow\",\ndischarge)",
        "A discharge",
        "A discharge",
        "No discharge",
        "A discharge",
    ];
    let note = |(id, sentence)| {
        format!("{}\n", json!({"id": format!("={id}"), "text": format!("Seen. {sentence}.")}))
    };
    sandbox.write("notes.jsonl", sentences.iter().enumerate().map(note).collect::<String>());
    let mut table = table(&sandbox, "notes.jsonl --format csv");
    table.retain(|row| ["text", "discharge"].contains(&&*row[3]));
    assert_eq!(cell(&mut table, 1, "document"), "'=0");
    assert_eq!(cell(&mut table, 1, "name"), "Body Fluid Discharge");
    assert_eq!(cell(&mut table, 2, "sentence"), "(A \"yellow\", discharge).");
    for (row, sense) in (1..).zip([FLUID, " body fluid discharge", "None", "C404", "c0030685", ""]) {
        *cell(&mut table, row, "sense") = sense.into();
    }
    *cell(&mut table, 1, "text") = "2-Sep".into();
    *cell(&mut table, 5, "sentence") = "There was no discharge.".into();
    let mut sorted = table.clone();
    sorted[1..].reverse();
    for file in [saved(&table, ",", "\n"), format!("\u{FEFF}My labels;;\r\n{}", saved(&sorted, ";", "\r\n"))]
    {
        sandbox.write("labels.csv", &file);
        let result = sandbox.json(&format!("evaluate --gold labels.csv {FLAGS} --report report"));
        assert_eq!([&result["instances"], &result["none"]["instances"]], [4, 1]);
        assert_eq!(column(&result["terms"], "term"), json!(["discharge"]));
        let reasons = ["the right sense is not among the candidates", "the column sense is empty"];
        assert_eq!(column(&result["left_out"], "reason"), json!(reasons));
        assert_eq!(result["left_out"][0]["places"], json!(["labels.csv:5"]));
    }
}

#[test]
fn the_mentions_to_label_are_the_uncertain_ones_each_once() {
    let sandbox = trained();
    let note = |text| format!("{}\n", json!({"text": text}));
    let notes =
        ["Purulent discharge drained from the wound.", "A discharge.", "A discharge.", "Yellow discharge."];
    sandbox.write("notes.jsonl", notes.map(note).concat());
    let mut table = table(&sandbox, "notes.jsonl --to-label 2");
    assert_eq!(table.len(), 3);
    assert_eq!(cell(&mut table, 1, "sentence"), "A discharge.");
    assert_eq!(cell(&mut table, 2, "sentence"), "Yellow discharge.");
}

#[test]
fn what_is_written_as_bioc_is_a_test_set() {
    let sandbox = trained();
    sandbox.write("note.txt", "Purulent discharge drained.\nNurses planned an early discharge.");
    for format in ["bioc", "bioc-json", "pubtator"] {
        sandbox.write("gold", sandbox.ok(&format!("disambiguate {FLAGS} note.txt --format {format}")));
        let result = sandbox.json(&format!("evaluate --gold gold {FLAGS}"));
        assert_eq!([&result["instances"], &result["accuracy"]], [&json!(2), &json!(1.0)]);
        assert_eq!(sandbox.json(&format!("evaluate --gold gold --from-text {FLAGS}"))["f1"], 1.0);
    }
}

#[test]
fn no_output_replaces_an_input_or_a_file_of_another_kind() {
    let sandbox = trained();
    let mention = json!({"start": 0, "end": 9, "sense": FLUID});
    let gold = json!({"id": 1, "text": "Discharge drained.", "mentions": [mention]}).to_string();
    for name in ["gold", "a/report.json", "b/terms.csv", "c/counts.tsv"] {
        sandbox.write(name, &gold);
    }
    let evaluate = format!("evaluate --gold gold {FLAGS}");
    for arguments in ["--write-pmids gold", "--write-pmids model", "--report a", "--report b"] {
        assert_contains(&sandbox.fails(&format!("{evaluate} {arguments}")), "would overwrite");
    }
    assert_contains(&sandbox.fails("export model --out c --format tsv"), "would overwrite");
    for name in ["gold", "a/report.json", "b/terms.csv", "c/counts.tsv"] {
        assert_eq!(sandbox.read(name), gold.as_bytes());
    }
    for _ in 0..2 {
        sandbox.ok(&format!("{evaluate} --write-pmids pmids --report d"));
        sandbox.ok("export model --out d --format tsv");
    }
}
