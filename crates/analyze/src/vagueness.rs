//! Vague or ambiguous: whether a term's senses are shades of one meaning, or different meanings.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use sensemill_core::{Result, SemanticType};
use sensemill_evaluate::GoldSet;
use sensemill_vocabulary::Vocabulary;

/// What a term's senses are to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Some share a semantic type, or are parent and child.
    Vague,
    /// None do.
    Ambiguous,
    /// None are known to, but a sense has no type.
    Unknown,
}

/// The senses of one term.
#[derive(Clone, Debug, serde::Serialize)]
pub struct TermSenses {
    /// The term, or for a vocabulary the name in its reduced form.
    pub term: String,
    /// Its CUIs.
    pub senses: Vec<String>,
    /// What they are to each other.
    pub verdict: Verdict,
    /// The types that several of them have.
    pub shared_types: Vec<SemanticType>,
    /// Each parent and child among them.
    pub parent_and_child: Vec<[String; 2]>,
}

/// Every term with several senses, of a test set or a vocabulary.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Vagueness {
    /// How many are vague.
    pub vague: usize,
    /// How many of those have senses that share a type.
    pub sharing_a_type: usize,
    /// How many of those have a parent and child.
    pub with_parent_and_child: usize,
    /// How many are ambiguous.
    pub ambiguous: usize,
    /// How many cannot be told.
    pub unknown: usize,
    /// In alphabetical order.
    pub terms: Vec<TermSenses>,
}

impl Vagueness {
    /// For a test set. A sense's own types win over the vocabulary's.
    pub fn of_test_set(gold: &GoldSet, vocabulary: Option<&Vocabulary>) -> Result<Self> {
        let mut terms = BTreeMap::<_, Vec<_>>::new();
        let mut seen = HashSet::new();
        for instance in &gold.instances {
            for candidate in &instance.mention.candidates {
                if seen.insert((&instance.term, &candidate.cui, &candidate.types)) {
                    terms.entry(&instance.term).or_default().push((&candidate.cui[..], &candidate.types[..]));
                }
            }
        }
        let terms = terms.iter().filter(|(_, senses)| senses.len() > 1);
        Ok(Self::new(terms.map(|(term, senses)| judge(term, senses, vocabulary)).collect::<Result<_>>()?))
    }

    /// For every name that several concepts share.
    pub fn of_vocabulary(vocabulary: &Vocabulary) -> Result<Self> {
        let mut terms = Vec::new();
        vocabulary.for_each_ambiguous_name(|name, cuis| {
            let senses: Vec<_> = cuis.iter().map(|&cui| (cui, &[][..])).collect();
            terms.push(judge(name, &senses, Some(vocabulary))?);
            Ok(())
        })?;
        terms.sort_unstable_by(|a, b| a.term.cmp(&b.term));
        Ok(Self::new(terms))
    }

    fn new(terms: Vec<TermSenses>) -> Self {
        let count = |is_counted: fn(&&TermSenses) -> bool| terms.iter().filter(is_counted).count();
        Self {
            vague: count(|term| term.verdict == Verdict::Vague),
            sharing_a_type: count(|term| !term.shared_types.is_empty()),
            with_parent_and_child: count(|term| !term.parent_and_child.is_empty()),
            ambiguous: count(|term| term.verdict == Verdict::Ambiguous),
            unknown: count(|term| term.verdict == Verdict::Unknown),
            terms,
        }
    }
}

fn judge(
    term: &str,
    senses: &[(&str, &[SemanticType])],
    vocabulary: Option<&Vocabulary>,
) -> Result<TermSenses> {
    let cuis: HashSet<_> = senses.iter().map(|sense| sense.0).collect();
    let mut uses = HashMap::<_, u32>::new();
    let mut parent_and_child = Vec::new();
    let mut lacks_type = false;
    for &(cui, own_types) in senses {
        let concept = vocabulary.map(|vocabulary| vocabulary.concept(cui)).transpose()?.flatten();
        let types: HashSet<_> = match concept.filter(|_| own_types.is_empty()) {
            Some(concept) => concept.types().collect(),
            None => own_types.iter().copied().collect(),
        };
        lacks_type |= types.is_empty();
        types.into_iter().for_each(|semantic_type| *uses.entry(semantic_type).or_default() += 1);
        // A filtered MRREL may hold a link in one direction only.
        let upward = concept.iter().flat_map(|concept| concept.parents()).map(|parent| [parent, cui]);
        let downward = concept.iter().flat_map(|concept| concept.children()).map(|child| [cui, child]);
        let pairs = upward.chain(downward).filter(|pair| pair.iter().all(|cui| cuis.contains(cui)));
        parent_and_child.extend(pairs.map(|pair| pair.map(String::from)));
    }
    parent_and_child.sort_unstable();
    parent_and_child.dedup();
    let mut shared_types: Vec<_> =
        uses.into_iter().filter(|&(_, uses)| uses > 1).map(|entry| entry.0).collect();
    shared_types.sort_unstable_by_key(|semantic_type| semantic_type.abbreviation());
    let verdict = match shared_types.is_empty() && parent_and_child.is_empty() {
        false => Verdict::Vague,
        true if lacks_type => Verdict::Unknown,
        true => Verdict::Ambiguous,
    };
    let senses = senses.iter().map(|sense| sense.0.into()).collect();
    Ok(TermSenses { term: term.into(), senses, verdict, shared_types, parent_and_child })
}
