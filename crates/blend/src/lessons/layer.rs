//! One source's lessons in a model. Each layer changes the probabilities that those before it gave.

use sensemill_core::{Result, stable_hash};
use sensemill_disk::{MappedFile, Table, TableIndex};
use sensemill_model::{Model, ModelWriter};

use super::features::{BIAS, Feature, Features, Kind};
use super::lesson::{Coefficients, Lesson, NONE, offset, redivide};
use crate::evidence::term::Term;
use crate::signal::{Observation, Signal};

/// The log-odds by which a label's sense leads in the label's own sentence, at least.
const LABELLED_LEAD: f32 = 5.0;

/// Where the answers came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub enum Source {
    /// It tells apart the senses that can be headings, and says nothing of the others or of "none of these".
    Indexing,
    Labels,
}

/// A layer's section.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct LayerIndex {
    pub source: Source,
    /// Lessons by the little-endian bytes of their term's key, and shared weights by those of their class.
    pub terms: TableIndex,
    pub shared: TableIndex,
    /// Whether the shared weights are also for terms that have no lesson.
    pub is_for_all_terms: bool,
}

fn section_name(number: usize) -> String {
    format!("lessons-1/{number}")
}

impl LayerIndex {
    /// Adds the layer after the `earlier` ones that the model has.
    pub fn add_to(&self, writer: &mut ModelWriter, earlier: usize) -> Result<()> {
        writer.add_section(&section_name(earlier), self)
    }
}

/// A mention, as lessons see it.
#[derive(Clone, Copy)]
pub struct Question<'q, 'a> {
    pub term: &'q Term<'a>,
    pub seen: &'q Observation,
    pub features: &'q Features,
}

impl<'q> Question<'q, '_> {
    /// The CUI of each outcome.
    pub fn cuis(&self) -> impl Iterator<Item = &'q str> {
        self.term.candidates.iter().map(|candidate| &*candidate.cui).chain([NONE])
    }

    /// Calls `each` with every class that a candidate shares weights with, and the features for those weights.
    /// Classes are apart for each regime, so that labels for everyday words leave short forms alone.
    pub fn for_each_class(
        &self,
        candidate: usize,
        mut each: impl FnMut(u64, &[Feature]) -> Result<()>,
    ) -> Result<()> {
        let sense = &self.term.candidates[candidate];
        let species = sense.organism.as_ref().map(|organism| organism.key);
        let regime = match species {
            Some(_) => 0,
            None => 1 + u64::from(self.seen.regime.is_short) + 2 * u64::from(self.seen.regime.bareness > 0.5),
        };
        let class =
            |kind: u64, key: u64| stable_hash([kind, regime, key].map(u64::to_le_bytes).as_flattened());
        if let Some(group) = species.or(sense.types.first().map(|&code| code as u64)) {
            each(class(0, group), &self.features.all[..self.features.shared])?;
        }
        each(class(1, sense.key), &[BIAS])?;
        let value = |signal: &Signal| (Kind::Signal.of(signal.key()), self.seen.document[candidate][*signal]);
        each(class(2, 0), &Signal::OF_CHOICE.iter().map(value).collect::<Vec<_>>())
    }

    /// Adds the weights that candidates share. They only choose among the candidates.
    pub fn apply_shared<'c>(
        &self,
        weights_of: impl Fn(u64) -> Result<Option<Coefficients<'c>>>,
        outcomes: &mut [f32],
    ) -> Result<()> {
        let mut scores: Vec<_> = outcomes[..self.term.candidates.len()].iter().copied().enumerate().collect();
        for (candidate, score) in &mut scores {
            self.for_each_class(*candidate, |class, features| {
                *score += weights_of(class)?.map_or(0.0, |weights| weights.dot(features));
                Ok(())
            })?;
        }
        redivide(outcomes, &scores);
        Ok(())
    }

    /// Adds a term's own weights.
    pub fn apply_lesson(&self, lesson: &Lesson<'_>, source: Source, outcomes: &mut [f32]) {
        let examples = lesson.examples();
        let mut scores = Vec::new();
        let mut labelled = None;
        for (at, cui) in self.cuis().enumerate() {
            let sense = lesson.sense(cui);
            if sense
                .is_some_and(|sense| sense.places.binary_search(&self.features.place.to_be_bytes()).is_ok())
            {
                labelled = labelled.or(Some(scores.len()));
            }
            if sense.is_some() || source == Source::Labels {
                let taught = sense.map_or(0.0, |sense| sense.coefficients.dot(&self.features.all));
                scores.push((at, offset(outcomes[at], examples) + taught));
            }
        }
        if let Some(labelled) = labelled {
            let others =
                scores.iter().enumerate().filter(|(at, _)| *at != labelled).map(|(_, (_, score))| *score);
            scores[labelled].1 = scores[labelled].1.max(crate::logit::log_sum(others) + LABELLED_LEAD);
        }
        redivide(outcomes, &scores);
    }
}

/// An open layer.
#[derive(Debug)]
pub struct Layer {
    pub source: Source,
    terms: Table,
    pub is_for_all_terms: bool,
    shared: Table,
    file: MappedFile,
}

impl Layer {
    /// Every layer of a model, in order.
    pub fn open_all(model: &Model) -> Result<Vec<Self>> {
        let file = model.file();
        let mut layers = Vec::new();
        while let Some(LayerIndex { source, terms, shared, is_for_all_terms }) =
            model.section(&section_name(layers.len()))?
        {
            let shared = Table::new(file, shared)?;
            layers.push(Self {
                source,
                is_for_all_terms,
                terms: Table::new(file, terms)?,
                shared,
                file: file.clone(),
            });
        }
        Ok(layers)
    }

    /// The lesson of the term with this key.
    pub fn lesson(&self, term: u64) -> Result<Option<Lesson<'_>>> {
        let read = |record| Lesson::read(record).ok_or_else(|| self.file.malformed());
        self.terms.get(&term.to_le_bytes())?.map(read).transpose()
    }

    /// Changes a mention's log-probabilities, given its term's [`lesson`](Self::lesson).
    pub fn apply(
        &self,
        lesson: Option<Lesson<'_>>,
        question: Question<'_, '_>,
        outcomes: &mut [f32],
    ) -> Result<()> {
        if self.source == Source::Labels && question.term.candidates.len() > 1 {
            let weights_of =
                |class: u64| Ok(self.shared.get(&class.to_le_bytes())?.map(Coefficients::from_bytes));
            question.apply_shared(weights_of, outcomes)?;
        }
        if let Some(lesson) = lesson {
            question.apply_lesson(&lesson, self.source, outcomes);
        }
        Ok(())
    }
}
