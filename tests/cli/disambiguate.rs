//! Choosing senses with the type model.

use serde_json::{Value, json};

use crate::corpus::{self, Citation, Era};
use crate::support::{Sandbox, assert_contains, repository};

fn trained_on(sentences: &[&str], question: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let citations: Vec<_> = sentences.iter().map(|sentence| Citation::of("00000000", sentence)).collect();
    sandbox.write("train", corpus::mmo(&citations, Era::Y2015));
    sandbox.write("ask", Citation::of("9", question).mmo(Era::Y2015));
    sandbox.ok("build train --method types --features terms");
    sandbox
}

fn answer(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.json_lines(&format!("disambiguate --model model.smm ask {flags}")).remove(0)
}

fn first_probability(answer: &Value) -> f64 {
    answer["candidates"][0]["probability"].as_f64().unwrap()
}

#[test]
fn the_readme_tells_two_uses_of_discharge_apart() {
    let sandbox = Sandbox::new();
    sandbox.link("examples", &repository("examples"));
    sandbox.link("data-manifest.toml", &repository("data-manifest.toml"));
    sandbox.ok("build");
    for method in ["", "--method types"] {
        let lines =
            sandbox.json_lines(&format!("disambiguate --model model.smm examples/discharge.mmo {method}"));
        let choices: Vec<_> =
            lines.iter().map(|line| json!([line["document"], line["text"], line["choice"]])).collect();
        assert_eq!(
            choices,
            [json!(["wound", "discharge", "C0012621"]), json!(["ward", "discharge", "C0030685"])]
        );
    }
}

#[test]
fn probabilities_are_naive_bayes_over_the_best_type() {
    let sandbox =
        trained_on(&["bad|flu=dsyn", "bad|gout=dsyn", "icy|wind=npop"], "icy|unseen|cold=dsyn,geoa/npop");
    // Priors of 2 and 1, and "icy" in none of 2 and 1 of 1 counts, over two features.
    let disease = 2.0 * 0.5 / 3.0;
    let weather = 1.5 / 2.0;
    let explained = answer(&sandbox, "--smoothing 0.5 --explain");
    assert!((first_probability(&explained) - disease / (disease + weather)).abs() < 1e-12);
    assert_eq!(explained["choice"], explained["candidates"][1]["cui"]);
    assert_eq!(
        (&explained["explanation"][0]["feature"], &explained["explanation"][0]["favours"]),
        (&json!("icy"), &explained["choice"])
    );
    assert!((first_probability(&answer(&sandbox, "--method baseline")) - 2.0 / 3.0).abs() < 1e-12);
    let unsure = answer(&sandbox, "--min-confidence 0.9");
    assert_eq!((&unsure["choice"], &unsure["abstained"]), (&Value::Null, &json!(true)));
}

#[test]
fn a_tie_is_reported_as_a_tie() {
    let tied = answer(&trained_on(&["bad|flu=dsyn", "icy|wind=npop"], "bad|cold=dsyn/npop/dsyn"), "");
    assert_eq!(
        (&tied["choice"], &tied["tie"]),
        (&Value::Null, &json!([tied["candidates"][0]["cui"], tied["candidates"][2]["cui"]]))
    );
}

#[test]
fn mmo_output_is_the_input_less_the_losing_mappings() {
    let sandbox = Sandbox::new();
    sandbox.write("in", corpus::shard(1, 1..900));
    sandbox.ok("build in --method types");
    let input = String::from_utf8(sandbox.read("in")).unwrap();
    let answers = sandbox.json_lines("disambiguate --model model.smm in");
    let output = sandbox.ok("disambiguate --model model.smm in --format mmo --threads 3");
    let other_lines =
        |text: &str| text.lines().filter(|line| !line.starts_with("mappings")).collect::<String>();
    assert!(other_lines(&output) == other_lines(&input));
    sandbox.write("out", &output);
    let left = sandbox.json_lines("disambiguate --model model.smm out");
    let cuis = |line: &Value| {
        line["candidates"].as_array().unwrap().iter().map(|sense| sense["cui"].clone()).collect::<Value>()
    };
    let ties: Vec<_> = answers.iter().filter_map(|line| line.get("tie").cloned()).collect();
    assert!(ties.len() < answers.len() / 2 && left.iter().map(cuis).eq(ties));
    assert!(
        answers
            .iter()
            .filter_map(|line| line["choice"].as_str())
            .step_by(50)
            .all(|choice| output.contains(choice))
    );
}

#[test]
fn damage_to_a_model_never_gives_another_answer() {
    let sandbox = trained_on(&["bad|flu=dsyn", "icy|wind=npop"], "icy|cold=dsyn/npop");
    let (model, expected) = (sandbox.read("model.smm"), sandbox.ok("disambiguate --model model.smm ask"));
    for at in (0..model.len()).filter(|at| *at < 200 || at % 23 == 0 || at + 24 >= model.len()) {
        let mut damaged = model.clone();
        damaged[at] ^= 1;
        sandbox.write("damaged", damaged);
        assert_contains(&sandbox.fails("info damaged --verify"), "damaged");
        let output = sandbox.run("disambiguate --model damaged ask");
        assert!(output.status.code() == Some(1) || output.stdout == expected.as_bytes(), "byte {at}");
    }
    sandbox.write("short", &model[..model.len() - 1]);
    assert_contains(&sandbox.fails("info short"), "damaged");
    assert_contains(&sandbox.fails("info ask"), "not a sensemill model");
    assert_eq!(
        sandbox.json("info model.smm --verify")["sha256"],
        serde_json::from_slice::<Value>(&sandbox.read("model.smm.card.json")).unwrap()["sha256"]
    );
}

#[test]
fn bad_usage_exits_with_2_and_a_closed_pipe_is_quiet() {
    let sandbox = Sandbox::new();
    for usage in ["build --window 0", "build --method magic", "disambiguate --model m", "frobnicate"] {
        assert_eq!(sandbox.run(usage).status.code(), Some(2), "{usage}");
    }
    sandbox.write("in", corpus::shard(1, 1..900));
    sandbox.ok("build in");
    assert_eq!(
        String::from_utf8_lossy(
            &sandbox.shell("$SENSEMILL disambiguate --model model.smm in | head -1").stderr
        ),
        ""
    );
}
