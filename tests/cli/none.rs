//! Test sets with "none of these", and their halves.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::test_sets::trained;

const FLUID: &str = "C0012621";
const RELEASE: &str = "C0030685";
const EVALUATE: &str = "evaluate --gold gold --vocabulary concepts.csv --model model --method types";

fn with_gold(senses: &[Value]) -> Sandbox {
    let line = |(id, sense): (usize, &Value)| {
        let mention = json!({"start": 9, "end": 18, "candidates": [FLUID, RELEASE], "sense": sense});
        format!("{}\n", json!({"id": id, "text": "Purulent discharge drained.", "mentions": [mention]}))
    };
    let sandbox = trained();
    sandbox.write("gold", senses.iter().enumerate().map(line).collect::<String>());
    sandbox
}

#[test]
fn a_null_sense_is_an_instance_that_no_candidate_answers() {
    let result = with_gold(&[json!(FLUID), Value::Null, Value::Null, Value::Null]).json(EVALUATE);
    assert_eq!(result["instances"], 4);
    assert_eq!(result["accuracy"], 0.25);
    assert_eq!(result["none"]["instances"], 3);
    assert_eq!(result["none"]["caught"], 0.0);
    assert_eq!(result["methods"][3]["accuracy"], 0.75, "the majority answers none");
    assert_eq!(with_gold(&[json!(FLUID)]).json(EVALUATE).get("none"), None);
}

#[test]
fn the_halves_share_out_the_documents() {
    let sandbox = with_gold(&vec![json!(FLUID); 200]);
    let [dev, test] = ["dev", "test"].map(|half| {
        sandbox.ok(&format!("{EVALUATE} --half {half} --write-pmids {half}"));
        String::from_utf8(sandbox.read(half)).unwrap().lines().map(String::from).collect::<Vec<_>>()
    });
    assert!(dev.len() > 70 && test.len() > 70);
    assert_eq!(dev.len() + test.len(), 199, "0 is no PMID");
    assert!(dev.iter().all(|id| !test.contains(id)));
}
