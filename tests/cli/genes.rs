//! The default method on genes: species, official symbols, and names that are only ordinary words.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::Sandbox;

const HEADER: &str = "#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdbXrefs\tchromosome\tmap_location\tdescription\t\
    type_of_gene\tSymbol_from_nomenclature_authority\tFull_name_from_nomenclature_authority\tNomenclature_status\t\
    Other_designations\tModification_date\n";
const WORDS: [&str; 8] = ["novel", "cells", "large", "small", "rapid", "early", "white", "common"];

fn gene(species: u32, id: usize, symbol: &str, synonyms: &str, name: &str) -> String {
    format!(
        "{species}\t{id}\t{symbol}\t-\t{synonyms}\t-\t1\t-\t{name}\tprotein-coding\t-\t-\t-\t-\t20200101\n"
    )
}

/// Human genes that citations spell out, and fly genes that each list an ordinary word as a synonym.
fn trained() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut genes = String::from(HEADER);
    genes.extend(
        (1..=20).map(|id| gene(9606, id, &format!("GEN{id}"), "-", &format!("kinase receptor {id}"))),
    );
    genes.extend(WORDS.iter().zip(101..).map(|(word, id)| gene(7227, id, &format!("CG{id}"), word, "-")));
    genes += &gene(9606, 201, "ABQ1", "-", "abq protein");
    genes += &gene(10090, 202, "Abq1", "-", "abq protein");
    genes += &gene(9606, 203, "ZYW2", "ABQ1", "zyw protein");
    sandbox.write("gene_info", genes);
    let mut random = Rng::with_seed(5);
    let citation = |number: usize| {
        let [first, second] = [(); 2].map(|()| random.choice(WORDS).unwrap());
        let subject = if number.is_multiple_of(20) { "mice" } else { "patients" };
        let id = random.usize(1..=20);
        let finding = if number.is_multiple_of(4) {
            format!("GEN{id}, or kinase receptor {id}")
        } else {
            "an effect".into()
        };
        let text = format!("In {subject} we saw {first} changes. A {second} study found {finding}.");
        json!({"pmid": number + 1, "abstract": text}).to_string() + "\n"
    };
    sandbox.write("corpus.jsonl", (0..800).map(citation).collect::<String>());
    sandbox.ok("build corpus.jsonl --vocabulary gene_info --out model");
    sandbox
}

fn answers(sandbox: &Sandbox, record: Value) -> Vec<Value> {
    sandbox.write("ask.jsonl", record.to_string());
    sandbox.json_lines("disambiguate ask.jsonl --all --model model --vocabulary gene_info")
}

#[test]
fn an_ordinary_word_is_no_gene_and_teaches_nothing() {
    let sandbox = trained();
    let found = answers(&sandbox, json!({"text": "In patients a novel study found GEN7."}));
    let choices: Vec<_> = found.iter().map(|answer| (&answer["text"], &answer["choice"])).collect();
    assert_eq!(choices, [(&json!("novel"), &Value::Null), (&json!("GEN7"), &json!("NCBIGene:7"))]);
    let citations =
        |id| sandbox.json(&format!("show {id} --model model --vocabulary gene_info"))["citations"].clone();
    assert_eq!(citations("NCBIGene:101"), 0);
    assert_ne!(citations("NCBIGene:7"), 0);
}

#[test]
fn the_species_of_the_text_decides_and_then_the_official_symbol() {
    let sandbox = trained();
    let candidates = ["NCBIGene:201", "NCBIGene:202", "NCBIGene:203"];
    for (term, text, gene) in [
        ("abq protein", "was lost in mice. Each mouse died, as mice do.", 1),
        ("abq protein", "was lost in patients.", 0),
        ("ABQ1", "was lost.", 0),
    ] {
        let text = format!("{term} {text}");
        let mentions = [json!({"start": 0, "end": term.len(), "candidates": candidates})];
        let answer = answers(&sandbox, json!({"text": text, "mentions": mentions})).remove(0);
        let probabilities = crate::blend::probabilities(&answer);
        assert!(probabilities[gene] > 0.5, "{answer}");
    }
}
