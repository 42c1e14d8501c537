//! `sensemill.Answer`. Python objects are made only for the fields that are read, because making them needs the
//! GIL and would be the serial part of every batch.

use std::sync::Arc;

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyTuple, PyType};
use sensemill_disambiguate::{self as native, Candidate, Error, Reason, SemanticType};

use crate::error::raise;
use crate::packed::Packed;

/// What became of one span.
#[pyclass(frozen, eq, module = "sensemill")]
pub(crate) struct Answer {
    all: Arc<Packed>,
    index: usize,
}

impl Answer {
    pub(crate) fn keep_all(answers: Vec<native::Answer<'_>>) -> Vec<Self> {
        let all = Arc::new(Packed::new(answers));
        (0..all.len()).map(|index| Self { all: all.clone(), index }).collect()
    }

    fn outline(&self) -> native::Answer<'_> {
        self.all.outline(self.index)
    }

    fn whole(&self) -> native::Answer<'_> {
        self.all.whole(self.index)
    }
}

impl PartialEq for Answer {
    fn eq(&self, other: &Self) -> bool {
        self.whole() == other.whole()
    }
}

#[pymethods]
impl Answer {
    #[new]
    #[pyo3(signature = (start, end, text, candidates, choice, tie, abstained, explanation, features, notes, none=None, other_ids=Vec::new()))]
    #[expect(clippy::too_many_arguments, reason = "pickle gives every field")]
    fn new(
        start: u64,
        end: u64,
        text: &str,
        candidates: Vec<(String, String, Vec<String>, f64)>,
        choice: Option<&str>,
        tie: Vec<String>,
        abstained: bool,
        explanation: Option<Vec<(String, String, f64)>>,
        features: Option<Vec<String>>,
        notes: Vec<String>,
        none: Option<f64>,
        other_ids: Vec<String>,
    ) -> PyResult<Self> {
        let types =
            candidates.iter().map(|sense| sense.2.iter().map(|name| SemanticType::new(name)).collect());
        let types =
            types.collect::<Result<Vec<Vec<_>>, _>>().map_err(|cause| raise(Error::refused(cause)))?;
        let senses = candidates.iter().zip(&types);
        let candidates = senses
            .map(|((cui, name, _, probability), types)| Candidate {
                cui,
                name,
                types,
                probability: *probability,
            })
            .collect();
        let explanation = explanation.as_ref().map(|reasons| {
            reasons
                .iter()
                .map(|(feature, favours, weight)| Reason {
                    feature: feature.clone(),
                    favours,
                    weight: *weight,
                })
                .collect()
        });
        let answer = native::Answer {
            document: "",
            span: 0,
            start,
            end,
            text,
            candidates,
            none,
            choice,
            other_ids: other_ids.iter().map(String::as_str).collect(),
            tie: tie.iter().map(String::as_str).collect(),
            abstained,
            explanation,
            features,
            notes,
        };
        Ok(Self { all: Packed::new(vec![answer]).into(), index: 0 })
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let native::Answer {
            start, end, text, none, choice, other_ids, tie, abstained, features, notes, ..
        } = self.whole();
        (
            start,
            end,
            text,
            self.candidates(py)?,
            choice,
            tie,
            abstained,
            self.explanation(py)?,
            features,
            notes,
            none,
            other_ids,
        )
            .into_pyobject(py)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let native::Answer { start, end, text, choice, .. } = self.outline();
        let text = text.into_pyobject(py)?.repr()?;
        let choice = choice.into_pyobject(py)?.repr()?;
        Ok(format!("Answer(start={start}, end={end}, text={text}, choice={choice})"))
    }

    /// Where the span starts, as an index into the text.
    #[getter]
    fn start(&self) -> u64 {
        self.outline().start
    }

    /// Where it ends, exclusive.
    #[getter]
    fn end(&self) -> u64 {
        self.outline().end
    }

    /// The text between the two.
    #[getter]
    fn text(&self) -> &str {
        self.outline().text
    }

    /// The CUI of the chosen sense. It is `None` in a tie, below `min_confidence`, and where `none` is the
    /// most probable.
    #[getter]
    fn choice(&self) -> Option<&str> {
        self.outline().choice
    }

    /// The name of the chosen sense.
    #[getter]
    fn name(&self) -> Option<&str> {
        self.whole().chosen().map(|chosen| chosen.name)
    }

    /// What the vocabulary's other sources call the chosen sense.
    #[getter]
    fn other_ids(&self) -> Vec<&str> {
        self.whole().other_ids
    }

    /// The answer as a row of a table, in the document with this id.
    fn row<'py>(&self, document: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
        let py = document.py();
        let answer = self.whole();
        let chosen = answer.chosen();
        let types =
            chosen.map(|chosen| Vec::from_iter(chosen.types.iter().map(|one| one.abbreviation())).join(","));
        let row = PyDict::new(py);
        row.set_item(intern!(py, "document"), document)?;
        row.set_item(intern!(py, "start"), answer.start)?;
        row.set_item(intern!(py, "end"), answer.end)?;
        row.set_item(intern!(py, "text"), answer.text)?;
        row.set_item(intern!(py, "choice"), answer.choice)?;
        row.set_item(intern!(py, "name"), chosen.map(|chosen| chosen.name))?;
        row.set_item(intern!(py, "types"), types)?;
        row.set_item(intern!(py, "probability"), chosen.map(|chosen| chosen.probability))?;
        row.set_item(intern!(py, "none"), answer.none)?;
        row.set_item(intern!(py, "candidates"), answer.candidates.len())?;
        Ok(row)
    }

    /// The probability that no candidate is right. Only `blend` gives one.
    #[getter]
    fn none(&self) -> Option<f64> {
        self.outline().none
    }

    /// Whether the highest probability fell below `min_confidence`.
    #[getter]
    fn abstained(&self) -> bool {
        self.outline().abstained
    }

    /// The CUIs that share first place, if several do.
    #[getter]
    fn tie(&self) -> Vec<&str> {
        self.whole().tie
    }

    /// The highest probability, be it a candidate's or `none`.
    #[getter]
    fn confidence(&self) -> f64 {
        self.whole().confidence()
    }

    /// The senses with their probabilities, in the order that they were given.
    #[getter]
    fn candidates<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let class = CLASS.import(py, "sensemill", "Candidate")?;
        let candidate = |Candidate { cui, name, types, probability }| {
            class.call1((
                cui,
                name,
                PyTuple::new(py, types.iter().map(|one| one.abbreviation()))?,
                probability,
            ))
        };
        self.whole().candidates.into_iter().map(candidate).collect()
    }

    /// The evidence, strongest first, if `explain` is set.
    #[getter]
    fn explanation<'py>(&self, py: Python<'py>) -> PyResult<Option<Vec<Bound<'py, PyAny>>>> {
        static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let class = CLASS.import(py, "sensemill", "Reason")?;
        let reason = |Reason { feature, favours, weight }| class.call1((feature, favours, weight));
        self.whole().explanation.map(|reasons| reasons.into_iter().map(reason).collect()).transpose()
    }

    /// The type model's features around the span, if `show_features` is set.
    #[getter]
    fn features(&self) -> Option<Vec<String>> {
        self.whole().features
    }

    /// What you should know of how the answer was reached.
    #[getter]
    fn notes(&self) -> Vec<String> {
        self.whole().notes
    }
}
