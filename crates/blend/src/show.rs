//! What a model knows of a term or a concept, for people to read.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::sync::Arc;

use hashbrown::HashMap;
use sensemill_core::{Result, Sense};
use sensemill_vocabulary::Vocabulary;
use serde::Serialize;

use crate::blend::Blend;
use crate::evidence::description::{Describer, Description};
use crate::evidence::names::concepts_called;
use crate::evidence::term::Term;
use crate::knowledge::Knowledge;
use crate::lessons::features::Kind;
use crate::lessons::layer::Source;
use crate::lessons::lesson::{Lesson, NONE};
use crate::logit::softmax;
use crate::profile::lexicon::WordId;
use crate::profile::passage::{Token, term_key};
use crate::profile::record::Profile;
use crate::profile::sparse::{Entry, UNIT, parts};
use crate::profile::usage::Usage;
use crate::signal::Signal;

const TELLING_WORDS: usize = 8;
const PROFILE_WORDS: usize = 20;
/// Puts a lesson's weights on about the scale of a profile's.
const LESSON_SCALE: f32 = 0.1;
const REMEMBERED_BYTES: usize = 16 << 20;

/// What a model knows of a term.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TermReport {
    /// The term, as it was asked for or else as its lemmas.
    pub term: String,
    /// How many of the sampled citations have it.
    pub citations: u64,
    /// How many of them define it as something that is no concept.
    pub defined_otherwise: u64,
    /// How many labels say that it is none of its senses.
    pub labelled_none: u64,
    /// Its senses, commonest first.
    pub senses: Vec<SenseReport>,
}

/// What a model knows of one sense of a term.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SenseReport {
    /// The concept's id.
    pub cui: String,
    /// Its name, if the vocabulary has it.
    pub name: String,
    /// Its estimated share of the term's mentions that mean one of the senses: by those that `corroborated`,
    /// `indexed` and `labels` count, and where there are few, by what is known with no context.
    pub share: f64,
    /// About how many citations have an unambiguous name of the concept. They give its profile.
    pub unambiguous: u64,
    /// How many sampled citations have both the term and another name of the concept.
    pub corroborated: u64,
    /// How many citations with the term are indexed with this sense alone.
    pub indexed: u64,
    /// How many labels give the term this sense.
    pub labels: u64,
    /// The probability that the term seldom means it.
    pub doubt: f64,
    /// The words that most set it apart from the other senses.
    pub words: Vec<String>,
}

/// What a model knows of a concept.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ConceptReport {
    /// Its id.
    pub cui: String,
    /// Its preferred name, if the vocabulary has it.
    pub name: String,
    /// All of its names in the vocabulary.
    pub names: Vec<String>,
    /// About how many citations have an unambiguous name of it.
    pub citations: u64,
    /// The most telling words of those citations.
    pub words: Vec<String>,
    /// The commonest words next to its mentions.
    pub neighbours: Vec<String>,
}

impl Blend {
    /// What is known of a term. It has no senses if neither the model nor the vocabulary knows it.
    pub fn show_term(&self, written: &str, vocabulary: Option<&Vocabulary>) -> Result<TermReport> {
        let mut reporter = Reporter::new(self, vocabulary);
        let tokens: Vec<_> = reporter.describer.reader.tokens(written).collect();
        let key = term_key(&tokens);
        reporter.report(written, key, &self.learnt.profiles.usage(key)?.unwrap_or_default())
    }

    /// The `count` ambiguous terms that the most citations have.
    pub fn commonest_terms(&self, count: usize, vocabulary: Option<&Vocabulary>) -> Result<Vec<TermReport>> {
        let profiles = &self.learnt.profiles;
        let mut commonest = BinaryHeap::new();
        profiles.for_each_usage(|key, usage| {
            if usage.is_ambiguous() {
                commonest.push((Reverse(usage.citations()), usage.spelling, key));
            }
            if commonest.len() > count {
                commonest.pop();
            }
            Ok(())
        })?;
        let mut reporter = Reporter::new(self, vocabulary);
        let report =
            |(_, spelling, key)| reporter.report(spelling, key, &profiles.usage(key)?.unwrap_or_default());
        commonest.into_sorted_vec().into_iter().map(report).collect()
    }

    /// Calls `each` with every term of the corpus that has several senses, in an order that depends only on them.
    pub fn for_each_term(
        &self,
        vocabulary: Option<&Vocabulary>,
        mut each: impl FnMut(TermReport) -> Result<()>,
    ) -> Result<()> {
        let mut reporter = Reporter::new(self, vocabulary);
        self.learnt.profiles.for_each_usage(|key, usage| {
            if usage.senses.len() > 1 { each(reporter.report(usage.spelling, key, &usage)?) } else { Ok(()) }
        })
    }

    /// What is known of the concept with this id, if the model or the vocabulary has it.
    pub fn show_concept(&self, id: &str, vocabulary: Option<&Vocabulary>) -> Result<Option<ConceptReport>> {
        let knowledge = Knowledge { learnt: &self.learnt, vocabulary };
        let concept = knowledge.concept(id)?;
        let cui = concept.map_or(id, |concept| concept.cui);
        match knowledge.profiles().concept(cui)? {
            None if concept.is_none() => Ok(None),
            profile => report_concept(cui, &profile.unwrap_or_default(), knowledge).map(Some),
        }
    }

    /// Calls `each` with every concept that has a profile, in an order that depends only on them.
    pub fn for_each_concept(
        &self,
        vocabulary: Option<&Vocabulary>,
        mut each: impl FnMut(ConceptReport) -> Result<()>,
    ) -> Result<()> {
        let knowledge = Knowledge { learnt: &self.learnt, vocabulary };
        knowledge.profiles().for_each_concept(|cui, profile| each(report_concept(cui, &profile, knowledge)?))
    }
}

fn report_concept(cui: &str, profile: &Profile<'_>, knowledge: Knowledge<'_>) -> Result<ConceptReport> {
    let concept = knowledge.concept(cui)?;
    Ok(ConceptReport {
        cui: cui.into(),
        name: concept.map_or("", |concept| concept.name).into(),
        names: concept.iter().flat_map(|concept| concept.names()).map(String::from).collect(),
        citations: profile.citations,
        words: strongest(weights_of(&profile.words), PROFILE_WORDS, knowledge),
        neighbours: strongest(weights_of(&profile.neighbours), TELLING_WORDS, knowledge),
    })
}

fn weights_of(vector: &[Entry]) -> impl Iterator<Item = (WordId, f32)> {
    vector.iter().map(parts).map(|(word, weight)| (word, weight as f32 / UNIT))
}

fn strongest(
    words: impl Iterator<Item = (WordId, f32)>,
    count: usize,
    knowledge: Knowledge<'_>,
) -> Vec<String> {
    let mut words: Vec<_> = words.filter(|(_, weight)| *weight > 0.0).collect();
    words.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    let lemmas = words.into_iter().map(|(word, _)| knowledge.profiles().lexicon.lemma(word));
    lemmas.filter(|lemma| !lemma.is_empty()).take(count).map(String::from).collect()
}

struct Reporter<'a> {
    blend: &'a Blend,
    knowledge: Knowledge<'a>,
    describer: Describer<'a>,
}

impl<'a> Reporter<'a> {
    fn new(blend: &'a Blend, vocabulary: Option<&'a Vocabulary>) -> Self {
        let knowledge = Knowledge { learnt: &blend.learnt, vocabulary };
        Self { blend, knowledge, describer: Describer::new(knowledge) }
    }

    fn report(&mut self, written: &str, key: u64, usage: &Usage<'_>) -> Result<TermReport> {
        let mut lessons = Vec::new();
        for layer in &self.blend.layers {
            lessons.extend(layer.lesson(key)?.map(|lesson| (layer.source, lesson)));
        }
        let examples = |source: Source, cui: &str| {
            let of_source = lessons.iter().filter(|(of, _)| *of == source);
            of_source.filter_map(|(_, lesson)| Some(lesson.sense(cui)?.examples)).fold(0, u64::saturating_add)
        };
        let tokens: Vec<_> = self.describer.reader.tokens(written).collect();
        let term = Term::new(written, &tokens, self.candidates(written, usage, &lessons)?, self.knowledge)?;
        let weights = self.blend.weights.choice.for_signals(Signal::OF_CHOICE, term.regime);
        let mut priors: Vec<_> = term.evidence.iter().map(|evidence| evidence.dot(&weights)).collect();
        softmax(&mut priors);

        let mut senses = Vec::new();
        for ((sense, prior), words) in
            term.candidates.iter().zip(priors).zip(self.telling_words(&term, &tokens, &lessons))
        {
            let used = usage.sense(&sense.cui);
            let indexed = examples(Source::Indexing, &sense.cui);
            let labels = examples(Source::Labels, &sense.cui);
            let corroborated = used.map_or(0, |used| used.corroborated);
            senses.push(SenseReport {
                cui: sense.cui.to_string(),
                name: sense.name.to_string(),
                share: corroborated as f64 + indexed as f64 + labels as f64 + f64::from(prior),
                unambiguous: sense.profile.citations,
                corroborated,
                indexed,
                labels,
                doubt: used.map_or(0.0, |used| used.doubt.into()),
                words,
            });
        }
        let all: f64 = senses.iter().map(|sense| sense.share).sum();
        senses.iter_mut().for_each(|sense| sense.share /= all);
        senses.sort_by(|a, b| b.share.total_cmp(&a.share));
        Ok(TermReport {
            term: written.into(),
            citations: usage.citations(),
            defined_otherwise: usage.defined_otherwise,
            labelled_none: examples(Source::Labels, NONE),
            senses,
        })
    }

    /// The senses that the corpus, the lessons or else the vocabulary give a term.
    fn candidates(
        &mut self,
        written: &str,
        usage: &Usage<'_>,
        lessons: &[(Source, Lesson<'_>)],
    ) -> Result<Vec<Arc<Description<'a>>>> {
        if self.describer.bytes > REMEMBERED_BYTES {
            self.describer.forget();
        }
        let mut cuis: BTreeSet<&str> = usage.senses.iter().map(|sense| sense.cui).collect();
        if let Some(vocabulary) = self.knowledge.vocabulary.filter(|_| cuis.is_empty()) {
            cuis.extend(concepts_called(written, vocabulary)?.iter().map(|concept| concept.cui));
        }
        cuis.extend(
            lessons
                .iter()
                .flat_map(|(_, lesson)| &lesson.0)
                .map(|sense| sense.cui)
                .filter(|cui| *cui != NONE),
        );
        let describe = |cui| match self.knowledge.concept(cui)? {
            Some(concept) => self.describer.describe_concept(concept),
            None => self.describer.describe(Sense { cui, name: "", types: &[] }, ""),
        };
        cuis.into_iter().map(describe).collect()
    }

    /// For each candidate, the words whose weight for it most exceeds their weight for the others together.
    fn telling_words(
        &self,
        term: &Term<'_>,
        tokens: &[Token],
        lessons: &[(Source, Lesson<'_>)],
    ) -> Vec<Vec<String>> {
        let weigh = |sense: &Arc<Description<'_>>| {
            let trust = sense.trust();
            let profile = weights_of(&sense.profile.words).map(|(word, weight)| (word, weight * trust));
            let gloss = weights_of(&sense.gloss.words).map(|(word, weight)| (word, weight * (1.0 - trust)));
            let taught = lessons
                .iter()
                .filter_map(|(_, lesson)| lesson.sense(&sense.cui))
                .flat_map(|sense| sense.coefficients.iter());
            let taught = taught.filter_map(|(feature, weight)| {
                Some((Kind::word_of(feature)?, weight.max(0.0) * LESSON_SCALE))
            });
            let mut weights = HashMap::<WordId, f32>::new();
            profile
                .chain(gloss)
                .chain(taught)
                .for_each(|(word, weight)| *weights.entry(word).or_default() += weight);
            weights.retain(|word, _| tokens.iter().all(|token| token.id != *word));
            weights
        };
        let weights: Vec<_> = term.candidates.iter().map(weigh).collect();
        let mut totals = HashMap::<WordId, f32>::new();
        weights.iter().flatten().for_each(|(&word, weight)| *totals.entry(word).or_default() += weight);
        let leads = |own: &HashMap<WordId, f32>| {
            strongest(
                own.iter().map(|(&word, weight)| (word, 2.0 * weight - totals[&word])),
                TELLING_WORDS,
                self.knowledge,
            )
        };
        weights.iter().map(leads).collect()
    }
}
