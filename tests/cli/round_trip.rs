//! Whatever a reader accepts, damaged or not, is written so that it reads back with the same mentions.

use fastrand::Rng;
use sensemill_annotations::{Format, Joiner};
use sensemill_disambiguate::{Disambiguator, Options, Result, Session};
use sensemill_parse::{Batch, Chunk, ReadOptions, Source};

use crate::test_sets::trained;

const NOTES: &str =
    "id,title,abstract\n1,Pus & β-discharge.,\"Nurses planned\r\n a \"\"discharge\"\".\"\n2,,(Wound)\n";
const INSERTS: [&str; 14] =
    ["\"", "\\", "{", "}", "<", "&", ",", "\n", " ", "9", "99999999999", "é", "\u{1}", "|"];

/// The letters of each mention, and the file that holds them in `format`.
fn convert(
    input: &[u8],
    options: &ReadOptions,
    session: &mut Session<'_>,
    format: Format,
) -> Result<(Vec<String>, Vec<u8>)> {
    let mut source = Source::new("input.csv".as_ref(), input, options)?;
    let mut chunk = Chunk::default();
    let mut batch = Batch::default();
    let mut mentions = Vec::new();
    let mut bytes = Vec::new();
    while source.next_chunk(&mut chunk)? {
        chunk.parse(&mut batch)?;
        for document in batch.documents() {
            let mut writer = format.start(document, &mut bytes).unwrap();
            for answer in session.answer(document)? {
                writer.push(&answer, &mut bytes).unwrap();
                if answer.choice.is_some() {
                    mentions.push(answer.text.replace(|letter: char| !letter.is_alphanumeric(), ""));
                }
            }
            writer.finish(&mut bytes).unwrap();
        }
    }
    let mut joiner = Joiner::new(format);
    Ok((mentions, [&joiner.next(&bytes), joiner.end().as_bytes()].concat()))
}

#[test]
fn mutated_documents_never_panic_and_come_back() {
    let sandbox = trained();
    let opened = Disambiguator::open(sandbox.path("model"), Some(&sandbox.path("concepts.csv"))).unwrap();
    let options = Options { all: true, method: "types".parse().ok(), ..opened.options().clone() };
    let reading = ReadOptions::new(options.vocabulary.clone());
    let disambiguator = Disambiguator::new(options).unwrap();
    let mut session = disambiguator.session();
    let mut convert = |input: &[u8], format| convert(input, &reading, &mut session, format);

    let formats = [Format::BiocXml, Format::BiocJson, Format::PubTator];
    let mut seeds = formats.map(|format| convert(NOTES.as_bytes(), format).unwrap().1).to_vec();
    seeds.push(NOTES.into());
    let mut random = Rng::with_seed(1);
    let mut came_back = 0;
    for _ in 0..6000 {
        let mut input = random.choice(&seeds).unwrap().clone();
        for _ in 0..random.usize(1..3) {
            let start = random.usize(..input.len());
            let end = input.len().min(start + random.usize(..4));
            input.splice(start..end, random.choice(INSERTS).unwrap().bytes());
        }
        let Ok((mentions, _)) = convert(&input, Format::Csv) else { continue };
        let written = convert(&input, random.choice(formats).unwrap()).unwrap().1;
        if !mentions.is_empty() {
            let shown = String::from_utf8_lossy(&written);
            let (again, _) =
                convert(&written, Format::Json).unwrap_or_else(|error| panic!("{error}\n{shown}"));
            assert!(
                mentions.iter().all(|mention| again.contains(mention)),
                "{mentions:?} {again:?}\n{shown}"
            );
            came_back += 1;
        }
    }
    assert!(came_back > 3000, "{came_back}");
}
