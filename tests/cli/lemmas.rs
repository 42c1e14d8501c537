//! The built-in reduction of inflections, against the SPECIALIST Lexicon's.

use std::collections::HashMap;

use sensemill_core::Normaliser;
use sensemill_disk::input::for_each_line;

use crate::support::data;

#[test]
fn the_rules_agree_with_the_lexicon_on_real_abstracts() {
    let Some(data) = data("") else { return };
    let (mut listed, mut tokens) = (HashMap::<String, Vec<String>>::new(), HashMap::<String, u64>::new());
    for_each_line(&data.join("lexicon/lemmas.csv.gz"), |_, row| {
        let row: Vec<_> = row.split(',').collect();
        listed.entry(row[0].into()).or_default().extend(row[2].split('/').map(String::from));
        Ok(())
    })
    .unwrap();
    for_each_line(&data.join("abstracts/abstracts-15.jsonl.zst"), |_, line| {
        let record: serde_json::Value = serde_json::from_str(line).unwrap();
        let words = record["abstract"].as_str().unwrap_or_default().split(|c: char| !c.is_alphanumeric());
        let covered = words.filter(|word| {
            word.bytes().all(|letter| letter.is_ascii_lowercase()) && listed.contains_key(*word)
        });
        covered.for_each(|word| *tokens.entry(word.into()).or_default() += 1);
        Ok(())
    })
    .unwrap();
    let normaliser = Normaliser::default();
    let right: u64 = tokens
        .iter()
        .filter(|(word, _)| listed[*word].contains(&normaliser.lemma(word)))
        .map(|(_, count)| count)
        .sum();
    let share = right as f64 / tokens.values().sum::<u64>() as f64;
    println!("{share:.4} of tokens get a listed lemma");
    assert!(share >= 0.97, "{share}");
}
