//! Prints the default weights, which are kept in `src/weights.tsv`. docs/blend.md says which builds they are from.
//!
//! ```text
//! cargo run --release --example defaults -- MODEL VOCABULARY [MODEL VOCABULARY]...
//! ```

use std::path::PathBuf;

use sensemill_corpus::Corpus;
use sensemill_model::Model;
use sensemill_vocabulary::Vocabulary;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    let (pairs @ [_, ..], []) = arguments.as_chunks() else {
        return Err("give pairs of MODEL and VOCABULARY".into());
    };
    let mut builds = Vec::new();
    for [model, vocabulary] in pairs {
        let shards = model.with_added_extension("work").join("citations").read_dir()?;
        let shards = shards.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
        builds.push((Model::open(model)?, Corpus::open(shards)?, Vocabulary::open(vocabulary)?));
    }
    for (name, weight) in sensemill_blend::fit_defaults(&builds)? {
        if weight.abs() >= 0.005 {
            println!("{name}\t{weight:.2}");
        }
    }
    Ok(())
}
