//! Each layout of test set, in small files that have the quirks of the real ones.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, repository};

/// Holds `model`, in which pus drains and nurses plan, and `concepts.csv`.
pub fn trained() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["concepts.csv", "abstracts.jsonl"] {
        sandbox.link(name, &repository("examples").join(name));
    }
    sandbox.ok("build abstracts.jsonl --vocabulary concepts.csv --out model");
    sandbox.write(
        "vectors",
        "purulent 1 0\npus 1 0.1\nfluid 1 0.2\nnurses 0 1\nhospital 0.1 1\npatient 0.2 1\n",
    );
    sandbox
}

const EVERY_METHOD: &str = "--model model --vectors vectors --method types,blend,coverage";

/// A field of each item of a list.
pub fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn arff(rows: &[u8]) -> Vec<u8> {
    let header = "@RELATION C0012621_C0030685\n\n@ATTRIBUTE PMID integer\n@ATTRIBUTE citation string\n\
                  @ATTRIBUTE class {M1, M2}\n\n@DATA\n";
    [header.as_bytes(), rows].concat()
}

#[test]
fn msh_wsd_is_read_with_its_quirks() {
    let sandbox = trained();
    sandbox
        .write("msh/benchmark_mesh.txt", "Early Discharge\tC0012621\tC0030685\r\nDC\tC0030685\tC0012621\r\n");
    let rows = b"11,\"Nurses in a hospital ward.Purulent <e>discharges</e> drained, with pus and fluid \\\",M1\n\
                 12,\"Caf\xE9 staff (p &lt; 0.05 &amp; n &gt; 9).Nurses planned the <e>discharge</e>.\",M2\r\n\
                 13,\"No target.\",M1\n\
                 14,\"No such <e>sense</e>.\",M3\n";
    sandbox.write("msh/Early Discharge_pmids_tagged.arff", arff(rows));
    sandbox.write("msh/DC_pmids_tagged.arff", arff(b"15,\"Vitamin D.Purulent <e>dc</e> drained pus.\",M2"));

    let result = sandbox.json(&format!("evaluate --gold msh --vocabulary concepts.csv {EVERY_METHOD}"));
    assert_eq!((&result["format"], &result["instances"]), (&json!("msh-wsd"), &json!(3)));
    assert_eq!(column(&result["terms"], "term"), json!(["DC", "Early Discharge"]));
    assert_eq!(column(&result["methods"], "accuracy").as_array().unwrap()[..3], [1.0, 1.0, 1.0]);
    let places = [10, 11].map(|line| [format!("msh/Early Discharge_pmids_tagged.arff:{line}")]);
    assert_eq!(column(&result["left_out"], "places"), json!([places[1], places[0]]));

    sandbox.write("msh/benchmark_mesh.txt", "Early Discharge\tC0030685\tC0012621\n");
    let wrong = sandbox.json("evaluate --gold msh --vocabulary concepts.csv --model model --report out");
    let mut contexts = column(&wrong["worst_errors"], "context").as_array().unwrap().clone();
    contexts.sort_by_key(ToString::to_string);
    assert_eq!(contexts[0][0], "Caf\u{FFFD} staff (p < 0.05 & n > 9).Nurses planned the ");
    assert_eq!(contexts[1][2], " drained, with pus and fluid \\");
}

/// A record whose target is the last "discharge" of the sentence, which is the abstract or else the title.
fn nlm_record(number: u32, label: &str, title: Option<&str>, sentence: &str) -> String {
    let start = sentence.rfind("discharge").unwrap();
    let target = |start: usize| format!("discharge|discharge|{start}|{0}|{start}|{0}|discharge|", start + 8);
    let (section, citation) = match title {
        Some(title) => ("ab", format!("PMID- 9{number}\nTI  - {title}\nAB  - {sentence}")),
        None => ("ti", format!("PMID- 9{number}\nTI  - {sentence}")),
    };
    let in_sentence = target(start);
    let in_citation = target(citation.rfind("discharge").unwrap());
    format!(
        "{number}|9{number}.{section}.1|{label}\n{sentence}\n{in_sentence}\n{citation}\n{in_citation}\n\n"
    )
}

fn write_nlm(sandbox: &Sandbox, term: &str, choices: &str, records: &[String]) {
    sandbox.write(&format!("nlm/Basic_Reviewed_Results/{term}/{term}_set"), records.concat());
    sandbox.write(&format!("nlm/1999/choices/{term}.choices"), choices);
}

const CHOICES: &str = "M1|discharge <1> (Fluid, as pus)|bdsu, Body Substance;aapp, Amino Acid, Peptide, or Protein|C1\n\
                       M2|discharge <2> (Patient leaves hospital)|hlca, Health Care Activity; alga, Alga|C1\n";

#[test]
fn nlm_wsd_brings_its_own_types_and_follows_the_first_papers_rules() {
    let sandbox = trained();
    let records = [
        nlm_record(
            1,
            "M1",
            Some("On discharge."),
            "A discharge of fluid and a purulent discharge drained pus.",
        ),
        nlm_record(2, "M2", None, "Nurses planned an early discharge from the hospital."),
        nlm_record(3, "None", None, "An electric discharge."),
    ];
    write_nlm(&sandbox, "discharge", CHOICES, &records);
    write_nlm(&sandbox, "blood_pressure", &CHOICES.replace("|C1", ""), &records[..2]);
    write_nlm(&sandbox, "association", CHOICES, &records[2..]);
    write_nlm(
        &sandbox,
        "cold",
        "M1|a|bdsu, Body Substance|C1\nM2|a|bdsu, Body Substance|C1\n",
        &records[..1],
    );

    for vocabulary in ["", "--vocabulary concepts.csv"] {
        let result = sandbox.json(&format!("evaluate --gold nlm {vocabulary} {EVERY_METHOD}"));
        assert_eq!(column(&result["terms"], "term"), json!(["blood_pressure", "discharge"]));
        assert_eq!(column(&result["methods"], "precision").as_array().unwrap()[..3], [1.0, 1.0, 1.0]);
        assert_eq!(column(&result["left_out"], "count"), json!([2, 1]));
        assert_eq!(result["unknown_concepts"], json!([]));
    }
    let cold = &sandbox.json("evaluate --gold nlm --model model --method types --all-terms")["terms"][1];
    assert_eq!(json!([cold["accuracy"], cold["precision"], cold["recall"]]), json!([0.5, null, 0.0]));
}

#[test]
fn features_come_from_metamaps_output_where_it_has_the_document() {
    let sandbox = trained();
    let mmo = std::fs::read_to_string(repository("examples/discharge.mmo")).unwrap();
    let id = mmo.split("utterance('").nth(1).unwrap().split('.').next().unwrap();
    sandbox.write("test.mmo", mmo.replace(&format!("utterance('{id}."), "utterance('91."));
    let records = [
        nlm_record(1, "M1", None, "Purulent  discharge drained from the wound."),
        nlm_record(2, "M2", None, "A planned discharge."),
    ];
    write_nlm(&sandbox, "discharge", CHOICES, &records);
    let types_among_evidence = |flags: &str| {
        let result =
            sandbox.json(&format!("evaluate --gold nlm --model model --method types --report out {flags}"));
        (result["features"].clone(), result["worst_errors"].to_string().contains("a nearby"))
    };
    assert_eq!(types_among_evidence("--metamap test.mmo"), (json!({"metamap": 1, "mapper": 1}), false));
    // With the labels swapped the decisions are errors, which come with their evidence.
    write_nlm(
        &sandbox,
        "discharge",
        &CHOICES.replace("M1", "M0").replace("M2", "M1").replace("M0", "M2"),
        &records,
    );
    assert_eq!(types_among_evidence("--metamap test.mmo"), (json!({"metamap": 1, "mapper": 1}), true));
    assert_eq!(types_among_evidence(""), (json!({"metamap": 0, "mapper": 2}), false));
}

#[test]
fn pubtator_takes_rivals_from_the_vocabulary_or_else_from_itself() {
    let sandbox = trained();
    let lines = [
        "1|t|Purulent discharge drained.\n1|a|Pus.\n1\t9\t18\tdischarge\tT031\tUMLS:C0012621\n1\t28\t31\tPus\tT031\tC9900001\n",
        "2|t|Planned discharge.\n2\t8\t17\tdischarge\tT058\tRETIRED\n2\t0\t4\tmisplaced\tT058\tC1\n",
    ];
    sandbox.write("gold", lines.join("\n"));
    for (flags, matched_by_type) in [("--vocabulary concepts.csv", 1), ("", 0)] {
        let result = sandbox.json(&format!("evaluate --gold gold --model model --method types {flags}"));
        let figures = ["instances", "accuracy", "matched_by_type"].map(|field| &result[field]);
        assert_eq!(json!(figures), json!([2, 1.0, matched_by_type]));
        assert_eq!(column(&result["left_out"], "places"), json!([["gold:8"], ["gold:1"]]));
    }
}

#[test]
fn the_clinical_trials_bring_definitions_and_no_types() {
    let sandbox = trained();
    let list =
        "ID_study\tTerm\tFinal sense\r\nNCT1\tBBC\tSense3 \r\nNCT2\tBCC\tSense1\r\nNCT3\tAlbumin\tSense2\r\n";
    for (name, text) in [
        ("benchmark_myT_WSD.txt", list),
        ("BCC/0_NCT1.txt", "Purulent."),
        ("BCC/0_NCT2.txt", "Nurses."),
        ("Albumine/2_NCT3.txt", "Fluid."),
        ("Definitions/BCC/Sense1_C11.txt", "A hospital."),
        ("Definitions/BBC/Sense3_C13.txt", "Pus."),
        ("Definitions/Albumine/Sense_1C21.txt", "A patient."),
        ("Definitions/Albumine/Sense_2C22.txt", "Pus."),
    ] {
        sandbox.write(&format!("trials/{name}"), text);
    }
    let coverage = sandbox.json("evaluate --gold trials --vectors vectors");
    assert_eq!(column(&coverage["terms"], "instances"), json!([2, 1]));
    assert_eq!(coverage["accuracy"], 1.0);
    let output = sandbox.run("evaluate --gold trials --model model --method types --json");
    assert_contains(&String::from_utf8_lossy(&output.stderr), "`types` does not apply to this test set");
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["accuracy"], Value::Null);
}

#[test]
fn what_is_no_test_set_is_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.write("folder/notes.txt", "A cold.\n");
    sandbox.write("unlabelled", r#"{"text":"cold","mentions":[{"start":0,"end":4,"candidates":["A","B"]}]}"#);
    sandbox.write("nlm/cold/cold_set", "");
    for (gold, reason) in [
        ("folder", "it holds no benchmark_mesh.txt"),
        ("folder/notes.txt", "not a test set"),
        ("unlabelled", "the mention has no \"sense\" (unlabelled:1)"),
        ("nlm", "needs its <term>.choices files"),
    ] {
        assert_contains(&sandbox.fails(&format!("evaluate --gold {gold}")), reason);
    }
}
