//! `sensemill show`.

use std::path::PathBuf;

use sensemill_blend::Blend;
use sensemill_core::{Error, Result};
use sensemill_model::Model;
use sensemill_report::Knowledge;
use sensemill_vocabulary::Vocabulary;

use crate::output;
use crate::reading::Reading;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sensemill show --model medline.smm --vocabulary mesh.smv
  sensemill show cold --model medline.smm --vocabulary mesh.smv
  sensemill show MESH:D003139 --model medline.smm --vocabulary mesh.smv --json")]
pub struct Show {
    /// A term or a concept's id; with neither, list the most frequent ambiguous terms
    #[arg(value_name = "TERM-OR-ID")]
    words: Vec<String>,
    /// A model that was built for blend
    #[arg(long, value_name = "MODEL")]
    model: PathBuf,
    /// The vocabulary, for the names of concepts
    #[arg(long, value_name = "V")]
    vocabulary: Option<PathBuf>,
    /// How many terms to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Show {
    pub fn run(self) -> anyhow::Result<()> {
        let blend = Blend::open(&Model::open(&self.model)?)?;
        let vocabulary = Reading::vocabulary_for(&self.model, self.vocabulary.clone())?;
        let knowledge = self.look_up(&blend, vocabulary.as_ref())?;
        if self.json {
            output::json(&knowledge)
        } else {
            Ok(output::write(knowledge.to_string().as_bytes())?)
        }
    }

    fn look_up(&self, blend: &Blend, vocabulary: Option<&Vocabulary>) -> Result<Knowledge> {
        let wanted = self.words.join(" ");
        let wanted = wanted.trim();
        if wanted.is_empty() {
            return Ok(Knowledge::Commonest { terms: blend.commonest_terms(self.top, vocabulary)? });
        }
        // A table of one's own may use a name as an id. If that is ambiguous, its senses are what is wanted.
        let term = blend.show_term(wanted, vocabulary)?;
        match blend.show_concept(wanted, vocabulary)? {
            Some(concept) if term.senses.len() < 2 => Ok(Knowledge::Concept(concept)),
            _ if !term.senses.is_empty() => Ok(Knowledge::Term(term)),
            _ if vocabulary.is_some() => Err(Error::refused(format_args!(
                "neither the model nor the vocabulary has a term or id {wanted:?}"
            ))),
            _ => {
                Err(Error::refused(format_args!("the model has no term or id {wanted:?}: try --vocabulary")))
            }
        }
    }
}
