//! Prints the spans and short forms that the mapper alone finds, for `scripts/mapper.py`.
//!
//! ```sh
//! cargo run -p sensemill-mapper --example spans -- VOCABULARY < texts.jsonl
//! ```
//!
//! Each line of the input is a text as a JSON string. Offsets are in bytes.

use std::error::Error;
use std::io::{Write, stdin, stdout};

use sensemill_core::Document;
use sensemill_mapper::Mapper;
use sensemill_vocabulary::Vocabulary;
use serde_json::json;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("give a vocabulary")?;
    let mut mapper = Mapper::new(Some(&Vocabulary::open(path.as_ref())?));
    let mut document = Document::default();
    for line in stdin().lines() {
        document.clear();
        document.push_text(&serde_json::from_str::<String>(&line?)?);
        mapper.map(&mut document, &[], &[])?;
        let spans = document.spans().iter().map(|span| {
            let place = document.place(span);
            json!([place.start, place.end, document.senses(span).map(|sense| sense.cui).collect::<Vec<_>>()])
        });
        let spans: Vec<_> = spans.collect();
        let short_forms: Vec<_> = document.short_forms().map(|pair| [pair.short, pair.long]).collect();
        writeln!(stdout(), "{}", json!({"spans": spans, "short_forms": short_forms}))?;
    }
    Ok(())
}
