//! Disambiguates each line of standard input, and prints the line's number, each span and its choice.
//!
//! ```sh
//! cargo run -p sensemill-disambiguate --example lines -- model.smm examples/concepts.csv < examples/note.txt
//! ```

use std::path::PathBuf;

use sensemill_disambiguate::Disambiguator;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let (model, vocabulary) = paths.next().zip(paths.next()).ok_or("usage: lines MODEL VOCABULARY")?;
    let disambiguator = Disambiguator::open(model, Some(&vocabulary))?;
    let mut session = disambiguator.session();
    for (number, line) in (1..).zip(std::io::stdin().lines()) {
        for answer in session.text(&line?)? {
            println!("{number}\t{}\t{}\t{}", answer.start, answer.text, answer.choice.unwrap_or("tie"));
        }
    }
    Ok(())
}
