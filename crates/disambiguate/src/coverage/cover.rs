//! Formula 1, for every sense of every span that a document asks about.

use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;
use sensemill_core::{Document, Result, Span};
use sensemill_similarity::{Nearest, Similarity};

use super::lexicon::{LemmaId, Referent, WordCache, WordId};
use super::sources::Sources;

/// Spans are covered in groups of about this many senses, which bounds the memory for one document.
const SENSES_A_GROUP: usize = 1 << 14;

/// How well a document covers one sense.
#[derive(Clone, Debug, PartialEq)]
pub struct Cover {
    /// From 0 to 1.
    pub score: f64,
    /// Whether the sense has no definition, so that its names were covered instead.
    pub is_from_names: bool,
    /// The definition's words that count, in its order, if they were asked for.
    pub words: Vec<CoveredWord>,
}

/// A word of a definition, and the word of the document that is most like it.
#[derive(Clone, Debug, PartialEq)]
pub struct CoveredWord {
    /// As the definition writes it.
    pub word: String,
    /// `None` if nothing is like it.
    pub covered_by: Option<String>,
    /// From 0 to 1.
    pub similarity: f32,
    /// What it adds to the score.
    pub share: f64,
}

impl fmt::Display for CoveredWord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.covered_by {
            Some(other) => write!(f, "'{}' is covered by '{other}' ({:.2})", self.word, self.similarity),
            None => write!(f, "'{}' is not covered", self.word),
        }
    }
}

/// Takes a span's index and the cover of each of its senses.
pub type CoverSink<'a> = &'a mut dyn FnMut(usize, &[Cover]) -> Result<()>;

/// One thread's use of [`Coverage`](super::Coverage).
pub trait Coverer: Send {
    /// Gives `each` every one of these spans in turn, with the cover of each of its senses.
    fn cover(
        &mut self,
        document: &Document,
        spans: &[usize],
        with_words: bool,
        each: CoverSink<'_>,
    ) -> Result<()>;

    /// The mean similarity over all pairs of the words that the measure knows. `None` for no pair.
    fn coherence(&mut self, words: &[String]) -> Result<Option<f64>>;
}

/// What the current document makes of a word.
#[derive(Clone, Copy, Default)]
struct Mark {
    /// The number of the last document that held it.
    held_by: u64,
    /// The number of the document that `nearest` is for.
    compared_with: u64,
    nearest: Option<Nearest>,
}

pub(super) struct Covering<'a, S: Similarity> {
    similarity: &'a S,
    lexicon: WordCache<'a, S>,
    marks: Vec<Mark>,
    document: u64,
    /// The document's words that the measure knows, each once, in the order of `index`.
    known: Vec<WordId>,
    index: S::Context,
    /// All its words, sorted by lemma, each with its place in `known`.
    by_lemma: Vec<(LemmaId, Option<usize>, WordId)>,
}

impl<'a, S: Similarity> Covering<'a, S> {
    pub fn new(similarity: &'a S, sources: &'a Sources) -> Self {
        Self {
            similarity,
            lexicon: WordCache::new(similarity, sources),
            marks: Vec::new(),
            document: 0,
            known: Vec::new(),
            index: S::Context::default(),
            by_lemma: Vec::new(),
        }
    }

    fn mark(&mut self, word: WordId) -> &mut Mark {
        if word >= self.marks.len() {
            self.marks.resize(self.lexicon.words.len(), Mark::default());
        }
        &mut self.marks[word]
    }

    fn read(&mut self, document: &Document) -> Result<()> {
        self.lexicon.trim();
        self.document += 1;
        self.known.clear();
        self.by_lemma.clear();
        for word in document.words() {
            let Some(id) = self.lexicon.word(document.spelling(word))? else { continue };
            let number = self.document;
            if std::mem::replace(&mut self.mark(id).held_by, number) != number {
                let word = &self.lexicon.words[id];
                self.by_lemma.push((word.lemma, word.known.as_ref().map(|_| self.known.len()), id));
                self.known.extend(word.known.as_ref().map(|_| id));
            }
        }
        self.by_lemma.sort_by_key(|word| word.0);
        self.similarity.index(&known_words(&self.lexicon, &self.known), &mut self.index);
        Ok(())
    }

    /// The document's spellings of a lemma.
    fn uses(&self, lemma: LemmaId) -> impl Iterator<Item = &(LemmaId, Option<usize>, WordId)> {
        let first = self.by_lemma.partition_point(|word| word.0 < lemma);
        self.by_lemma[first..].iter().take_while(move |word| word.0 == lemma)
    }

    /// Finds the nearest word to each word of the referents, once and in one pass over the context.
    fn compare(&mut self, referents: &[Arc<Referent>]) {
        let number = self.document;
        let mut new = Vec::new();
        for &(word, _) in referents.iter().flat_map(|referent| &referent.words) {
            if std::mem::replace(&mut self.mark(word).compared_with, number) != number
                && self.lexicon.words[word].known.is_some()
            {
                new.push(word);
            }
        }
        let found = self.similarity.nearest(&known_words(&self.lexicon, &new), &self.index, &[]);
        new.into_iter().zip(found).for_each(|(word, nearest)| self.marks[word].nearest = nearest);
    }

    /// A term that recurs in the group is covered once.
    fn cover_group(
        &mut self,
        document: &Document,
        group: &[usize],
        with_words: bool,
        each: CoverSink<'_>,
    ) -> Result<()> {
        let spans: Vec<_> = group.iter().map(|&span| &document.spans()[span]).collect();
        let originals = first_of_each_term(document, &spans);
        let mut referents = Vec::new();
        for at in (0..spans.len()).filter(|&at| originals[at] == at) {
            for sense in document.senses(spans[at]) {
                referents.push(self.lexicon.referent(sense)?);
            }
        }
        self.compare(&referents);

        let mut covers = vec![Vec::new(); spans.len()];
        let mut rest = &referents[..];
        for (at, original) in originals.into_iter().enumerate() {
            if original == at {
                let own;
                (own, rest) = rest.split_at(document.senses(spans[at]).len());
                covers[at] = self.cover_span(document, spans[at], own, with_words)?;
            }
            each(group[at], &covers[original])?;
        }
        Ok(())
    }

    fn cover_span(
        &mut self,
        document: &Document,
        span: &Span,
        referents: &[Arc<Referent>],
        with_words: bool,
    ) -> Result<Vec<Cover>> {
        let mut term = Vec::new();
        for &word in document.words_of(span) {
            let word = self.lexicon.word(document.spelling(&document.words()[word as usize]))?;
            term.extend(word.map(|word| self.lexicon.words[word].lemma));
        }
        let hidden: Vec<_> =
            term.iter().flat_map(|&lemma| self.uses(lemma)).filter_map(|word| word.1).collect();
        Ok(referents.iter().map(|referent| self.score(referent, &term, &hidden, with_words)).collect())
    }

    /// The term's own words neither cover nor are covered: they are there whichever sense is meant.
    fn score(&self, referent: &Referent, term: &[LemmaId], hidden: &[usize], with_words: bool) -> Cover {
        let mut covered = 0.0;
        let mut total = 0.0;
        let mut words = Vec::new();
        for &(id, idf) in &referent.words {
            let word = &self.lexicon.words[id];
            let best = match &word.known {
                _ if term.contains(&word.lemma) => continue,
                Some(known) => match self.marks[id].nearest {
                    Some(nearest) if hidden.contains(&nearest.index) => {
                        self.similarity.nearest(&[known], &self.index, hidden)[0]
                    }
                    nearest => nearest,
                }
                .map(|nearest| (self.known[nearest.index], nearest.similarity)),
                // Nothing can be said of an unknown word, unless the document has it too.
                None => match self.uses(word.lemma).next() {
                    Some(same) => Some((same.2, 1.0)),
                    None => continue,
                },
            };
            let similarity = best.map_or(0.0, |best| best.1);
            let share = idf * f64::from(similarity);
            covered += share;
            total += idf;
            if with_words {
                let covered_by = best.map(|best| self.lexicon.words[best.0].spelling.to_string());
                words.push(CoveredWord { word: word.spelling.to_string(), covered_by, similarity, share });
            }
        }
        words.iter_mut().for_each(|word| word.share /= total);
        Cover {
            score: if total > 0.0 { covered / total } else { 0.0 },
            is_from_names: referent.is_from_names,
            words,
        }
    }
}

/// For each span, the place of an earlier one with the same words and senses, or else its own.
fn first_of_each_term(document: &Document, spans: &[&Span]) -> Vec<usize> {
    let spellings = |span| {
        document.words_of(span).iter().map(|&word| document.spelling(&document.words()[word as usize]))
    };
    let mut firsts = HashMap::with_capacity(spans.len());
    let mut originals = Vec::with_capacity(spans.len());
    for (at, &span) in spans.iter().enumerate() {
        let first = *firsts.entry(&document.text()[document.place(span)]).or_insert(at);
        let is_same = spellings(span).eq(spellings(spans[first]))
            && document.senses(span).eq(document.senses(spans[first]));
        originals.push(if is_same { first } else { at });
    }
    originals
}

fn known_words<'l, S: Similarity>(lexicon: &'l WordCache<S>, ids: &[WordId]) -> Vec<&'l S::Word> {
    let mut words = Vec::with_capacity(ids.len());
    words.extend(ids.iter().filter_map(|&id| lexicon.words[id].known.as_ref()));
    words
}

impl<S: Similarity> Coverer for Covering<'_, S> {
    fn cover(
        &mut self,
        document: &Document,
        spans: &[usize],
        with_words: bool,
        each: CoverSink<'_>,
    ) -> Result<()> {
        self.read(document)?;
        let mut first = 0;
        let mut senses = 0;
        for (at, &span) in spans.iter().enumerate() {
            senses += document.senses(&document.spans()[span]).len();
            if senses >= SENSES_A_GROUP || at + 1 == spans.len() {
                self.cover_group(document, &spans[first..=at], with_words, each)?;
                first = at + 1;
                senses = 0;
            }
        }
        Ok(())
    }

    fn coherence(&mut self, words: &[String]) -> Result<Option<f64>> {
        let ids = words
            .iter()
            .filter_map(|word| self.lexicon.word(word).transpose())
            .collect::<Result<Vec<_>>>()?;
        let known = known_words(&self.lexicon, &ids);
        let pairs = known.iter().enumerate().flat_map(|(at, a)| known[..at].iter().map(move |b| (a, b)));
        let scores: Vec<_> = pairs.map(|(a, b)| f64::from(self.similarity.between(a, b))).collect();
        Ok((!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64))
    }
}
