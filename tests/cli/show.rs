//! `show`, and the same in `export`.

use sensemill_disk::delimited::rows;
use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains};
use crate::test_sets::column;

const FLAGS: &str = "--model model --vocabulary concepts.csv";

/// "Cold" is a disease beside sneezing, and a temperature beside ice. "Mole" is rarer.
fn trained() -> Sandbox {
    let sandbox = Sandbox::new();
    let names = [
        "FLU,coryza,dsyn",
        "FLU,cold,",
        "ICE,low temperature,npop",
        "ICE,cold,",
        "A,talpa,mamm",
        "A,mole,",
        "B,nevus,neop",
        "B,mole,",
    ];
    sandbox.write("concepts.csv", format!("concept,name,type\n{}\n", names.join("\n")));
    let texts = [
        (30, "Coryza brings sneezing and mucus. The cold passes."),
        (10, "Low temperature turns lakes to ice. The cold passes."),
        (8, "Talpa digs tunnels. A mole was seen."),
        (8, "A nevus marks the skin. A mole was seen."),
    ];
    let texts = texts.iter().flat_map(|&(times, text)| std::iter::repeat_n(text, times));
    let line = |(pmid, text): (u32, &str)| format!("{}\n", json!({"pmid": pmid, "text": text}));
    sandbox.write("corpus.jsonl", (1..).zip(texts).map(line).collect::<String>());
    sandbox.ok("build corpus.jsonl --vocabulary concepts.csv --out model");
    sandbox
}

fn has(words: &Value, word: &str) -> bool {
    words.as_array().unwrap().contains(&json!(word))
}

#[test]
fn a_term_has_its_senses_with_what_they_rest_on() {
    let sandbox = trained();
    let by_id = |arguments: &str| {
        let mut term = sandbox.json(arguments);
        term["senses"].as_array_mut().unwrap().sort_by_key(|sense| sense["cui"].to_string());
        term
    };
    let term = by_id(&format!("show Colds {FLAGS}"));
    assert_eq!(term["citations"], 40);
    assert_eq!(column(&term["senses"], "name"), json!(["coryza", "low temperature"]));
    assert_eq!(column(&term["senses"], "unambiguous"), json!([30, 10]));
    assert!(has(&term["senses"][0]["words"], "mucus") && has(&term["senses"][1]["words"], "ice"), "{term}");
    let printed = sandbox.ok(&format!("show cold {FLAGS}"));
    assert_contains(&printed, "cold, in 40 sampled citations");
    assert_contains(&printed, "ICE  low temperature");
    assert_eq!(column(&by_id("show cold --model model")["senses"], "cui"), json!(["FLU", "ICE"]));
}

#[test]
fn a_concept_has_its_names_and_profile_and_with_neither_the_commonest_terms_are_listed() {
    let sandbox = trained();
    let concept = sandbox.json(&format!("show ICE {FLAGS}"));
    assert_eq!([&concept["names"], &concept["citations"]], [&json!(["cold", "low temperature"]), &json!(10)]);
    assert!(has(&concept["words"], "lake"), "{concept}");
    assert_eq!(column(&sandbox.json(&format!("show {FLAGS}"))["terms"], "term"), json!(["cold", "mole"]));
    assert_eq!(sandbox.ok(&format!("show --top 1 {FLAGS}")).lines().count(), 3);
    assert_contains(&sandbox.fails(&format!("show warm front {FLAGS}")), "\"warm front\"");
}

#[test]
fn export_writes_what_show_prints() {
    let sandbox = trained();
    let exported = |name: &str, key: &str, column: usize| -> Vec<String> {
        let table = sandbox.read(&format!("tables/{name}.tsv"));
        let all = rows(b'\t', &table[..]).into_records().map(Result::unwrap);
        all.filter(|row| row[0] == *key).map(|row| row[column].into()).collect()
    };
    sandbox.ok("export model --vocabulary concepts.csv --out tables --format tsv");
    let shares: Vec<f64> = exported("terms", "cold", 6).iter().map(|share| share.parse().unwrap()).collect();
    let shown = column(&sandbox.json(&format!("show cold {FLAGS}"))["senses"], "share");
    assert_eq!(shares.len(), 2);
    assert!(shares.iter().enumerate().all(|(at, share)| (share - shown[at].as_f64().unwrap()).abs() < 1e-9));
    assert_eq!(exported("profiles", "ICE", 1), ["low temperature"]);

    sandbox.ok("build corpus.jsonl --vocabulary concepts.csv --method types --out model");
    sandbox.ok("export model --out tables --format tsv");
    assert!(exported("terms", "cold", 6).is_empty());
    assert_contains(&sandbox.fails(&format!("show cold {FLAGS}")), "--method blend");
}
