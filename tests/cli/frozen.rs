//! Files that earlier releases wrote, which every later one must read. tests/frozen/freeze.sh adds a set.

use serde_json::Value;

use crate::support::{Sandbox, repository};

/// A copy of each frozen set.
fn sets() -> Vec<Sandbox> {
    let folders = std::fs::read_dir(repository("tests/frozen")).unwrap().map(|entry| entry.unwrap().path());
    let copy = |folder: std::path::PathBuf| {
        let sandbox = Sandbox::new();
        assert!(sandbox.shell(&format!("cp -R '{}'/. .", folder.display())).status.success());
        sandbox
    };
    let sets: Vec<_> = folders.filter(|path| path.is_dir()).map(copy).collect();
    assert!(!sets.is_empty());
    sets
}

#[test]
fn a_model_and_a_vocabulary_give_the_answers_that_they_gave() {
    for set in sets() {
        set.ok("info model.smm --verify");
        for method in ["types", "blend"] {
            let then = String::from_utf8(set.read(&format!("{method}.jsonl"))).unwrap();
            let now = set.json_lines(&format!(
                "disambiguate notes.jsonl --model model.smm --vocabulary concepts.smv --method {method}"
            ));
            assert_eq!((then.lines().count(), now.len()), (2, 2));
            for (then, now) in then.lines().map(|line| serde_json::from_str(line).unwrap()).zip(now) {
                let probability = |answer: &Value| answer["candidates"][0]["probability"].as_f64().unwrap();
                assert!((probability(&then) - probability(&now)).abs() < 1e-6, "{then}\n{now}");
            }
        }
    }
}

#[test]
fn a_work_folder_spares_the_parse() {
    for set in sets() {
        for (flags, step) in [("", "reused"), ("--window 2", "recounted")] {
            let flags = format!("shard.mmo --method types {flags}");
            assert_eq!(set.json(&format!("build {flags} --work work --out again.smm"))["shards"][step], 1);
            assert_eq!(set.read("again.smm"), set.fresh_model(&flags));
        }
    }
}

#[test]
fn a_store_gives_its_model_and_takes_another() {
    for set in sets() {
        set.ok("build shard.mmo --method types --out next.smm");
        assert_eq!(set.json("publish next.smm --to store --max-citation-drop 0.9")["version"], 2);
        set.ok("pull store --version 1 --out pulled.smm");
        assert_eq!(set.read("pulled.smm"), set.read("model.smm"));
    }
}
