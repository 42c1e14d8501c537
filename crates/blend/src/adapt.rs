//! Learning from a user's labels.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use sensemill_core::{Document, Error, Result, stable_hash};
use sensemill_disk::{BlockFile, TableIndex, TableWriter};
use sensemill_model::ModelWriter;
use sensemill_vocabulary::Vocabulary;

use crate::blend::Blend;
use crate::evidence::reader::words_of;
use crate::evidence::term::Term;
use crate::lessons::features::Features;
use crate::lessons::layer::{LayerIndex, Question, Source};
use crate::lessons::learner::{Example, fit_lesson};
use crate::lessons::lesson::Lesson;
use crate::lessons::shared::{Choice, SharedWeights};
use crate::scorer::Scorer;
use crate::signal::Observation;

const FOLDS: usize = 3;
/// Shared weights serve all terms if, on terms whose labels they have not seen, they gain this many standard errors.
const CONVINCING: f32 = 2.0;

/// A user's answer for one mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    /// The span's index in its document.
    pub span: usize,
    /// The index of the right one among its senses, unless none of them is.
    pub sense: Option<usize>,
}

/// What [`adapt`] did.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Adapted {
    /// How many labels it learnt from.
    pub labels: u64,
    /// How many terms they are of.
    pub terms: u64,
    /// The share of the labels that the model had right.
    pub accuracy_before: f64,
    /// The share that it has right when it learns from other documents' labels only. One document gives none.
    pub accuracy_after: Option<f64>,
    /// Whether the labels showed that they help terms that have none. If not, such terms are left as they were.
    pub improves_unlabelled_terms: bool,
}

/// A label, with all that the model made of its mention.
struct Labelled<'a> {
    document: usize,
    term: Arc<Term<'a>>,
    seen: Observation,
    features: Features,
    before: Vec<f32>,
    /// An index into `before`, whose last is "none of these".
    answer: usize,
}

impl<'a> Labelled<'a> {
    fn question(&self) -> Question<'_, 'a> {
        Question { term: &self.term, seen: &self.seen, features: &self.features }
    }

    fn answer_cui(&self) -> &str {
        self.question().cuis().nth(self.answer).unwrap_or_default()
    }

    fn choice(&self) -> Option<Choice<'_, 'a>> {
        let before = &self.before[..self.term.candidates.len()];
        (before.len() > 1 && self.answer < before.len()).then(|| Choice {
            question: self.question(),
            before,
            answer: self.answer,
        })
    }

    /// What these outcomes earn: 1 if the answer leads, and its share in a tie.
    fn credit(&self, outcomes: &[f32]) -> f64 {
        let best = outcomes.iter().copied().fold(f32::MIN, f32::max);
        f64::from(outcomes[self.answer] == best)
            / outcomes.iter().filter(|&&other| other == best).count() as f64
    }
}

/// Learns from labels, on the current rayon pool, and adds the result to a model that has a `blend` section.
/// Where two labels are of the same place in the same sentence, the later one holds there.
pub fn adapt(
    writer: &mut ModelWriter,
    vocabulary: Option<&Vocabulary>,
    documents: &[(Document, Vec<Label>)],
) -> Result<Adapted> {
    let blend = Blend::open(&writer.preview()?)?;
    let labelled = observe(&blend, vocabulary, documents)?;
    if labelled.is_empty() {
        return Err(Error::refused("there is no label to learn from"));
    }
    let all: Vec<_> = labelled.iter().collect();
    let shares = helps_other_terms(&all)?;
    let (taught, accuracy_after) = rayon::join(|| Taught::fit(&all), || cross_validate(&all, shares));
    let taught = taught?;

    let lessons = taught.lessons.iter().map(|(&term, lesson)| (term, lesson.to_bytes()));
    let shared = taught.shared.0.iter().map(|(&class, weights)| (class, weights.bytes().into()));
    let terms = write_table(lessons, writer.blocks())?;
    let shared = write_table(shared, writer.blocks())?;
    LayerIndex { source: Source::Labels, terms, shared, is_for_all_terms: shares }
        .add_to(writer, blend.layers.len())?;
    Ok(Adapted {
        labels: all.len() as u64,
        terms: taught.lessons.len() as u64,
        accuracy_before: all.iter().map(|one| one.credit(&one.before)).sum::<f64>() / all.len() as f64,
        accuracy_after: accuracy_after?,
        improves_unlabelled_terms: shares,
    })
}

fn observe<'a>(
    blend: &'a Blend,
    vocabulary: Option<&'a Vocabulary>,
    documents: &[(Document, Vec<Label>)],
) -> Result<Vec<Labelled<'a>>> {
    let of_document = |scorer: &mut Scorer<'a>,
                       (number, (document, labels)): (usize, &(Document, Vec<Label>))| {
        let mut reading = scorer.read(document)?;
        let of_label = |label: &Label| {
            let span = document.spans().get(label.span);
            let span =
                span.filter(|span| label.sense.is_none_or(|sense| sense < document.senses(span).len()));
            let span = span.ok_or_else(|| {
                Error::refused(format!("a label of {} is of no span or sense", document.id))
            })?;
            let term = reading.score_untaught(span)?;
            reading.apply_lessons(span, &term, |_, _| {})?;
            let scorer = &mut *reading.scorer;
            scorer.find_features(words_of(document, span), &document.text()[document.place(span)]);
            Ok(Labelled {
                document: number,
                seen: Observation { sentence: Vec::new(), ..scorer.seen.clone() },
                features: scorer.features.clone(),
                before: scorer.outcomes.clone(),
                answer: label.sense.unwrap_or(term.candidates.len()),
                term,
            })
        };
        labels.iter().map(of_label).collect::<Result<Vec<_>>>()
    };
    // A scorer is slow to warm up, so each thread should keep one.
    let piece = documents.len().div_ceil(rayon::current_num_threads());
    let documents = documents.par_iter().enumerate().with_min_len(piece.max(2) / 2);
    let labelled =
        documents.map_init(|| Scorer::new(blend, vocabulary), of_document).collect::<Result<Vec<_>>>()?;
    Ok(labelled.into_iter().flatten().collect())
}

fn fit_shared(labelled: &[&Labelled<'_>]) -> Result<SharedWeights> {
    SharedWeights::fit(&labelled.iter().filter_map(|one| one.choice()).collect::<Vec<_>>())
}

/// Fits shared weights to half of the terms and tries them on the others, both ways round. Each term counts as
/// one observation, since its mentions stand or fall together.
fn helps_other_terms(labelled: &[&Labelled<'_>]) -> Result<bool> {
    let gains_in = |half: u64| {
        let is_tried = |one: &&Labelled<'_>| stable_hash(&one.term.key.to_le_bytes()) % 2 == half;
        let (tried, fitted): (Vec<_>, Vec<_>) = labelled.iter().copied().partition(is_tried);
        let shared = fit_shared(&fitted)?;
        let mut gains = BTreeMap::<u64, Vec<f32>>::new();
        for one in tried.into_iter().filter(|one| one.choice().is_some()) {
            let mut after = one.before.clone();
            shared.apply(one.question(), &mut after)?;
            let credit = |outcomes: &[f32]| one.credit(&outcomes[..one.term.candidates.len()]) as f32;
            gains.entry(one.term.key).or_default().push(credit(&after) - credit(&one.before));
        }
        Ok(gains
            .into_values()
            .map(|gains| gains.iter().sum::<f32>() / gains.len() as f32)
            .collect::<Vec<_>>())
    };
    let gains = [0, 1].into_par_iter().map(gains_in).collect::<Result<Vec<_>>>()?.concat();
    let spread = gains.iter().map(|gain| gain * gain).sum::<f32>().sqrt();
    Ok(gains.iter().sum::<f32>() > CONVINCING * spread)
}

fn cross_validate(labelled: &[&Labelled<'_>], shares: bool) -> Result<Option<f64>> {
    if labelled.iter().all(|one| one.document == labelled[0].document) {
        return Ok(None);
    }
    let right_in = |fold: usize| {
        let (tried, fitted): (Vec<_>, Vec<_>) =
            labelled.iter().copied().partition(|one| one.document % FOLDS == fold);
        let taught = Taught::fit(&fitted)?;
        tried.iter().map(|one| Ok(one.credit(&taught.apply(one, shares)?))).sum::<Result<f64>>()
    };
    let right = (0..FOLDS).into_par_iter().map(right_in).collect::<Result<Vec<_>>>()?;
    Ok(Some(right.iter().sum::<f64>() / labelled.len() as f64))
}

/// What some labels teach.
struct Taught<'l> {
    shared: SharedWeights,
    lessons: BTreeMap<u64, Lesson<'l>>,
}

impl<'l> Taught<'l> {
    fn fit(labelled: &[&'l Labelled<'_>]) -> Result<Self> {
        let shared = fit_shared(labelled)?;
        let mut by_term = BTreeMap::<u64, Vec<_>>::new();
        labelled.iter().for_each(|&one| by_term.entry(one.term.key).or_default().push(one));
        let lessons =
            by_term.into_par_iter().map(|(term, labelled)| Ok((term, fit_term(&labelled, &shared)?)));
        Ok(Self { lessons: lessons.collect::<Result<_>>()?, shared })
    }

    fn apply(&self, one: &Labelled<'_>, shares: bool) -> Result<Vec<f32>> {
        let mut outcomes = one.before.clone();
        let lesson = self.lessons.get(&one.term.key);
        if shares || lesson.is_some() {
            self.shared.apply(one.question(), &mut outcomes)?;
        }
        if let Some(lesson) = lesson {
            one.question().apply_lesson(lesson, Source::Labels, &mut outcomes);
        }
        Ok(outcomes)
    }
}

fn fit_term<'l>(labelled: &[&'l Labelled<'_>], shared: &SharedWeights) -> Result<Lesson<'l>> {
    let mut counts = BTreeMap::new();
    let mut places = BTreeMap::new();
    let mut examples = Vec::new();
    for &one in labelled {
        let mut before = one.before.clone();
        shared.apply(one.question(), &mut before)?;
        let answer = one.answer_cui();
        *counts.entry(answer).or_default() += 1;
        places.insert(one.features.place, answer);
        examples.push(Example {
            outcomes: one.question().cuis().zip(before).collect(),
            answer,
            features: &one.features.all,
        });
    }
    let mut lesson = fit_lesson(&examples, &counts, Source::Labels)?;
    for sense in &mut lesson.0 {
        sense.places = places
            .iter()
            .filter(|(_, cui)| **cui == sense.cui)
            .map(|(place, _)| place.to_be_bytes())
            .collect();
    }
    Ok(lesson)
}

fn write_table(records: impl Iterator<Item = (u64, Vec<u8>)>, out: &BlockFile) -> Result<TableIndex> {
    let mut records: Vec<_> = records.map(|(key, record)| (key.to_le_bytes(), record)).collect();
    records.sort_by_cached_key(|(name, _)| stable_hash(name));
    let mut table = TableWriter::new(out);
    records.iter().try_for_each(|(name, record)| table.push(name, record))?;
    table.finish()
}
