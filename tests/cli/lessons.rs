//! What indexing and labels teach, in a world where the method alone knows nothing of the senses.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::blend::{ask, probabilities};
use crate::support::{Sandbox, assert_contains};

const VOCABULARY: &str = "concept\tname\ttype
MESH:D1\tcold\tdsyn
MESH:D2\tcold\tdsyn
LOCAL:3\tcold\tdsyn
MESH:D4\tpatients\tpodg
";
const SUBJECTS: [&str; 2] = ["cough sneezing virus nasal", "snow freezing winter ice"];

fn senses() -> Value {
    json!(["MESH:D1", "MESH:D2", "LOCAL:3"])
}

fn sentence(subject: usize, random: &mut Rng) -> String {
    let words: Vec<_> = SUBJECTS[subject].split(' ').collect();
    let [one, other] = [(); 2].map(|()| words[random.usize(..words.len())]);
    format!("The {one} of patients with cold and {other} w{}.", random.u32(..50))
}

/// A PubMed file in which citation n is about subject n % 2, and has the heading that `heading` gives for that.
fn pubmed(count: usize, heading: impl Fn(usize) -> usize) -> String {
    let mut random = Rng::with_seed(2);
    let article = |number: usize| {
        format!(
            "<PubmedArticle><MedlineCitation><PMID>{}</PMID><Article><ArticleTitle>{}</ArticleTitle></Article>\
             <MeshHeadingList><MeshHeading><DescriptorName UI=\"D{}\">x</DescriptorName></MeshHeading>\
             </MeshHeadingList></MedlineCitation></PubmedArticle>\n",
            number + 1,
            sentence(number % 2, &mut random),
            heading(number % 2),
        )
    };
    format!("<PubmedArticleSet>\n{}</PubmedArticleSet>\n", (0..count).map(article).collect::<String>())
}

fn world(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("terms.tsv", VOCABULARY);
    sandbox.write("in/1.xml", pubmed(count, |subject| subject + 1));
    sandbox
}

fn build(sandbox: &Sandbox, flags: &str) {
    sandbox.ok(&format!("build in --vocabulary terms.tsv --out model {flags}"));
}

fn cold(sandbox: &Sandbox, text: &str) -> Value {
    ask(sandbox, text, "cold", senses(), "--explain").remove(0)
}

#[test]
fn indexing_tells_headings_apart_and_leaves_other_outcomes_alone() {
    let sandbox = world(80);
    build(&sandbox, "--no-indexing");
    let before = cold(&sandbox, "A cold with cough and sneezing.");
    assert_eq!(probabilities(&before)[0], probabilities(&before)[1]);
    build(&sandbox, "");
    let after = cold(&sandbox, "A cold with cough and sneezing.");
    assert_eq!(after["choice"], "MESH:D1");
    assert_contains(&after["explanation"].to_string(), "the indexing of 80 citations");
    assert_eq!(cold(&sandbox, "The cold of winter snow.")["choice"], "MESH:D2");
    for pointer in ["/none", "/candidates/2/probability"] {
        let [before, after] =
            [&before, &after].map(|answer| answer.pointer(pointer).unwrap().as_f64().unwrap());
        assert!((before - after).abs() < 1e-5, "{pointer}: {before}, {after}");
    }
}

#[test]
fn revised_headings_replace_the_old_and_examples_are_capped() {
    let sandbox = world(1000);
    build(&sandbox, "--threads 1");
    sandbox.write("in/2.xml", pubmed(1000, |subject| 2 - subject));
    build(&sandbox, "--threads 1");
    assert_eq!(cold(&sandbox, "A cold with cough and sneezing.")["choice"], "MESH:D2");
    assert!(sandbox.read("model") == sandbox.fresh_model("in/2.xml --vocabulary terms.tsv --threads 3"));
    let card = String::from_utf8(sandbox.read("model.card.json")).unwrap();
    let examples = serde_json::from_str::<Value>(&card).unwrap()["indexing"]["examples"].as_u64().unwrap();
    assert!((350..=400).contains(&examples), "{card}");
}

fn label(id: usize, text: &str, term: &str, candidates: Value, sense: &str) -> String {
    let start = text.find(term).unwrap();
    let mention =
        json!({"start": start, "end": start + term.len(), "candidates": candidates, "sense": sense});
    json!({"id": id.to_string(), "text": text, "mentions": [mention]}).to_string() + "\n"
}

fn adapt(sandbox: &Sandbox, labels: String) -> Value {
    sandbox.write("labels.jsonl", labels);
    let report = sandbox.json("adapt model --labels labels.jsonl --vocabulary terms.tsv --out adapted");
    sandbox.write("model", sandbox.read("adapted"));
    sandbox.write("model.card.json", sandbox.read("adapted.card.json"));
    report
}

#[test]
fn a_few_labels_shift_their_term_and_nothing_else() {
    let sandbox = world(80);
    build(&sandbox, "--no-indexing");
    let other = || ask(&sandbox, "A chill with cough.", "chill", senses(), "");
    let before = other();
    let mut random = Rng::with_seed(4);
    let one = |id| {
        label(
            id,
            &(sentence(id % 2, &mut random) + " Mrs Quillfeather"),
            "cold",
            senses(),
            ["LOCAL:3", "MESH:D2"][id % 2],
        )
    };
    let report = adapt(&sandbox, (0..12).map(one).collect());
    assert!(report["accuracy_after"].as_f64().unwrap() > 0.8, "{report}");
    assert_eq!(cold(&sandbox, "A cold with cough, sneezing and a virus.")["choice"], "LOCAL:3");
    assert_eq!(cold(&sandbox, "The cold of freezing winter snow.")["choice"], "MESH:D2");
    assert_eq!(other(), before);
    assert!(!String::from_utf8_lossy(&sandbox.read("model")).to_lowercase().contains("quillfeather"));
}

#[test]
fn many_labels_help_a_term_that_has_none_only_if_they_agree() {
    for is_agreed in [true, false] {
        let sandbox = world(80);
        build(&sandbox, "--no-indexing");
        let mut random = Rng::with_seed(6);
        let pair = |term: usize| json!([{"cui": format!("A{term}"), "types": ["bird"]}, {"cui": format!("B{term}"), "types": ["fish"]}]);
        let one = |term: usize| {
            let sense = format!("{}{term}", if is_agreed || random.bool() { "B" } else { "A" });
            label(term, &format!("We saw term{term} there."), &format!("term{term}"), pair(term), &sense)
        };
        let report = adapt(&sandbox, (0..60).map(one).collect());
        assert_eq!(report["improves_unlabelled_terms"], is_agreed);
        let unlabelled = probabilities(&ask(&sandbox, "We saw term99 there.", "term99", pair(99), "")[0]);
        assert!(if is_agreed { unlabelled[1] > 0.9 } else { unlabelled[1] == 0.5 }, "{unlabelled:?}");
    }
}
