//! Vocabularies, and input that MetaMap has not seen.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, repository};

const TEXT: &str = "examples/abstracts.jsonl --vocabulary examples/concepts.csv";

fn with_examples() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.link("examples", &repository("examples"));
    sandbox
}

#[test]
fn a_model_from_text_and_a_table_tells_senses_apart() {
    let sandbox = with_examples();
    sandbox.ok(&format!("build {TEXT} --out model"));
    let answers =
        sandbox.json_lines("disambiguate --model model --vocabulary examples/concepts.csv examples/note.txt");
    let summary: Vec<_> =
        answers.iter().map(|answer| json!([answer["start"], answer["end"], answer["choice"]])).collect();
    assert_eq!(summary, [json!([9, 18, "C0012621"]), json!([67, 76, "C0030685"])]);

    let mut command = sandbox.command("disambiguate --model model --vocabulary examples/concepts.csv --text");
    let output = command.arg("🙂 Zoë's purulent discharges drained.").output().unwrap();
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        json!([answer["start"], answer["text"], answer["choice"]]),
        json!([17, "discharges", "C0012621"])
    );
    assert_eq!(output.stderr, b"");
}

#[test]
fn a_compiled_vocabulary_gives_the_model_that_its_source_does() {
    let sandbox = with_examples();
    assert_eq!(sandbox.json("index examples/concepts.csv --out compiled")["concepts"], 20);
    let compiled =
        sandbox.fresh_model("examples/abstracts.jsonl --vocabulary compiled --memory 64MiB --threads 8");
    assert!(compiled == sandbox.fresh_model(TEXT));
}

#[test]
fn another_vocabulary_maps_text_again_and_is_pointed_out() {
    let sandbox = with_examples();
    sandbox.write("other.tsv", "C1\tpus\tbdsu\n");
    sandbox.ok(&format!("build {TEXT} --out model"));
    let output = sandbox.run("disambiguate --model model --vocabulary other.tsv examples/note.txt");
    assert_contains(&String::from_utf8_lossy(&output.stderr), "the model was built with another vocabulary");
    sandbox.ok("build examples/abstracts.jsonl --vocabulary other.tsv --out model");
    assert!(sandbox.read("model") == sandbox.fresh_model("examples/abstracts.jsonl --vocabulary other.tsv"));
}

#[test]
fn text_without_a_vocabulary_is_told_what_it_needs() {
    let sandbox = with_examples();
    sandbox.ok("build examples/shards --out model");
    for command in [
        "inspect examples/note.txt",
        "build examples/abstracts.jsonl --out other",
        "disambiguate --model model --text discharge",
    ] {
        assert_contains(&sandbox.fails(command), "give --vocabulary");
    }
}

#[test]
fn a_word_gives_the_same_feature_from_text_as_from_mmo() {
    let sandbox = with_examples();
    sandbox.ok("build examples/shards --method types --out model");
    let evidence = |input: &str| {
        let answers = sandbox.json_lines(&format!("disambiguate --model model --explain {input}"));
        answers.iter().map(|answer| json!([answer["candidates"], answer["explanation"]])).collect::<Vec<_>>()
    };
    let from_mmo = evidence("examples/discharge.mmo");
    assert_contains(&from_mmo[0].to_string(), "\"drain\"");
    assert_eq!(evidence("examples/note.txt --vocabulary examples/concepts.csv"), from_mmo);
}

#[test]
fn another_linkers_mentions_train_a_model_with_no_vocabulary() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "train",
        "1|t|Sneezing with flu\n1\t14\t17\tflu\tT047\tF\n\n2|t|Icy rain\n2\t4\t8\train\tT070\tR\n",
    );
    sandbox.ok("build train --method types --out model");
    let candidates = json!([{"cui": "illness", "types": ["dsyn"]}, {"cui": "weather", "types": ["npop"]}]);
    let line =
        |text: &str| json!({"text": text, "mentions": [{"start": 0, "end": 4.0, "candidates": candidates}]});
    sandbox.write("test", format!("{}\n{}\n", line("cold and sneezes"), line("cold and icy")));
    let answers = sandbox.json_lines("disambiguate --model model test");
    assert_eq!(answers.iter().map(|answer| &answer["choice"]).collect::<Vec<_>>(), ["illness", "weather"]);
}

#[test]
fn index_filters_rows_and_never_overwrites_its_input() {
    let sandbox = Sandbox::new();
    let row = |cui, language, source, suppress| {
        format!("{cui}|{language}|P||PF||Y|||||{source}|||name|0|{suppress}||\n")
    };
    let rows =
        [row(1, "ENG", "A", "N"), row(2, "ENG", "B", "N"), row(3, "ENG", "B", "O"), row(4, "SPA", "C", "N")];
    sandbox.write("umls/META/MRCONSO.RRF", rows.concat());
    sandbox.write("umls/META/MRSTY.RRF", "1|T047|||||\n");
    for (flags, concepts, sources) in [
        ("", 2, json!(["A", "B"])),
        ("--source B --include-suppressed", 2, json!(["B"])),
        ("--language all --exclude-source A", 2, json!(["B", "C"])),
        ("--language SPA,ENG", 3, json!(["A", "B", "C"])),
    ] {
        let summary = sandbox.json(&format!("index umls --out new/v {flags}"));
        assert_eq!((&summary["concepts"], &summary["sources"]), (&json!(concepts), &sources), "{flags}");
    }
    assert_contains(&sandbox.fails("index umls --out umls/META/MRSTY.RRF"), "would overwrite this file");
}
