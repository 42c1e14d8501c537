//! Information content: how surprising it is to meet a synset, or anything below it, in a corpus.

use std::path::Path;

use sensemill_core::{Error, Result};
use sensemill_disk::input::for_each_line;

use super::database::{Synset, WordNet};
use super::part_of_speech::PartOfSpeech;

/// The information content of each synset, from a file of counts such as `ic-brown.dat`.
#[derive(Debug)]
pub struct InformationContent {
    of_synset: Vec<f64>,
}

impl InformationContent {
    /// What stands for infinity, as in NLTK: the content of a synset that the corpus lacks.
    pub const INFINITE: f64 = 1e300;

    /// Reads `<offset><n|v> count [ROOT]` lines. An offset that `wordnet` lacks is an error.
    pub fn open(path: &Path, wordnet: &WordNet) -> Result<Self> {
        let mut counts = vec![0.0; wordnet.synsets.len()];
        let mut totals = [0.0; 2];
        for_each_line(path, |number, line| {
            if line.trim().is_empty() || line.starts_with("wnver") {
                return Ok(());
            }
            let fail = |cause: String| Error::at_line(path, number, cause);
            let (part, offset, count, is_root) =
                parse(line).ok_or_else(|| fail("expected a line such as `1740n 1915712 ROOT`".into()))?;
            let Synset(synset) = wordnet.synset(part, offset).ok_or_else(|| {
                let part = part.file_suffix();
                fail(format!(
                    "this WordNet has no {part} at offset {offset}: the counts are for another version"
                ))
            })?;
            counts[synset as usize] = count;
            totals[part as usize] += if is_root { count } else { 0.0 };
            Ok(())
        })?;
        if totals.contains(&0.0) {
            return Err(Error::input(path, "it needs a ROOT count for nouns and one for verbs"));
        }
        let content = |(count, (part, _)): (f64, &(PartOfSpeech, _))| match count > 0.0 {
            true => (-(count / totals[*part as usize]).ln()).max(0.0),
            false => Self::INFINITE,
        };
        Ok(Self { of_synset: counts.into_iter().zip(&wordnet.synsets).map(content).collect() })
    }

    /// In nats.
    pub fn of(&self, Synset(synset): Synset) -> f64 {
        self.of_synset[synset as usize]
    }

    /// The content of the rarest synset that the corpus holds.
    pub(super) fn highest_finite(&self) -> f64 {
        self.of_synset.iter().copied().filter(|&content| content < Self::INFINITE).fold(0.0, f64::max)
    }
}

fn parse(line: &str) -> Option<(PartOfSpeech, u32, f64, bool)> {
    let mut fields = line.split_ascii_whitespace();
    let key = fields.next()?;
    let (offset, letter) = key.split_at_checked(key.len() - 1)?;
    let count = fields.next()?.parse().ok().filter(|count: &f64| count.is_finite() && *count >= 0.0)?;
    Some((PartOfSpeech::with_hierarchy(letter)?, offset.parse().ok()?, count, fields.next() == Some("ROOT")))
}
