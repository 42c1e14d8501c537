//! What a test set is made of.

use sensemill_mapper::Mention;

/// A document of a test set.
#[derive(Clone, Debug, Default)]
pub struct Text {
    /// A PMID, or whatever else the set calls it.
    pub id: String,
    /// Its content.
    pub text: String,
    /// Bytes at which a sentence is known to start.
    pub breaks: Vec<usize>,
}

/// One question: a mention, and which of its candidates is right.
#[derive(Clone, Debug)]
pub struct Instance {
    /// What groups it with others in per-term figures.
    pub term: String,
    /// Its place in [`GoldSet::texts`](crate::GoldSet::texts).
    pub text: usize,
    /// Its place in that text, and its candidates with whatever names and types are known.
    pub mention: Mention,
    /// The place of the right candidate, or `None` for "none of these".
    pub sense: Option<usize>,
}

/// Names a sense across the instances of a term: its CUI, and how many earlier candidates share that.
pub type SenseKey<'a> = (&'a str, usize);

impl Instance {
    /// The key of one of its candidates, or of "none of these".
    pub fn sense_key(&self, candidate: Option<usize>) -> SenseKey<'_> {
        let Some(candidate) = candidate else { return (sensemill_disambiguate::Answer::NONE, 0) };
        let cui = &self.mention.candidates[candidate].cui;
        (cui, self.mention.candidates[..candidate].iter().filter(|other| other.cui == *cui).count())
    }

    /// The name of one of its candidates, or of "none of these".
    pub fn sense_name(&self, candidate: Option<usize>) -> &str {
        candidate.map_or("none of these", |candidate| &self.mention.candidates[candidate].name)
    }
}
