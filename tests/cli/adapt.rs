//! `adapt`, labels in a manifest, and indexing that lies apart from the text.

use serde_json::{Value, json};

use crate::safety::with_examples;
use crate::support::{Sandbox, assert_contains};

const VOCABULARY: &str = "--vocabulary examples/concepts.csv";
const FLUID: &str = "C0012621";
const RELEASE: &str = "C0030685";
const SENTENCE: &str = "Purulent discharge drained from the wound.";

fn label(id: &str, sense: Value) -> String {
    format!(
        "{}\n",
        json!({"id": id, "text": SENTENCE, "mentions": [{"start": 9, "end": 18, "sense": sense}]})
    )
}

fn choice(sandbox: &Sandbox, model: &str, text: &str) -> Value {
    sandbox.write("asked.txt", text);
    sandbox.json_lines(&format!("disambiguate --model {model} {VOCABULARY} asked.txt"))[0]["choice"].clone()
}

fn card(sandbox: &Sandbox, model: &str) -> Value {
    serde_json::from_slice(&sandbox.read(&format!("{model}.card.json"))).unwrap()
}

#[test]
fn adapt_corrects_a_sentence_and_says_what_it_could_not_use() {
    let sandbox = with_examples();
    sandbox.ok(&format!("build examples/abstracts.jsonl {VOCABULARY} --out base"));
    let base = sandbox.read("base");
    sandbox.write("first.jsonl", label("a", FLUID.into()) + &label("b", "C404".into()));
    sandbox.write("second.jsonl", label("a", RELEASE.into()));
    let adapt = format!("adapt base {VOCABULARY} --labels first.jsonl second.jsonl --out");
    let report = sandbox.json(&format!("{adapt} new"));
    assert_eq!(report["labels"], 1);
    assert_contains(&report["left_out"].to_string(), "first.jsonl:2");
    assert_contains(&report["left_out"].to_string(), "a later label");
    assert_eq!([choice(&sandbox, "base", SENTENCE), choice(&sandbox, "new", SENTENCE)], [FLUID, RELEASE]);

    let [before, after] = ["base", "new"].map(|model| card(&sandbox, model));
    assert_eq!(after["labels"], json!([{"base_model": before["sha256"], "labels": 1, "terms": 1}]));
    assert_eq!(after["inputs"], before["inputs"]);
    sandbox.ok("publish new --to store --public");
    sandbox.ok(&format!("{adapt} again --threads 1"));
    assert!(sandbox.read("again") == sandbox.read("new"));

    for input in ["base", "first.jsonl"] {
        assert_contains(&sandbox.fails(&format!("{adapt} {input}")), "would overwrite this input");
    }
    assert!(sandbox.read("base") == base);
}

#[test]
fn adapt_refuses_a_damaged_model_and_one_without_blend() {
    let sandbox = with_examples();
    sandbox.write("labels.jsonl", label("a", RELEASE.into()));
    let refusal = || sandbox.fails(&format!("adapt model.smm {VOCABULARY} --labels labels.jsonl --out new"));
    sandbox.ok("build examples/shards --method types");
    assert_contains(&refusal(), "only blend learns from labels");
    sandbox.ok("build examples/shards");
    let mut model = sandbox.read("model.smm");
    model[100] ^= 1;
    sandbox.write("model.smm", model);
    assert_contains(&refusal(), "model.smm is damaged");
    assert!(!sandbox.path("new").exists());
}

#[test]
fn a_manifests_labels_last_from_night_to_night() {
    let sandbox = with_examples();
    let manifest = "sources = ['examples/abstracts.jsonl']\nvocabulary = 'examples/concepts.csv'\nlabels = ['labels.jsonl']";
    sandbox.write("data-manifest.toml", manifest);
    for sense in [json!(RELEASE), Value::Null] {
        sandbox.write("labels.jsonl", label("a", sense.clone()));
        assert_eq!(sandbox.json("build")["labels"]["labels"], 1);
        assert_eq!(choice(&sandbox, "model.smm", SENTENCE), sense);
        assert!(sandbox.read("model.smm") == sandbox.fresh_model(""));
        sandbox.write("labels.jsonl", label("a", sense).replace('\n', "\r\n"));
        assert_eq!(sandbox.json("build")["outcome"], "unchanged");
    }
    assert_eq!(card(&sandbox, "model.smm")["labels"], json!([{"labels": 1, "terms": 1}]));
    assert_contains(&sandbox.fails("build --method types"), "only the method blend");
}

#[test]
fn indexing_apart_from_the_text_teaches_what_headings_would() {
    let sandbox = Sandbox::new();
    let concepts =
        "concept,name,type\nMESH:D000001,cold,dsyn\nMESH:D000002,cold,dsyn\nMESH:D000003,study,resa\n";
    sandbox.write("examples/concepts.csv", concepts);
    let sense = |pmid: usize| format!("D00000{}", 1 + pmid % 2);
    let text = |pmid: usize| format!("A study of {} cold number w{pmid}.", ["sneezing", "icy"][pmid % 2]);
    let set = |with_text: bool, with_headings: bool| {
        let citation = |pmid| {
            let title = if with_text { text(pmid) } else { String::new() };
            let heading = format!("<DescriptorName UI=\"{}\">Cold</DescriptorName>", sense(pmid));
            let heading = if with_headings { &heading } else { "" };
            format!(
                "<MedlineCitation><PMID>{pmid}</PMID><ArticleTitle>{title}</ArticleTitle>{heading}</MedlineCitation>"
            )
        };
        format!("<MedlineCitationSet>{}</MedlineCitationSet>", (1..=80).map(citation).collect::<String>())
    };
    sandbox.write("whole.xml", set(true, true));
    sandbox.write("text.xml", set(true, false));
    sandbox.write("headings.xml", set(false, true));
    let rows: String = (1..=80).map(|pmid| format!("{}\t{pmid}\n", sense(pmid))).collect();
    sandbox.write("table.tsv", format!("#MeSH\tPubMed_ID\n{rows}"));

    sandbox.ok(&format!("build whole.xml {VOCABULARY}"));
    let indexing = &card(&sandbox, "model.smm")["indexing"];
    assert_eq!(json!([indexing["used"], indexing["terms"]]), json!([true, 1]));
    let choices = ["Sneezing cold.", "Icy cold."].map(|text| choice(&sandbox, "model.smm", text));
    assert_eq!(choices, ["MESH:D000001", "MESH:D000002"]);
    for apart in ["headings.xml", "table.tsv"] {
        let model = sandbox.fresh_model(&format!("text.xml {VOCABULARY} --indexing {apart}"));
        assert!(model == sandbox.read("model.smm"), "{apart}");
    }

    sandbox.ok(&format!("build whole.xml {VOCABULARY} --no-indexing"));
    assert_eq!(card(&sandbox, "model.smm")["indexing"]["used"], false);
    assert!(sandbox.read("model.smm") == sandbox.fresh_model(&format!("text.xml {VOCABULARY}")));
}
