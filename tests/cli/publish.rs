//! Stores in a folder. tests/python/test_s3.py puts the same commands to a real S3 server.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::corpus::{self, Citation, Era};
use crate::support::{Sandbox, assert_contains, repository};

/// Models `m0`, `m1`, … of 100, 101, … citations.
fn with_models(count: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    for number in 0..count {
        sandbox.write("in/shard", corpus::shard(number.into(), 1..=100 + number));
        sandbox.ok(&format!("build in/shard --method types --out m{number}"));
    }
    sandbox
}

/// The store's versions, and its latest.
fn listed(sandbox: &Sandbox) -> (Vec<u64>, u64) {
    let index = sandbox.json("versions store");
    let numbers =
        index["versions"].as_array().unwrap().iter().map(|version| version["version"].as_u64().unwrap());
    (numbers.collect(), index["latest"].as_u64().unwrap())
}

fn pulled(sandbox: &Sandbox, flags: &str) -> Vec<u8> {
    sandbox.ok(&format!("pull store --out pulled {flags}"));
    sandbox.read("pulled")
}

fn pulled_card(sandbox: &Sandbox) -> Value {
    pulled(sandbox, "");
    serde_json::from_slice(&sandbox.read("pulled.card.json")).unwrap()
}

fn snapshot(sandbox: &Sandbox) -> Vec<(String, Vec<u8>)> {
    sandbox.files("store").into_iter().map(|name| (name.clone(), sandbox.read(&name))).collect()
}

#[test]
fn a_version_holds_the_model_its_card_and_sums_that_sha256sum_accepts() {
    let sandbox = with_models(1);
    let published = sandbox.json("publish m0 --to store");
    assert!(
        sandbox.shell(&format!("cd store/{} && sha256sum -c SHA256SUMS", published["path"])).status.success()
    );
    assert_eq!(pulled(&sandbox, ""), sandbox.read("m0"));
    assert_eq!(sandbox.json("info pulled --verify")["sha256"], published["sha256"]);

    let card = pulled_card(&sandbox);
    assert_eq!((&card["inputs"][0]["path"], &card["model"]["citations"]), (&json!("shard"), &json!(100)));
    assert_eq!(card["inputs"][0]["blake3"].as_str().unwrap().len(), 64);
    assert_contains(&card["licensed_content"]["origin"].to_string(), "UMLS");
    assert_contains(&card["licensed_content"]["lacks"].to_string(), "CUIs, each with");
    assert_eq!(sandbox.json("pull store --out pulled")["changed"], false);
}

#[test]
fn the_same_bytes_change_nothing_even_after_a_rollback() {
    let sandbox = with_models(2);
    sandbox.ok("publish m0 --to store");
    sandbox.ok("publish m1 --to store");
    assert_eq!(sandbox.json("rollback store")["version"], 1);
    let before = snapshot(&sandbox);
    for model in ["m0", "m1"] {
        assert_eq!(sandbox.json(&format!("publish {model} --to store --keep 1"))["changed"], false);
    }
    assert_eq!((snapshot(&sandbox), pulled(&sandbox, "")), (before, sandbox.read("m0")));
    assert_contains(&sandbox.fails("rollback store"), "no version before 1");
    assert_contains(&sandbox.fails("pull store --version 3"), "no version 3");
}

#[test]
fn any_run_of_commands_leaves_what_a_plain_list_would() {
    let sandbox = with_models(6);
    let mut random = fastrand::Rng::with_seed(7);
    // Each version's number and model.
    let mut versions = Vec::<(u64, u32)>::new();
    let mut latest = 0;
    // The newest version when a rollback began.
    let mut held = None;
    for step in 0..60 {
        let mut keep = usize::MAX;
        match if step == 0 { 0 } else { random.u8(..5) } {
            0 | 1 => {
                let model = random.u32(..6);
                let count = random.usize(2..6);
                sandbox.ok(&format!("publish m{model} --to store --keep {count}"));
                if versions.iter().all(|version| version.1 != model) {
                    let number = versions.last().map_or(1, |last| last.0 + 1);
                    versions.push((number, model));
                    keep = count;
                    latest = if held.is_some() { latest } else { number };
                }
            }
            2 => {
                latest = random.choice(&versions).unwrap().0;
                sandbox.ok(&format!("rollback store --version {latest}"));
                held = versions.last().map(|last| last.0).filter(|&newest| newest != latest);
            }
            3 => {
                sandbox.ok("rollback store --lift");
                let newest = versions.last().unwrap().0;
                latest = if held.take().is_some_and(|then| newest > then) { newest } else { latest };
            }
            _ => {
                keep = random.usize(1..4);
                sandbox.ok(&format!("prune store --keep {keep}"));
            }
        }
        let first_kept = versions[versions.len().saturating_sub(keep)].0;
        versions.retain(|version| version.0 >= first_kept || version.0 == latest);
        assert_eq!(listed(&sandbox), (versions.iter().map(|version| version.0).collect(), latest));
        assert_eq!(sandbox.files("store").len(), 1 + 3 * versions.len());
    }
    for (number, model) in versions {
        assert_eq!(pulled(&sandbox, &format!("--version {number}")), sandbox.read(&format!("m{model}")));
    }
}

#[test]
fn racing_publishers_lose_nothing_and_a_reader_sees_only_whole_models() {
    let sandbox = with_models(7);
    let models: BTreeSet<_> = (0..7).map(|number| sandbox.read(&format!("m{number}"))).collect();
    sandbox.ok("publish m6 --to store");
    let start = |racer| sandbox.command(&format!("publish m{} --to store", racer % 6)).spawn().unwrap();
    let mut racers: Vec<_> = (0..12).map(start).collect();
    while racers.iter_mut().any(|racer| racer.try_wait().unwrap().is_none()) {
        assert!(models.contains(&pulled(&sandbox, "")));
    }
    assert!(racers.iter_mut().all(|racer| racer.wait().unwrap().success()));
    assert_eq!((listed(&sandbox), sandbox.files("store").len()), (((1..=7).collect(), 7), 1 + 3 * 7));
    assert_eq!(
        BTreeSet::from_iter((1..=7).map(|number| pulled(&sandbox, &format!("--version {number}")))),
        models
    );
}

#[test]
fn damage_in_a_store_replaces_nothing() {
    let sandbox = with_models(2);
    sandbox.ok("publish m0 --to store");
    pulled(&sandbox, "");
    let held = [sandbox.read("pulled"), sandbox.read("pulled.card.json")];
    let folder = sandbox.json("publish m1 --to store")["path"].as_str().unwrap().to_owned();
    for name in sandbox.files(&format!("store/{folder}")) {
        let sound = sandbox.read(&name);
        let mut flipped = sound.clone();
        flipped[sound.len() / 2] ^= 1;
        for damaged in [Some(flipped), Some(sound[1..].to_vec()), Some(sound.repeat(2)), None] {
            damaged.map_or_else(|| sandbox.remove(&name), |bytes| sandbox.write(&name, bytes));
            assert_contains(&sandbox.fails("pull store --out pulled"), "is damaged");
            assert_contains(&sandbox.fails("rollback store --version 2"), "is damaged");
            assert_eq!([sandbox.read("pulled"), sandbox.read("pulled.card.json")], held);
        }
        sandbox.write(&name, sound);
    }
    let index = String::from_utf8(sandbox.read("store/latest.json")).unwrap();
    for (changed, cause) in [
        (index.replace(&folder, "../in"), "stray path"),
        (index.replace("\"format\": 1", "\"format\": 2"), "upgrade sensemill"),
        (index[..40].into(), "latest.json is damaged"),
    ] {
        sandbox.write("store/latest.json", changed);
        assert_contains(&sandbox.fails("publish m0 --to store --keep 1"), cause);
    }
}

#[test]
fn only_a_sound_model_with_its_own_card_is_published() {
    let sandbox = with_models(2);
    let mut damaged = sandbox.read("m0");
    damaged[100] ^= 1;
    sandbox.write("damaged", damaged);
    assert_contains(&sandbox.fails("publish damaged --to store"), "is damaged");
    sandbox.write("m0.card.json", sandbox.read("m1.card.json"));
    assert_contains(&sandbox.fails("publish m0 --to store"), "describes another model");
    assert_contains(&sandbox.fails("pull store"), "no model has been published");
    sandbox.remove("m0.card.json");
    assert_contains(&sandbox.json("publish m0 --to store")["warnings"].to_string(), "no card");
    assert_eq!(pulled_card(&sandbox)["model"]["citations"], 100);
}

#[test]
fn a_killed_upload_is_swept_up_a_day_later_and_a_finished_one_never() {
    let sandbox = with_models(1);
    let stays = ["20200101T000000Z-bbbbbbbb/SHA256SUMS", "99990101T000000Z-cccccccc/model.smm", "mine/notes"];
    for name in stays.iter().chain(&["20200101T000000Z-aaaaaaaa/.model.smm.sensemill-draft"]) {
        sandbox.write(&format!("store/versions/{name}"), "");
    }
    let own = format!("store/{}", sandbox.json("publish m0 --to store")["path"].as_str().unwrap());
    let others = sandbox.files("store/versions").into_iter().filter(|name| !name.starts_with(&own));
    assert_eq!(Vec::from_iter(others), stays.map(|name| format!("store/versions/{name}")));
}

#[test]
fn a_manifest_publishes_what_passes_its_gate() {
    let sandbox = Sandbox::new();
    let gate = "[publish.gate]\ngold = 'gold.jsonl'\nmax-citation-drop = 0.2";
    let manifest = format!("sources = ['shard']\nmethod = 'types'\n[publish]\nto = '../store'\n{gate}");
    sandbox.write("nightly/manifest.toml", manifest);
    let senses = json!([{"cui": "flu", "types": ["dsyn"]}, {"cui": "chill", "types": ["npop"]}]);
    let gold = |id, text, sense| {
        let mention = json!({"term": "cold", "start": 4, "end": 8, "candidates": senses, "sense": sense});
        json!({"id": id, "text": text, "mentions": [mention]})
    };
    sandbox.write(
        "nightly/gold.jsonl",
        format!("{}\n{}\n", gold("a", "bad cold", "flu"), gold("b", "icy cold", "chill")),
    );
    let train = |sentences: [&str; 2], count: usize| {
        let citations: Vec<_> =
            (1..=count).map(|pmid| Citation::of(&pmid.to_string(), sentences[pmid % 2])).collect();
        sandbox.write("nightly/shard", corpus::mmo(&citations, Era::Y2012));
    };
    let right = ["bad|flu=dsyn", "icy|wind=npop"];
    let wrong = ["icy|flu=dsyn", "bad|wind=npop"];
    let build = "build --manifest nightly/manifest.toml";

    train(right, 10);
    assert_eq!(sandbox.json(&format!("{build} --no-publish"))["published"], Value::Null);
    assert_eq!(sandbox.json(build)["published"]["version"], 1);
    assert_eq!(pulled_card(&sandbox)["scores"], json!({"gold.jsonl": 1.0}));
    let before = snapshot(&sandbox);
    train(wrong, 10);
    assert_contains(&sandbox.fails(build), "gold.jsonl is 0.0000 and version 1's is 1.0000");
    train(right, 7);
    assert_contains(&sandbox.fails(build), "it has 7 citations and version 1 has 10");
    assert_contains(
        &String::from_utf8_lossy(&sandbox.read("nightly/model.smm.work/report.json")),
        "gate refuses",
    );
    assert_eq!(snapshot(&sandbox), before);

    train(right, 8);
    sandbox.ok("count --manifest nightly/manifest.toml");
    assert_eq!(listed(&sandbox).1, 1);
    assert_eq!(sandbox.json("merge --manifest nightly/manifest.toml")["published"]["version"], 2);
}

#[test]
fn a_rare_word_of_private_notes_stays_at_home() {
    let sandbox = Sandbox::new();
    sandbox.link("concepts.csv", &repository("examples/concepts.csv"));
    for number in 0..30 {
        let name = if number < 4 { "Zyxwuvik" } else { "someone" };
        let text = format!("Yellow pus from {name} drained slowly from the wound on day {number}.");
        sandbox.write(&format!("notes/patient-qwerty-{number}.txt"), text);
    }
    let holds = |word: &str| {
        snapshot(&sandbox).iter().any(|(_, bytes)| String::from_utf8_lossy(bytes).contains(word))
    };
    let build = "build notes --vocabulary concepts.csv";
    for flags in ["", "--min-documents 4", "--min-count 5"] {
        sandbox.ok(&format!("{build} {flags}"));
        assert_contains(
            &sandbox.fails("publish model.smm --to store"),
            "30 of its training documents had no PMID",
        );
    }
    sandbox.ok(&format!("{build} --min-documents 5"));
    sandbox.ok("publish model.smm --to store");
    assert!(holds("slowly") && !holds("zyxwuvik") && !holds("qwerty"));

    sandbox.ok(build);
    sandbox.ok("publish model.smm --to store --public");
    assert!(holds("zyxwuvik") && !holds("drained slowly") && !holds("drain slowly"));
    assert_eq!(pulled_card(&sandbox)["declared_public"], true);
}

#[test]
fn without_keys_s3_asks_nobody_for_any() {
    // It stands in for both the server and the metadata service, so that a fault here would reach nothing else.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let sandbox = Sandbox::new();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let versions = |store: &str| {
        let mut command = sandbox.command(&format!("versions {store}"));
        command.env_clear().envs([("AWS_ENDPOINT_URL", &address), ("AWS_METADATA_ENDPOINT", &address)]);
        command.env("AWS_TIMEOUT", "100ms");
        String::from_utf8(command.output().unwrap().stderr).unwrap()
    };
    assert_contains(&versions("s3://models"), "S3 needs keys");
    let refusal = versions("s3://name:hunter2@models/medline");
    assert!(refusal.contains("keys go in the AWS_ variables") && !refusal.contains("hunter2"));
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
