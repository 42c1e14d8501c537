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
            for (then, now) in then.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).zip(now)
            {
                let log_odds = |answer: &Value| {
                    let probability = |at: usize| answer["candidates"][at]["probability"].as_f64().unwrap();
                    (probability(0) / probability(1)).ln()
                };
                assert_eq!(then["choice"], now["choice"]);
                if method == "blend" && then.get("none").is_none() {
                    // Such a model's weights are for signals that are gone, so only its verdict must stand.
                    assert!(log_odds(&now).abs() > 3.0, "{now}");
                } else {
                    assert!((log_odds(&then) - log_odds(&now)).abs() < 1e-4, "{then}\n{now}");
                }
            }
        }
    }
}

#[test]
fn a_work_folder_stands_in_for_a_deleted_shard() {
    for set in sets() {
        let flags = ["", "--window 2", "--min-documents 2"].map(|flags| format!("--method types {flags}"));
        let expected = flags.each_ref().map(|flags| set.fresh_model(&format!("shard.mmo {flags}")));
        // As if the shard had had a checksum when it was counted.
        let record = &set.files("work/shards")[0];
        let mut json: Value = serde_json::from_slice(&set.read(record)).unwrap();
        json["content"]["checksum"] =
            format!("blake3:{}", json["content"]["blake3"].as_str().unwrap()).into();
        set.write(record, json.to_string());
        let source = format!("{{ path = 'shard.mmo', checksum = {} }}", json["content"]["checksum"]);
        set.write("data-manifest.toml", format!("sources = [{source}]\nwork = 'work'\nmethod = 'types'"));
        set.remove("shard.mmo");
        for (flags, expected) in flags.iter().zip(expected) {
            assert_eq!(set.json(&format!("build {flags}"))["shards"]["parsed"], 0);
            assert!(set.read("model.smm") == expected, "{flags}");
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
