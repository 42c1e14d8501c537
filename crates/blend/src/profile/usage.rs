//! How the corpus uses one term, and its record in the model.
//!
//! ```text
//! spelling │ defined otherwise │ (CUI │ citations │ corroborated │ beyond chance + 1, or 0 │ doubt (1))…
//! ```

use sensemill_disk::bytes::{put_bytes, put_number, take_number, take_str};

/// What the sampled citations show of a term.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage<'a> {
    /// Its lemmas, with short forms in capitals.
    pub spelling: &'a str,
    /// How many citations define it as something that is no concept.
    pub defined_otherwise: u64,
    /// The concepts that it was a candidate for, in the order of their CUIs.
    pub senses: Vec<SenseUsage<'a>>,
}

/// What they show of one sense of a term.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SenseUsage<'a> {
    pub cui: &'a str,
    /// How many citations have the term with this candidate.
    pub citations: u64,
    /// How many of those also call the concept by another name.
    pub corroborated: u64,
    /// How many more that is than chance gives. A concept that goes by no other name has no such figure.
    pub beyond_chance: Option<u64>,
    /// The probability that the term seldom means this concept.
    pub doubt: f32,
}

impl<'a> Usage<'a> {
    pub fn read(mut record: &'a [u8]) -> Option<Self> {
        let spelling = take_str(&mut record)?;
        let defined_otherwise = take_number(&mut record)?;
        let mut senses = Vec::new();
        while !record.is_empty() {
            senses.push(SenseUsage::take(&mut record)?);
        }
        Some(Self { spelling, defined_otherwise, senses })
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        put_bytes(out, self.spelling.as_bytes());
        put_number(out, self.defined_otherwise);
        self.senses.iter().for_each(|sense| sense.write(out));
    }

    /// About how many citations have the term.
    pub fn citations(&self) -> u64 {
        self.senses
            .iter()
            .map(|sense| sense.citations)
            .max()
            .unwrap_or(0)
            .saturating_add(self.defined_otherwise)
    }

    /// Whether it has several senses, and may well mean one of them.
    pub fn is_ambiguous(&self) -> bool {
        self.senses.len() > 1 && self.senses.iter().any(|sense| sense.doubt < 0.5)
    }

    /// The sense with this CUI.
    pub fn sense(&self, cui: &str) -> Option<&SenseUsage<'a>> {
        self.senses.binary_search_by_key(&cui, |sense| sense.cui).ok().map(|at| &self.senses[at])
    }
}

impl<'a> SenseUsage<'a> {
    pub fn take(input: &mut &'a [u8]) -> Option<Self> {
        Some(Self {
            cui: take_str(input)?,
            citations: take_number(input)?,
            corroborated: take_number(input)?,
            beyond_chance: take_number(input)?.checked_sub(1),
            doubt: f32::from(*input.split_off_first()?) / 255.0,
        })
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        put_bytes(out, self.cui.as_bytes());
        put_number(out, self.citations);
        put_number(out, self.corroborated);
        put_number(out, self.beyond_chance.map_or(0, |excess| excess + 1));
        out.push((self.doubt * 255.0 + 0.5) as u8);
    }
}
