//! The coverage paper's formula, on vectors small enough to work it out.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains};
use crate::test_sets::column;

const CONCEPTS: &str = "concept,name,type,definition
ILL,cold,dsyn,A cold with a cough.
ILL,cold,,Coughs and a virus.
ICY,cold,npop,Frost and snow.
OTHER,winter,tmco,Snow.
";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("concepts.csv", CONCEPTS);
    sandbox.write("vectors", "cold 1 1\ncough 1 0\nvirus 3 4\nsneeze 4 3\nfrost 0 1\nsnow -1 0\n");
    sandbox.write("note.txt", "Sneezes and a cold.");
    sandbox
}

fn answer(sandbox: &Sandbox, flags: &str) -> Value {
    let command =
        "disambiguate note.txt --vocabulary concepts.csv --vectors vectors --method coverage --explain";
    sandbox.json_lines(&format!("{command} {flags}")).remove(0)
}

/// A sense's coverage is the sum of its words' shares.
#[track_caller]
fn assert_coverage(answer: &Value, cui: &str, expected: f64) {
    let reasons = answer["explanation"].as_array().unwrap().iter().filter(|reason| reason["favours"] == cui);
    let coverage: f64 = reasons.map(|reason| reason["weight"].as_f64().unwrap()).sum();
    assert!((coverage - expected).abs() < 1e-4, "{cui} has {coverage}, not {expected}");
}

#[test]
fn definitions_are_merged_and_the_term_does_not_cover_itself() {
    let answer = answer(&sandbox(), "--no-centre --no-idf");
    let reasons = [
        "'virus' is covered by 'Sneezes' (0.96)",
        "'cough' is covered by 'Sneezes' (0.80)",
        "'Frost' is covered by 'Sneezes' (0.60)",
        "'snow' is not covered",
    ];
    assert_eq!(column(&answer["explanation"], "feature"), json!(reasons));
    assert_coverage(&answer, "ILL", (0.96 + 0.8) / 2.0);
    assert_eq!(answer["choice"], "ILL");
}

#[test]
fn a_given_mention_gets_the_answer_that_the_mappers_does() {
    let sandbox = sandbox();
    let mapped = answer(&sandbox, "");
    let mention = json!({"start": 14, "end": 18, "candidates": ["ICY", "ILL"]});
    sandbox.write(
        "note.txt",
        json!({"id": "note.txt", "text": "Sneezes and a cold.", "mentions": [mention]}).to_string(),
    );
    assert_eq!(answer(&sandbox, ""), mapped);
}

#[test]
fn idf_comes_from_the_model_or_else_from_the_definitions() {
    let sandbox = sandbox();
    let frosts_share = |documents: f64, with_frost: f64, with_snow: f64| {
        let [frost, snow] = [with_frost, with_snow].map(|holding| ((documents + 1.0) / (holding + 0.5)).ln());
        frost / (frost + snow)
    };
    assert_coverage(&answer(&sandbox, "--no-centre"), "ICY", 0.6 * frosts_share(3.0, 1.0, 2.0));
    sandbox.write("corpus", "{\"text\":\"Winter frost, frost.\"}\n{\"text\":\"Frost.\"}\n");
    sandbox.ok("build corpus --vocabulary concepts.csv --method types --out model");
    assert_coverage(&answer(&sandbox, "--no-centre --model model"), "ICY", 0.6 * frosts_share(2.0, 2.0, 0.0));
}

#[test]
fn vectors_are_centred_unless_that_is_turned_off() {
    let ([virus, sneeze], mean) = ([[3.0, 4.0], [4.0, 3.0]], [8.0 / 6.0, 9.0 / 6.0]);
    let dot =
        |a: [f64; 2], b: [f64; 2]| (0..2).map(|at| (a[at] - mean[at]) * (b[at] - mean[at])).sum::<f64>();
    let cosine = dot(virus, sneeze) / (dot(virus, virus) * dot(sneeze, sneeze)).sqrt();
    assert_coverage(&answer(&sandbox(), "--no-idf"), "ILL", cosine / 2.0);
}

#[test]
fn a_concept_with_no_definition_is_known_by_its_names_and_the_answer_says_so() {
    let sandbox = sandbox();
    sandbox.write("concepts.csv", format!("{CONCEPTS}BARE,cold,sosy,\nBARE,sneeze,,\n"));
    let answer = answer(&sandbox, "");
    assert_eq!(answer["choice"], "BARE");
    assert_eq!(answer["notes"], json!(["BARE has no definition, so its names stand for one"]));
}

#[test]
fn a_measure_names_what_it_lacks() {
    let sandbox = sandbox();
    for (flags, lack) in [
        ("", "needs --vectors or --wordnet"),
        ("--similarity lin --vectors vectors", "needs --wordnet"),
        ("--wordnet .", "not a WordNet folder"),
    ] {
        let command = format!("disambiguate note.txt --vocabulary concepts.csv --method coverage {flags}");
        assert_contains(&sandbox.fails(&command), lack);
    }
}
