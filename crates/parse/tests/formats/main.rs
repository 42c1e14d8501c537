//! The readers of every format but MMO.

mod metamap;
mod pubmed;
mod quirks;
mod text;

use std::sync::LazyLock;

use sensemill_core::{Document, Result};
use sensemill_parse::{Batch, Chunk, ReadOptions, Rejects, Source};
use sensemill_vocabulary::Vocabulary;

static MAPPING: LazyLock<ReadOptions> = LazyLock::new(|| {
    let table = tempfile::NamedTempFile::new().unwrap();
    let rows =
        "concept,name,type\nillness,cold,dsyn\nweather,cold,npop\ngas,CO2,inch\nattack,heart attack,dsyn\n";
    std::fs::write(&table, rows).unwrap();
    ReadOptions::new(Some(Vocabulary::open(table.path()).unwrap()))
});

/// What an input holds: a line for each document, deletion and reject.
fn read_with(name: &str, input: &[u8], options: &ReadOptions) -> Result<Vec<String>> {
    let mut source = Source::new(name.as_ref(), input, options)?;
    let mut chunk = Chunk::default();
    let mut batch = Batch::default();
    let mut lines = Vec::new();
    let mut rejects = Rejects::default();
    while source.next_chunk(&mut chunk)? {
        chunk.parse(&mut batch)?;
        lines.extend(batch.documents().iter().map(describe));
        lines.extend(
            batch.deletions().iter().map(|order| format!("delete {}v{}", order.pmid, order.revision + 1)),
        );
        rejects.add(batch.records().rejects);
    }
    lines.extend(rejects.first.iter().map(|reject| format!("line {}: {}", reject.line, reject.cause)));
    Ok(lines)
}

#[track_caller]
fn read(input: &str) -> Vec<String> {
    read_with("in", input.as_bytes(), &MAPPING).unwrap()
}

#[track_caller]
fn refusal(input: &str, options: &ReadOptions) -> String {
    read_with("in", input.as_bytes(), options).unwrap_err().to_string()
}

/// The id, the words of each sentence, and each span's offsets and senses.
fn describe(document: &Document) -> String {
    let sentences = document.sentences().iter().map(|sentence| {
        let words = document.words()[sentence.words.clone()].iter().map(|word| document.spelling(word));
        words.collect::<Vec<_>>().join(" ")
    });
    let spans = document.spans().iter().map(|span| {
        let senses: Vec<_> =
            document.senses(span).map(|sense| format!("{}{:?}", sense.cui, sense.types)).collect();
        format!(" {:?}={}", document.offsets().of(document.place(span)), senses.join("/"))
    });
    let version = document.pmid.map(|_| format!("v{}", document.revision + 1)).unwrap_or_default();
    format!(
        "{}{version}: {}{}",
        document.id,
        sentences.collect::<Vec<_>>().join(" | "),
        spans.collect::<String>()
    )
}

/// Checks that a file of many chunks gives each record as a file of that one record does.
#[track_caller]
fn check_chunking(count: usize, [head, between, tail]: [&str; 3], record: impl Fn(usize) -> String) {
    let records: Vec<_> = (1..=count).map(record).collect();
    let whole = format!("{head}{}{tail}", records.join(between));
    assert!(whole.len() > 1 << 20);
    let singly: Vec<_> = records.iter().flat_map(|record| read(&format!("{head}{record}{tail}"))).collect();
    assert!(singly.len() == count && read(&whole) == singly);
}

#[test]
fn no_change_to_a_file_makes_a_reader_panic() {
    let mut random = fastrand::Rng::with_seed(3);
    let [xml, json] = metamap::samples();
    let samples = [pubmed::SAMPLE, text::MENTIONS, text::PUBTATOR, text::MEDLINE, &xml, &json];
    for sample in samples.map(str::as_bytes) {
        let mut outcomes = std::collections::HashSet::new();
        for _ in 0..1500 {
            let mut bytes = sample.to_vec();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..bytes.len());
                let from = random.usize(..sample.len());
                let replaced = at..bytes.len().min(at + random.usize(..12));
                bytes.splice(replaced, sample[from..].iter().copied().take(random.usize(..12)));
            }
            outcomes.insert(read_with("in", &bytes, &MAPPING).ok());
        }
        assert!(outcomes.len() > 20, "the changes should reach the reader");
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_the_reason() {
    let mmi = "1|MMI|5.18|Common Cold|C0009443|[dsyn]|[\"Cold\"-tx-1-\"cold\"-noun-0]|TX|13/4|C02\n";
    assert!(refusal(mmi, &MAPPING).contains("MMI output (-N), which lists concepts without the words"));
    assert!(refusal("<?xml version=\"1.0\"?><html/>", &MAPPING).contains("root <html>"));
    assert!(refusal("[{\"text\": \"A cold.\"}]", &MAPPING).contains("one object on each line"));
    assert!(refusal("PK\x03\x04\0", &MAPPING).contains("not MetaMap machine output"));
    assert!(refusal(&text::MEDLINE.replace('\n', "\r"), &MAPPING).contains("end in CR alone"));
    assert!(read_with("terms.csv", b"a,b\n", &MAPPING).is_err());
    let bare = r#"{"text":"cold","mentions":[{"start":0,"end":4,"candidates":["illness"]}]}"#;
    for input in [pubmed::SAMPLE, text::MEDLINE, "A cold.", r#"{"text":"A cold."}"#, "1|t|A cold.\n", bare] {
        assert!(refusal(input, &ReadOptions::default()).contains("give --vocabulary"), "{input}");
    }
}
