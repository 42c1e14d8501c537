//! `evaluate --from-text`.

use crate::support::{Sandbox, assert_contains};

const CONCEPTS: &str = "concept,name,type
MESH:D1,asthma,dsyn
MESH:D2,fever,dsyn
MESH:D3,aspirin,phsu
MESH:D4,water,phsu
MESH:D5,pain,dsyn
";

/// Asthma and aspirin are right, fever has another concept, gout is missed, and water and pain are spurious.
const GOLD: &str = "1|t|Aspirin in asthma.
1|a|Fever and gout, with pain and water.
1\t0\t7\tAspirin\tChemical\tMESH:D3
1\t11\t17\tasthma\tDisease\tD1
1\t19\t24\tFever\tDisease\tD9
1\t29\t33\tgout\tDisease\tD8
";

const EVALUATE: &str = "evaluate --from-text --gold gold --vocabulary concepts.csv --model model";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("concepts.csv", CONCEPTS);
    sandbox.write("gold", GOLD);
    sandbox.write("corpus.txt", "Aspirin eased the pain. Water helps in fever.");
    sandbox.ok("build corpus.txt --vocabulary concepts.csv --method types --out model");
    sandbox
}

#[test]
fn a_prediction_needs_the_span_and_the_concept() {
    let result = sandbox().json(EVALUATE);
    assert_eq!([&result["annotations"], &result["predictions"], &result["right"]], [4, 5, 2]);
    assert_eq!([&result["precision"], &result["recall"], &result["f1"]], [0.4, 0.5, 4.0 / 9.0]);
    assert_eq!(result["spans"]["right"], 3);
    let errors = result["errors"].as_array().unwrap().iter();
    let errors: Vec<_> =
        errors.map(|error| format!("{} {}", error["kind"], error["text"]).replace('"', "")).collect();
    assert_eq!(errors, ["spurious pain", "spurious water", "wrong-concept Fever", "missed gout"]);
}

#[test]
fn concepts_of_a_kind_that_is_not_scored_are_no_predictions() {
    let sandbox = sandbox();
    let result = sandbox.json(&format!("{EVALUATE} --annotation-types disease"));
    assert_eq!([&result["annotations"], &result["predictions"], &result["right"]], [3, 3, 1]);
    assert_contains(&sandbox.fails(&format!("{EVALUATE} --annotation-types Gene")), "Chemical, Disease");
}
