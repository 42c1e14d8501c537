//! Practice cases from the corpus itself.
//!
//! A citation that spells out a short form has labelled it. A few such citations are kept out of training.
//! With the long form hidden, they are what a reader of clinical text meets, and the weights are fitted to them.

use crate::profile::hash_limit;
use sensemill_core::{Document, Result, SemanticType, Sense, Span, stable_hash};
use sensemill_corpus::Corpus;
use sensemill_corpus::StoredCitation;
use sensemill_vocabulary::Vocabulary;

use super::fit::Case;
use crate::scorer::is_written_short;
use crate::{Blend, Scorer, names};

/// A smaller corpus has no citation to spare.
const SMALLEST_CORPUS: u64 = 5_000;
/// Citations are held out from among this many, and from no more than a sixteenth of all.
const CONSIDERED: u64 = 6_000;
const CASES_A_CITATION: usize = 4;
const MOST_CANDIDATES: usize = 16;

/// The citations that the weights are fitted on.
pub struct HeldOut<'a> {
    corpus: &'a Corpus,
    limit: Option<u64>,
    vocabulary: Option<&'a Vocabulary>,
}

/// A short form whose sense is known.
struct Riddle<'d> {
    span: &'d Span,
    /// Each candidate's CUI, name and types.
    candidates: Vec<(&'d str, &'d str, Vec<SemanticType>)>,
    answer: usize,
    /// A span that gives the answer away.
    long_form: &'d Span,
}

impl<'a> HeldOut<'a> {
    pub fn new(corpus: &'a Corpus, vocabulary: Option<&'a Vocabulary>) -> Self {
        let all = corpus.survivors();
        let limit = (all >= SMALLEST_CORPUS).then(|| hash_limit(CONSIDERED.min(all / 16), all));
        Self { corpus, limit, vocabulary }
    }

    pub fn holds(&self, citation: &mut StoredCitation<'_>) -> Result<bool> {
        Ok(self.limit.is_some_and(|limit| citation.hash <= limit)
            && !self.riddles(citation.document()?)?.is_empty())
    }

    /// What a model that has not seen these citations makes of them, in an order that depends only on them.
    pub fn cases(&self, open: impl FnOnce() -> Result<Blend>) -> Result<Vec<Case>> {
        let Some(limit) = self.limit else { return Ok(Vec::new()) };
        let blend = open()?;
        let start = || Ok((Scorer::new(&blend, self.vocabulary), Vec::new()));
        let workers = self.corpus.scan(
            |hash| hash <= limit,
            start,
            |(scorer, cases), citation| {
                let (hash, citation) = (citation.hash, citation.document()?);
                for (number, riddle) in self.riddles(citation)?.iter().enumerate() {
                    scorer.read_without(citation, riddle.long_form);
                    let senses =
                        riddle.candidates.iter().map(|(cui, name, types)| Sense { cui, name, types });
                    let evidence = scorer.evidence_for(citation, riddle.span, senses)?.to_vec();
                    let concept = stable_hash(riddle.candidates[riddle.answer].0.as_bytes());
                    cases.push(((hash, number), Case { evidence, answer: riddle.answer, concept }));
                }
                Ok(())
            },
        )?;
        let mut cases: Vec<_> = workers.into_iter().flat_map(|(_, cases)| cases).collect();
        cases.sort_unstable_by_key(|(order, _)| *order);
        Ok(cases.into_iter().map(|(_, case)| case).collect())
    }

    /// The short forms that have several senses, of which the citation spells out exactly one.
    fn riddles<'d>(&self, citation: &'d Document) -> Result<Vec<Riddle<'d>>>
    where
        'a: 'd,
    {
        // Enough for any abstract, and it keeps a book from taking time that grows with its square.
        let spans = citation.spans().iter().take(1000);
        let spelt_out = spans.clone().filter(|span| span.is_unambiguous && !is_written_short(citation, span));
        let (mut riddles, mut seen) = (Vec::new(), Vec::new());
        // A short form's last mention is the least likely to be its definition.
        for span in spans.rev().filter(|span| is_written_short(citation, span)) {
            let written = citation.spelling(&citation.words()[citation.words_of(span)[0] as usize]);
            if seen.contains(&written) || riddles.len() == CASES_A_CITATION {
                continue;
            }
            seen.push(written);
            let candidates = self.candidates(citation, span, written)?;
            let mut named = candidates.iter().enumerate().filter_map(|(at, (cui, ..))| {
                Some((
                    at,
                    spelt_out.clone().find(|span| citation.senses(span).any(|sense| sense.cui == *cui))?,
                ))
            });
            if (2..=MOST_CANDIDATES).contains(&candidates.len())
                && let (Some((answer, long_form)), None) = (named.next(), named.next())
            {
                riddles.push(Riddle { span, candidates, answer, long_form });
            }
        }
        Ok(riddles)
    }

    /// A mapper that read the definition has dropped the rivals, which the vocabulary then supplies.
    fn candidates<'d>(
        &self,
        citation: &'d Document,
        span: &Span,
        written: &str,
    ) -> Result<Vec<(&'d str, &'d str, Vec<SemanticType>)>>
    where
        'a: 'd,
    {
        Ok(match self.vocabulary.filter(|_| span.is_unambiguous) {
            Some(vocabulary) => {
                let concepts = names::concepts_called(written, vocabulary)?.into_iter();
                let concepts = concepts.filter(|concept| concept.names().any(|name| name == written));
                concepts.map(|concept| (concept.cui, concept.name, concept.types().collect())).collect()
            }
            None => citation.senses(span).map(|sense| (sense.cui, sense.name, sense.types.into())).collect(),
        })
    }
}
