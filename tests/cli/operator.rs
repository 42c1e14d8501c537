//! What an operator relies on: a check for monitoring, a rollback that holds, and a store that carries vocabularies.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::corpus::shard;
use crate::nightly::nightly;
use crate::safety::with_examples;
use crate::support::{Sandbox, assert_contains};

#[test]
fn a_check_fails_on_a_failed_shard_or_an_old_model() {
    let sandbox = nightly();
    sandbox.ok("status --check");
    assert_contains(&sandbox.fails("status --max-age 1d"), "there is no model");
    assert_eq!(sandbox.json("status")["last_success"], Value::Null);
    sandbox.ok("build");
    let success = sandbox.json("status --check --max-age 1h")["last_success"].clone();
    assert_eq!(success["outcome"], "built");

    let model = std::fs::File::open(sandbox.path("model.smm")).unwrap();
    model.set_modified(SystemTime::now() - Duration::from_secs(40 * 3600)).unwrap();
    assert_contains(&sandbox.fails("status --max-age 36h"), "the model is 1day 16h");

    sandbox.write("in/text.out_97.gz", "nonsense\0");
    sandbox.fails("build");
    assert_contains(&sandbox.fails("status --check"), "1 of 12 shards have failed");
    let status = sandbox.json("status");
    assert!(status["last_success"] == success && status["last_error"].is_string());
}

#[test]
fn a_rollback_holds_against_nightly_builds_until_it_is_lifted() {
    let sandbox = Sandbox::new();
    sandbox
        .write("data-manifest.toml", "sources = ['in']\nmethod = 'types'\n[publish]\nto = 'store'\nkeep = 1");
    let night = |number: u32| {
        sandbox.write("in", shard(number.into(), 1..30));
        let published = &sandbox.json("build")["published"];
        json!([published["version"], published["latest"], published["held"]])
    };
    night(1);
    sandbox.write("other", shard(9, 1..30));
    sandbox.ok("build other --method types --out other.smm");
    sandbox.ok("publish other.smm --to store");
    sandbox.ok("rollback store");
    assert_eq!(night(3), json!([3, 1, true]));
    assert_contains(&String::from_utf8_lossy(&sandbox.run("build").stderr), "it is not the latest");
    assert_eq!(sandbox.json("pull store --out pulled")["version"], 1);
    assert_eq!(sandbox.json("rollback store --lift")["version"], 3);
    assert_eq!(night(4), json!([4, 4, false]));
}

#[test]
fn versions_share_one_copy_of_a_vocabulary_and_pull_brings_it() {
    let sandbox = with_examples();
    sandbox.write("more.csv", [sandbox.read("examples/concepts.csv"), b"X1,zorblat,dsyn\n".into()].concat());
    let publish = |vocabulary: &str, window: u32, flags: &str| {
        sandbox
            .ok(&format!("build examples/shards --vocabulary {vocabulary} --method types --window {window}"));
        sandbox.json(&format!("publish model.smm --to store --vocabulary {vocabulary} {flags}"))
    };
    let copies = || sandbox.files("store").iter().filter(|name| name.ends_with(".smv")).count();

    publish("examples/concepts.csv", 1, "");
    let hash = sandbox.json("index examples/concepts.csv --out compiled")["hash"].clone();
    let said = String::from_utf8(sandbox.run("pull store --out pulled").stderr).unwrap();
    assert_contains(&said, &format!("needs the vocabulary with the hash {}", hash.as_str().unwrap()));
    assert_eq!(copies(), 0);
    assert_contains(
        &sandbox.fails("publish model.smm --to store --with-vocabulary --vocabulary more.csv"),
        "another vocabulary",
    );

    assert_eq!(publish("examples/concepts.csv", 1, "--with-vocabulary")["version"], 1);
    publish("compiled", 2, "--with-vocabulary");
    assert_eq!(copies(), 1);
    assert_eq!(sandbox.json("pull store --out pulled")["vocabulary_file"], "pulled.smv");
    assert_eq!(sandbox.json("pull store --out pulled")["changed"], false);
    let answers =
        |flags: &str| sandbox.json_lines(&format!("disambiguate --model pulled examples/note.txt {flags}"));
    assert!(
        answers("--vocabulary compiled").len() == 2
            && answers("--vocabulary pulled.smv") == answers("--vocabulary compiled")
    );

    publish("more.csv", 3, "--with-vocabulary --keep 2");
    assert_eq!(copies(), 2);
    sandbox.ok("prune store --keep 1");
    assert_eq!(copies(), 1);

    let stored = sandbox.files("store/vocabularies").pop().unwrap();
    sandbox.write(&stored, &sandbox.read(&stored)[1..]);
    let before = [sandbox.read("pulled"), sandbox.read("pulled.smv")];
    assert_contains(&sandbox.fails("pull store --out pulled"), "vocabulary.smv is damaged");
    assert!([sandbox.read("pulled"), sandbox.read("pulled.smv")] == before);
}
