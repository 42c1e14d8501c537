//! Prints every signal's value for each mention of a gold file, for `scripts/blend/weights.py`.
//!
//! ```text
//! cargo run --release --example signals -- MODEL VOCABULARY GOLD.jsonl
//! ```

use std::io::Write;

use sensemill_blend::{Blend, Scorer, Signal};
use sensemill_core::Document;
use sensemill_mapper::Mapper;
use sensemill_model::Model;
use sensemill_parse::jsonl::Record;
use sensemill_vocabulary::Vocabulary;
use serde_json::json;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<std::path::PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    let [model, vocabulary, gold] = &arguments[..] else { return Err("give MODEL VOCABULARY GOLD".into()) };
    let (blend, vocabulary) = (Blend::open(&Model::open(model)?)?, Vocabulary::open(vocabulary)?);
    let (mut mapper, mut scorer) = (Mapper::new(Some(&vocabulary)), Scorer::new(&blend, Some(&vocabulary)));
    let mut out = std::io::stdout().lock();
    writeln!(out, "{}", json!(Signal::ALL.map(|signal| format!("{signal:?}"))))?;

    for line in std::io::read_to_string(sensemill_disk::input::open(gold)?)?.lines() {
        let (record, mut document) = (Record::parse(line)?, Document::default());
        let passages = record.passages();
        let mentions: Vec<_> = record.resolve_mentions(&passages.text).collect::<Result<_, _>>()?;
        document.push_text(&passages.text);
        mapper.map(&mut document, &passages.starts, &mentions)?;
        scorer.read(&document);
        for span in document.spans() {
            let given = span.mention.and_then(|at| record.mentions.as_ref()?.get(at as usize));
            let Some(given) = given else { continue };
            let answer = document.senses(span).position(|sense| Some(sense.cui) == given.sense.as_deref());
            let (weights, evidence) = (scorer.weights(&document, span), scorer.evidence(&document, span)?);
            let values: Vec<_> = evidence.iter().map(|one| Signal::ALL.map(|signal| one[signal])).collect();
            let parts: Vec<_> =
                evidence.iter().map(|one| Signal::ALL.map(|signal| one.part(signal, weights))).collect();
            let described = evidence.first().map(|one| one.described);
            let case = json!({"term": given.term, "answer": answer, "described": described, "values": values, "parts": parts});
            writeln!(out, "{case}")?;
        }
    }
    Ok(())
}
