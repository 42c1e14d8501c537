//! Prints the class of each blank-separated word on each line of standard input, for the script that
//! measures the tagger.
//!
//!     cargo run --example tag_words -- [WORDNET] < words

use sensemill_analyze::Tagger;
use sensemill_similarity::WordNet;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let wordnet = std::env::args_os().nth(1).map(|folder| WordNet::open(folder.as_ref())).transpose()?;
    let tagger = Tagger::new(wordnet.as_ref());
    for line in std::io::stdin().lines() {
        let tags = tagger.tag(line?.split(' ')).into_iter();
        let names: Vec<_> = tags.map(|tag| tag.map_or("Other".into(), |part| format!("{part:?}"))).collect();
        println!("{}", names.join(" "));
    }
    Ok(())
}
