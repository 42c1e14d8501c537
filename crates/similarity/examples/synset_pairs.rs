//! Prints the three unscaled measures for each `n|v OFFSET OFFSET` line of standard input, for the test
//! that compares them with NLTK's.
//!
//!     cargo run --example synset_pairs -- WORDNET CONTENT_FILE < pairs

use std::error::Error;
use std::path::PathBuf;

use sensemill_similarity::{InformationContent, Measure, PartOfSpeech, Taxonomy, WordNet};

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [folder, counts] = &paths[..] else { return Err("expected WORDNET and CONTENT_FILE".into()) };
    let mut taxonomies = Vec::new();
    for measure in [Measure::Resnik, Measure::Lin, Measure::JiangConrath] {
        let wordnet = WordNet::open(folder)?;
        let content = InformationContent::open(counts, &wordnet)?;
        taxonomies.push(Taxonomy::new(wordnet, content, measure));
    }
    for line in std::io::stdin().lines() {
        let line = line?;
        let [part, a, b] = line.split(' ').collect::<Vec<_>>()[..] else { return Err(line.into()) };
        let part = if part == "n" { PartOfSpeech::Noun } else { PartOfSpeech::Verb };
        let synset = |offset: &str| taxonomies[0].wordnet().synset(part, offset.parse().ok()?);
        let (a, b) = synset(a).zip(synset(b)).ok_or("no such synset")?;
        println!("{:?}", taxonomies.iter().map(|taxonomy| taxonomy.unscaled(a, b)).collect::<Vec<_>>());
    }
    Ok(())
}
