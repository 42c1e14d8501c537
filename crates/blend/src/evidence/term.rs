//! A term with its candidates, and the evidence for them that no document changes.

use std::cmp::Reverse;
use std::sync::Arc;

use sensemill_core::Result;
use sensemill_vocabulary::spelling::singular_short_form;
use sensemill_vocabulary::{NameKind, Reading};

use super::description::Description;
use crate::knowledge::Knowledge;
use crate::profile::passage::{Token, is_short_term, name_key, term_key};
use crate::profile::record::Profile;
use crate::profile::type_cues::Cue;
use crate::profile::usage::Usage;
use crate::signal::{Evidence, Regime, Signal};

/// Added to each count of a term's uses, so that a few say little.
const PSEUDO_COUNT: f32 = 1.0;
/// A sense that the vocabulary does not list for the term has this share of a listed one's uses.
const UNLISTED_SHARE: f32 = 0.5;

/// A term as it is written, with its candidates.
#[derive(Debug)]
pub struct Term<'a> {
    /// Its [`term_key`].
    pub key: u64,
    pub regime: Regime,
    pub candidates: Vec<Arc<Description<'a>>>,
    /// For each candidate, the signals that hold in every document, and [`Signal::Unqualified`] until one qualifies it.
    pub evidence: Vec<Evidence>,
    copied_bytes: usize,
}

impl<'a> Term<'a> {
    pub fn new(
        written: &str,
        tokens: &[Token],
        mut candidates: Vec<Arc<Description<'a>>>,
        knowledge: Knowledge<'a>,
    ) -> Result<Self> {
        let copied_bytes = level_species(&mut candidates);
        let evidence = vec![Evidence::default(); candidates.len()];
        let mut term =
            Self { key: term_key(tokens), regime: Regime::default(), candidates, evidence, copied_bytes };
        term.weigh_names(written, tokens, knowledge)?;
        term.weigh_concepts(tokens, knowledge);
        term.regime.bareness = term.evidence.iter().map(Regime::bareness_of).fold(0.0, f32::max);
        if let Some(usage) = knowledge.profiles().usage(term.key)? {
            term.weigh_usage(&usage);
        }
        Ok(term)
    }

    pub fn bytes(&self) -> usize {
        2 * size_of::<Self>()
            + size_of_val(&self.candidates[..])
            + size_of_val(&self.evidence[..])
            + self.copied_bytes
    }

    /// What kind of name the term is to each candidate.
    fn weigh_names(&mut self, written: &str, tokens: &[Token], knowledge: Knowledge<'a>) -> Result<()> {
        let readings = knowledge.vocabulary.map(|vocabulary| vocabulary.readings(written));
        let mut readings = readings.transpose()?.unwrap_or_default();
        readings.sort_by_key(|reading| reading.cui);
        let name = name_key(tokens);
        let is_short = is_short_term(tokens);
        self.regime.is_short = is_short || readings.iter().any(is_symbol);
        for (candidate, evidence) in self.candidates.iter().zip(&mut self.evidence) {
            let first = readings.partition_point(|reading| reading.cui < &*candidate.cui);
            let own = readings[first..].iter().take_while(|reading| reading.cui == &*candidate.cui);
            let kind = own.clone().map(|reading| reading.kind).min();
            evidence[Signal::Official] = (kind == Some(NameKind::Symbol)).into();
            evidence[Signal::Loose] = (kind == Some(NameKind::Loose)).into();
            if own.clone().any(is_symbol) {
                let is_spelt_so = own.clone().any(|reading| has_same_capitals(reading.written, written));
                evidence[Signal::SymbolCase] = (!is_spelt_so).into();
            } else if !candidate.is_called(name, is_short) {
                let has_other_case = candidate.is_called(name, !is_short);
                evidence[Signal::WrongCase] = has_other_case.into();
                let is_no_name = !has_other_case && kind.is_none() && !written.is_empty();
                evidence[Signal::Unqualified] = (is_no_name && !is_short).into();
            }
        }
        Ok(())
    }

    /// What is known of each candidate, and how well it suits the term's own words.
    fn weigh_concepts(&mut self, tokens: &[Token], knowledge: Knowledge<'a>) {
        let cues = &knowledge.profiles().type_cues;
        let last = tokens.last().copied().unwrap_or_default();
        for (candidate, evidence) in self.candidates.iter().zip(&mut self.evidence) {
            evidence[Signal::Stem] = candidate.best_type(|code| cues.get(Cue::Stem, last.id, code));
            evidence[Signal::Familiarity] = candidate.best_type(|code| cues.familiarity(code));
            evidence[Signal::Unseen] = 1.0 - candidate.trust();
            evidence[Signal::Undefined] = (!candidate.gloss.has_definition).into();
            if candidate.is_unlisted {
                evidence[Signal::Share] = libm::logf(UNLISTED_SHARE);
            }
        }
    }

    /// How often the corpus bears out each candidate, and how often something else.
    fn weigh_usage(&mut self, usage: &Usage<'_>) {
        let senses: Vec<_> = self.candidates.iter().map(|candidate| usage.sense(&candidate.cui)).collect();
        let counts = senses.iter().filter_map(|&sense| sense?.beyond_chance);
        let ours = counts.clone().fold(0, u64::saturating_add) as f32;
        let average = ours / counts.count().max(1) as f32;
        let all = usage.senses.iter().filter_map(|sense| sense.beyond_chance);
        let others = (all.fold(usage.defined_otherwise, u64::saturating_add) as f32 - ours).max(0.0);
        for (sense, evidence) in senses.into_iter().zip(&mut self.evidence) {
            // A concept with no other name can never be borne out, which says nothing against it.
            if let Some(count) = sense.and_then(|sense| sense.beyond_chance) {
                evidence[Signal::Share] =
                    libm::logf((count as f32 + PSEUDO_COUNT) / (average + PSEUDO_COUNT));
            }
            evidence[Signal::Doubt] = sense.map_or(0.0, |sense| sense.doubt);
            if self.regime.is_short {
                evidence[Signal::DefinedOtherwise] =
                    libm::logf((others + PSEUDO_COUNT) / (ours + PSEUDO_COUNT));
            }
        }
    }
}

/// Among genes of several species, which one has a profile is an accident of which has a name of its own, and
/// orthologues are written about in the same words. So all go by their glosses, and orthologues by the same one.
/// Gives the bytes of the copies that this makes.
fn level_species(candidates: &mut [Arc<Description<'_>>]) -> usize {
    let species = |gene: &Description<'_>| gene.organism.as_ref().map(|organism| organism.key);
    let mut genes: Vec<_> = candidates.iter_mut().filter(|sense| sense.organism.is_some()).collect();
    if genes.iter().all(|gene| species(gene) == species(genes[0])) {
        return 0;
    }
    genes.sort_by_cached_key(|gene| {
        (gene.name.to_ascii_lowercase(), Reverse(gene.gloss.words.len()), gene.key)
    });
    let mut bytes = 0;
    for orthologues in genes.chunk_by_mut(|a, b| a.name.eq_ignore_ascii_case(&b.name)) {
        let fullest = orthologues[0].clone();
        for gene in orthologues {
            let levelled = Description {
                profile: Profile::default(),
                gloss: fullest.gloss.clone(),
                ..(***gene).clone()
            };
            bytes += levelled.bytes();
            **gene = Arc::new(levelled);
        }
    }
    bytes
}

fn is_symbol(reading: &Reading<'_>) -> bool {
    matches!(reading.kind, NameKind::Symbol | NameKind::Alias)
}

/// "IL-6" has the capitals of "IL6", and not those of "Il6".
fn has_same_capitals(name: &str, written: &str) -> bool {
    let letters = |text| singular_short_form(text).chars().filter(char::is_ascii_alphabetic);
    letters(name).zip(letters(written)).all(|(one, other)| one == other)
}
