//! `index` with several sources, names that never match, and the file of the first release.

use serde_json::json;

use crate::support::{Sandbox, assert_contains, gzip, repository};

fn texts_found(sandbox: &Sandbox, vocabulary: &str) -> Vec<String> {
    sandbox.ok(&format!(
        "build note.txt --vocabulary {vocabulary} --method types --min-documents 1 --out model.smm"
    ));
    let answers = sandbox
        .json_lines(&format!("disambiguate note.txt --all --model model.smm --vocabulary {vocabulary}"));
    answers.iter().map(|answer| answer["text"].as_str().unwrap().into()).collect()
}

#[test]
fn listed_names_never_match_in_any_vocabulary_made_from_that_one() {
    let sandbox = Sandbox::new();
    sandbox.write("terms.obo.gz", gzip("[Term]\nid: X:1\nname: cat\n\n[Term]\nid: X:2\nname: cat scratch\n"));
    sandbox.write("table.csv", "concept,name,type\nA,CAT,enzy\nB,WAS,gngm\nC,Disease,dsyn\n");
    sandbox.write("note.txt", "A cat and CAT, the WAS gene, diseases, a cat scratch.");
    sandbox.write("never.txt", "\u{FEFF}# Too common\r\nCat\r\n\r\nwas\r\ndisease\r\n");
    let whole = sandbox.json("index terms.obo.gz table.csv --out whole.smv");
    assert_eq!(texts_found(&sandbox, "whole.smv"), ["cat", "CAT", "WAS", "diseases", "cat scratch"]);

    let less = sandbox.json("index whole.smv --never never.txt --out less.smv");
    assert_eq!(texts_found(&sandbox, "less.smv"), ["CAT", "cat scratch"]);
    assert!(less["hash"] != whole["hash"] && less["concepts"] == json!(5));
    sandbox.ok("index less.smv --out again.smv");
    assert_eq!(sandbox.read("again.smv"), sandbox.read("less.smv"));
    assert_contains(
        &sandbox.fails("index table.csv whole.smv --out whole.smv"),
        "would overwrite this input",
    );
}

#[test]
fn a_released_vocabulary_becomes_what_its_table_compiles_to_and_keeps_its_hash() {
    let sandbox = Sandbox::new();
    sandbox.link("old.smv", &repository("tests/frozen/0.1.0/concepts.smv"));
    sandbox.link("concepts.csv", &repository("examples/concepts.csv"));
    let migrated = sandbox.json("index old.smv --out migrated.smv");
    sandbox.ok("index concepts.csv --out fresh.smv");
    assert_eq!(sandbox.read("migrated.smv"), sandbox.read("fresh.smv"));
    let card = std::fs::read_to_string(repository("tests/frozen/0.1.0/model.smm.card.json")).unwrap();
    assert_contains(&card, migrated["hash"].as_str().unwrap());
}
