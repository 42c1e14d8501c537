//! The default method, on a small world in which "MS" has three senses and two of them share a type.

use fastrand::Rng;
use sensemill_blend::Blend;
use sensemill_model::Model;
use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains};

pub const VOCABULARY: &str = "cui\tname\ttypes\tdefinition
SCLEROSIS\tmultiple sclerosis\tdsyn\t
SCLEROSIS\tdisseminated sclerosis\tdsyn\t
SCLEROSIS\tMS\tdsyn\t
STENOSIS\tmitral stenosis\tdsyn\t
STENOSIS\tMS\tdsyn\t
SPECTROMETRY\tmass spectrometry\tlbpr\tWeighing ions of a peptide or metabolite.
SPECTROMETRY\tMS\tlbpr\t
ASSAY\timmunoassay\tlbpr\t
ANIMAL\tfish\tfish\t
METHOD\tFISH\tfish\t
";

/// A concept's name, and the words of its citations. No citation names mass spectrometry.
const SUBJECTS: [(&str, &str); 3] = [
    ("multiple sclerosis", "relapse myelin lesion brain interferon optic spinal disability"),
    ("mitral stenosis", "valve atrial rheumatic murmur balloon leaflet echocardiography gradient"),
    ("immunoassay", "peptide metabolite ions chromatography plasma calibration column solvent"),
];

/// JSON lines of citations. A fifth of them define "MS" and go on to use it.
pub fn citations(count: usize) -> Vec<String> {
    let mut random = Rng::with_seed(3);
    let citation = |number: usize| {
        let (name, words) = SUBJECTS[number % 3];
        let mut word = || {
            let words = if random.bool() { words } else { SUBJECTS[random.usize(..3)].1 };
            format!("{} w{}", random.choice(words.split(' ').collect::<Vec<_>>()).unwrap(), random.u32(..300))
        };
        let (first, second) =
            if number % 15 < 2 { (format!("{name} (MS)"), "MS") } else { (name.into(), "it") };
        let text =
            format!("The {} in {first} and {}. Its {} of {second} was {}.", word(), word(), word(), word());
        json!({"pmid": number + 1, "title": "Report", "abstract": text}).to_string() + "\n"
    };
    (0..count).map(citation).collect()
}

pub fn trained() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("terms.tsv", VOCABULARY);
    sandbox.write("corpus.jsonl", citations(600).concat());
    sandbox.ok("build corpus.jsonl --vocabulary terms.tsv --out model");
    sandbox
}

/// The answers for each whole-word use of `term`, given these candidates.
pub fn ask(sandbox: &Sandbox, text: &str, term: &str, candidates: Value, options: &str) -> Vec<Value> {
    let mention = |(start, _)| json!({"start": start, "end": start + term.len(), "candidates": candidates});
    let mentions: Vec<_> = text.match_indices(term).map(mention).collect();
    sandbox.write("ask.jsonl", json!({"id": "1", "text": text, "mentions": mentions}).to_string());
    sandbox.json_lines(&format!("disambiguate ask.jsonl --model model --vocabulary terms.tsv {options}"))
}

fn ask_ms(sandbox: &Sandbox, text: &str, options: &str) -> Value {
    ask(sandbox, text, "MS", json!(["SCLEROSIS", "STENOSIS", "SPECTROMETRY"]), options).remove(0)
}

/// Each candidate's probability, given that one of them is right.
pub fn probabilities(answer: &Value) -> Vec<f64> {
    let all = answer["candidates"].as_array().unwrap().iter().map(|one| one["probability"].as_f64().unwrap());
    all.clone().map(|probability| probability / all.clone().sum::<f64>()).collect()
}

#[test]
fn it_tells_apart_senses_of_one_type_and_a_sense_never_seen() {
    let sandbox = trained();
    for (text, sense) in [
        ("A relapse of MS with a spinal lesion.", "SCLEROSIS"),
        ("A rheumatic murmur suggested MS of the valve.", "STENOSIS"),
        // Only topics tie these words to the definition.
        ("The solvent left the column after chromatography, and was sent for MS.", "SPECTROMETRY"),
    ] {
        assert_eq!(ask_ms(&sandbox, text, "")["choice"], sense, "{text}");
    }
    let by_types = ask_ms(&sandbox, "A relapse of MS with a spinal lesion.", "--method types");
    assert_eq!(by_types["tie"], json!(["SCLEROSIS", "STENOSIS"]));
}

#[test]
fn what_the_document_says_outright_counts() {
    let sandbox = trained();
    let defined =
        ask_ms(&sandbox, "Stenosis of the mitral (SM) or mitral stenoses (MS) and a relapse.", "--explain");
    assert_eq!(defined["choice"], "STENOSIS");
    assert_contains(&defined["explanation"].to_string(), r#"the text defines MS as \"mitral stenoses\""#);

    let named = ask_ms(&sandbox, "She has MS. Her aunt had disseminated sclerosis.", "--explain");
    assert_eq!(named["choice"], "SCLEROSIS");
    assert_contains(&named["explanation"].to_string(), r#"the text also says \"disseminated sclerosis\""#);

    for (term, sense) in [("fish", "ANIMAL"), ("FISH", "METHOD")] {
        let answers = ask(&sandbox, &format!("We used {term}."), term, json!(["ANIMAL", "METHOD"]), "");
        assert_eq!(answers[0]["choice"], sense);
    }
}

#[test]
fn the_reasons_add_up_to_the_odds_and_quote_the_text() {
    let sandbox = trained();
    let candidates = json!(["SCLEROSIS", "STENOSIS"]);
    let answer =
        &ask(&sandbox, "Rheumatic MS with murmurs and one lesion.", "MS", candidates, "--explain")[0];
    let signed = |reason: &Value| {
        reason["weight"].as_f64().unwrap() * if reason["favours"] == "STENOSIS" { 1.0 } else { -1.0 }
    };
    let sum = answer["explanation"].as_array().unwrap().iter().map(signed).sum::<f64>();
    let odds = probabilities(answer);
    assert!((sum - (odds[1] / odds[0]).ln()).abs() < 0.05, "{answer}");
    assert_contains(&answer["explanation"].to_string(), "murmurs");
}

#[test]
fn candidates_are_judged_by_what_they_are_and_not_by_order_or_identifier() {
    let sandbox = trained();
    let text = "A relapse of MS with a murmur and myelin.";
    let odds = |candidates| probabilities(&ask(&sandbox, text, "MS", candidates, "")[0]);
    let forwards = odds(json!(["SCLEROSIS", "STENOSIS"]));
    let backwards = odds(json!(["STENOSIS", "SCLEROSIS"]));
    assert_eq!(forwards, [backwards[1], backwards[0]]);
    let renumbered = json!({"cui": "RETIRED", "name": "Disseminated Sclerosis", "types": ["dsyn"]});
    assert!((odds(json!([renumbered, "STENOSIS"]))[0] - forwards[0]).abs() < 0.05);
    assert_eq!(odds(json!(["UNKNOWN1", "UNKNOWN2"])), [0.5, 0.5]);
}

#[test]
fn a_sense_with_a_strange_identifier_and_name_is_found_by_its_term_and_type() {
    let sandbox = trained();
    let text = "A relapse of MS with myelin and a spinal lesion.";
    sandbox.write("terms.tsv", VOCABULARY.replace("STENOSIS\tMS\tdsyn\t\n", ""));
    let candidates = |one_type| {
        let stranger = |cui, name, one| json!({"cui": cui, "name": name, "types": [one]});
        json!([stranger("M1", "Charcot's", one_type), stranger("M2", "Weighing", "lbpr")])
    };
    let explained = |one_type| ask(&sandbox, text, "MS", candidates(one_type), "--explain").remove(0);
    let found = explained("dsyn");
    let lost = explained("neop");
    assert_eq!(found["choice"], "M1");
    assert_contains(&found["explanation"].to_string(), "words that go with this sense in the literature");
    assert!(probabilities(&found)[0] > probabilities(&lost)[0] + 0.1, "{found} {lost}");
}

#[test]
fn a_type_that_the_corpus_never_had_is_not_blamed_for_its_context() {
    let candidates = json!([{"cui": "A", "name": "x", "types": ["bird"]}, {"cui": "B", "name": "x"}]);
    let answers = ask(&trained(), "The lesion in XY and myelin of the brain.", "XY", candidates, "");
    assert!((probabilities(&answers[0])[0] - 0.5).abs() < 0.05, "{}", answers[0]);
}

#[test]
fn part_of_a_name_means_the_whole_only_if_the_text_has_the_rest() {
    let sandbox = trained();
    let pair = "FEVER\tmalaria\tdsyn\tAn infection.\nSHOT\tmalaria peptide\tdsyn\tAn infection.\n";
    sandbox.write("terms.tsv", format!("{VOCABULARY}{pair}"));
    let answer = |text| ask(&sandbox, text, "malaria", json!(["FEVER", "SHOT"]), "--explain").remove(0);
    assert_eq!(answer("A peptide was tried against malaria.")["choice"], "SHOT");
    let bare = answer("She had malaria.");
    assert_eq!(bare["choice"], "FEVER");
    assert_contains(&bare["explanation"][0].to_string(), "no word that would make");
}

#[test]
fn a_definition_gains_nothing_by_repeating_the_term() {
    let sandbox = trained();
    let pair = "ECHO\tone\tdsyn\tA valve, a valve.\nTELLING\ttwo\tdsyn\tA leaflet or a column.\n";
    sandbox.write("terms.tsv", format!("{VOCABULARY}{pair}"));
    let answers = ask(&sandbox, "A rheumatic valve with a murmur.", "valve", json!(["ECHO", "TELLING"]), "");
    assert_eq!(answers[0]["choice"], "TELLING");
}

#[test]
fn a_long_definition_gives_no_lead() {
    let sandbox = trained();
    let padding: String = (0..300).map(|word| format!(" w{word}")).collect();
    sandbox.write(
        "terms.tsv",
        format!("{VOCABULARY}SHORT\tone\tdsyn\tA valve murmur.\nLONG\ttwo\tdsyn\tA valve murmur{padding}.\n"),
    );
    let answers = ask(&sandbox, "A valve murmur w1 w2 in XY.", "XY", json!(["LONG", "SHORT"]), "");
    assert_eq!(answers[0]["choice"], "SHORT");
}

#[test]
fn adjacent_sentences_may_use_a_term_in_two_senses() {
    let text =
        "A relapse of MS with myelin lesions in the brain. A rheumatic valve with MS and an atrial murmur.";
    let answers = ask(&trained(), text, "MS", json!(["SCLEROSIS", "STENOSIS"]), "");
    assert_eq!([&answers[0]["choice"], &answers[1]["choice"]], ["SCLEROSIS", "STENOSIS"]);
}

#[test]
fn a_sentence_that_says_nothing_follows_its_document() {
    let sandbox = trained();
    for (subject, sense) in
        [("A relapse with myelin lesions.", "SCLEROSIS"), ("A rheumatic valve murmur.", "STENOSIS")]
    {
        let answers =
            ask(&sandbox, &format!("{subject} It was MS."), "MS", json!(["SCLEROSIS", "STENOSIS"]), "");
        assert_eq!(answers[0]["choice"], sense);
    }
}

#[test]
fn none_of_these_wins_where_no_candidate_fits() {
    let sandbox = trained();
    let lone = |text| ask(&sandbox, text, "MS", json!(["STENOSIS"]), "--explain").remove(0);
    let fitting = lone("A rheumatic valve with MS and an atrial murmur.");
    assert_eq!(fitting["choice"], "STENOSIS");
    let defined = lone("Tables were made in a Microsoft spreadsheet (MS).");
    assert_eq!(defined["choice"], Value::Null);
    assert_contains(&defined["explanation"].to_string(), "the text defines MS");
    let none = |answer: &Value| answer["none"].as_f64().unwrap();
    assert!(none(&lone("A relapse of MS with myelin lesions in the brain.")) > 2.0 * none(&fitting));
    assert!((none(&defined) + defined["candidates"][0]["probability"].as_f64().unwrap() - 1.0).abs() < 1e-9);
}

#[test]
fn a_fitted_and_sampled_model_is_the_same_for_any_threads_memory_and_shards() {
    let sandbox = Sandbox::new();
    let mut lines = citations(6000);
    sandbox.write("terms.tsv", VOCABULARY);
    sandbox.write("whole.jsonl", lines.concat());
    Rng::with_seed(1).shuffle(&mut lines);
    for (number, shard) in lines.chunks(700).enumerate() {
        sandbox.write(&format!("shards/{number}.jsonl"), shard.concat());
    }
    for caps in ["", "--sample 1200 --max-words 200 --citations-a-concept 40"] {
        sandbox.ok(&format!("build whole.jsonl --vocabulary terms.tsv {caps} --threads 1 --out model"));
        let again = format!("shards --vocabulary terms.tsv {caps} --threads 3 --memory 80MiB");
        assert!(sandbox.read("model") == sandbox.fresh_model(&again), "{caps}");
        assert_eq!(
            ask_ms(&sandbox, "A rheumatic murmur suggested MS of the valve.", "")["choice"],
            "STENOSIS"
        );
        // A third of the citations name it, however few of them are read.
        let citations = sandbox.json("show STENOSIS --model model")["citations"].as_f64().unwrap();
        assert!((1300.0..2700.0).contains(&citations), "{citations}");
        let weights = Blend::open(&Model::open(&sandbox.path("model")).unwrap()).unwrap().weights();
        assert_ne!(weights, Blend::open(&Model::open(&trained().path("model")).unwrap()).unwrap().weights());
    }
}

#[test]
fn a_model_built_for_types_says_what_it_lacks() {
    let sandbox = trained();
    sandbox.ok("build corpus.jsonl --vocabulary terms.tsv --out model --method types");
    let message =
        sandbox.fails("disambiguate corpus.jsonl --model model --vocabulary terms.tsv --method blend");
    assert_contains(&message, "build it again with --method blend");
}
