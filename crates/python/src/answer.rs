//! An answer that owns its strings. Python objects are made only for the fields that are read, because making
//! them needs the GIL and would be the serial part of every batch.

use compact_str::CompactString;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyTuple, PyType};
use sensemill_disambiguate::{self as native, Error, SemanticType};

use crate::error::raise;

/// What became of one span.
#[pyclass(frozen, eq, module = "sensemill")]
#[derive(PartialEq)]
pub(crate) struct Answer {
    /// Where the span starts, as an index into the text.
    #[pyo3(get)]
    start: u64,
    /// Where it ends, exclusive.
    #[pyo3(get)]
    end: u64,
    text: CompactString,
    candidates: Vec<Sense>,
    choice: Option<CompactString>,
    /// The CUIs that share first place, if several do.
    #[pyo3(get)]
    tie: Vec<String>,
    /// Whether the best sense fell below `min_confidence`.
    #[pyo3(get)]
    abstained: bool,
    explanation: Option<Vec<Reason>>,
    /// The type model's features around the span, if `show_features` is set.
    #[pyo3(get)]
    features: Option<Vec<String>>,
    /// What you should know of how the answer was reached.
    #[pyo3(get)]
    notes: Vec<String>,
}

#[derive(PartialEq)]
struct Sense {
    cui: CompactString,
    name: CompactString,
    types: Vec<SemanticType>,
    probability: f64,
}

/// As `sensemill.Candidate` and `sensemill.Reason` are laid out.
type Candidate = (String, String, Vec<String>, f64);
type Reason = (String, String, f64);

impl From<native::Answer<'_>> for Answer {
    fn from(answer: native::Answer<'_>) -> Self {
        let native::Answer { start, end, abstained, features, notes, .. } = answer;
        let sense = |native::Candidate { cui, name, types, probability }| Sense {
            cui: cui.into(),
            name: name.into(),
            types: types.into(),
            probability,
        };
        let reason = |reason: native::Reason<'_>| (reason.feature, reason.favours.into(), reason.weight);
        Self {
            start,
            end,
            text: answer.text.into(),
            candidates: answer.candidates.into_iter().map(sense).collect(),
            choice: answer.choice.map(Into::into),
            tie: answer.tie.into_iter().map(Into::into).collect(),
            abstained,
            explanation: answer.explanation.map(|reasons| reasons.into_iter().map(reason).collect()),
            features,
            notes,
        }
    }
}

#[pymethods]
impl Answer {
    #[new]
    #[pyo3(signature = (start, end, text, candidates, choice, tie, abstained, explanation, features, notes))]
    #[expect(clippy::too_many_arguments, reason = "pickle gives every field")]
    fn new(
        start: u64,
        end: u64,
        text: &str,
        candidates: Vec<Candidate>,
        choice: Option<&str>,
        tie: Vec<String>,
        abstained: bool,
        explanation: Option<Vec<Reason>>,
        features: Option<Vec<String>>,
        notes: Vec<String>,
    ) -> PyResult<Self> {
        let sense = |(cui, name, types, probability): Candidate| {
            let types = types.iter().map(|name| SemanticType::new(name)).collect::<Result<_, _>>();
            Ok(Sense {
                cui: cui.into(),
                name: name.into(),
                types: types.map_err(Error::refused)?,
                probability,
            })
        };
        let candidates = candidates.into_iter().map(sense).collect::<Result<_, _>>().map_err(raise)?;
        let (text, choice) = (text.into(), choice.map(Into::into));
        Ok(Self { start, end, text, candidates, choice, tie, abstained, explanation, features, notes })
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Self { start, end, tie, abstained, explanation, features, notes, .. } = self;
        (
            start,
            end,
            self.text(),
            self.candidates(py)?,
            self.choice(),
            tie,
            abstained,
            explanation,
            features,
            notes,
        )
            .into_pyobject(py)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let (text, choice) =
            (self.text().into_pyobject(py)?.repr()?, self.choice().into_pyobject(py)?.repr()?);
        Ok(format!("Answer(start={}, end={}, text={text}, choice={choice})", self.start, self.end))
    }

    /// The text of the span.
    #[getter]
    fn text(&self) -> &str {
        &self.text
    }

    /// The CUI of the chosen sense. It is `None` in a tie, and below `min_confidence`.
    #[getter]
    fn choice(&self) -> Option<&str> {
        self.choice.as_deref()
    }

    /// The probability of the best sense.
    #[getter]
    fn confidence(&self) -> f64 {
        self.candidates.iter().map(|sense| sense.probability).fold(0.0, f64::max)
    }

    /// The senses with their probabilities, in the order that they were given.
    #[getter]
    fn candidates<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let class = CLASS.import(py, "sensemill", "Candidate")?;
        let candidate = |Sense { cui, name, types, probability }: &Sense| {
            let types = PyTuple::new(py, types.iter().map(|one| one.abbreviation()))?;
            class.call1((cui.as_str(), name.as_str(), types, probability))
        };
        self.candidates.iter().map(candidate).collect()
    }

    /// The evidence, strongest first, if `explain` is set.
    #[getter]
    fn explanation<'py>(&self, py: Python<'py>) -> PyResult<Option<Vec<Bound<'py, PyAny>>>> {
        static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let class = CLASS.import(py, "sensemill", "Reason")?;
        self.explanation
            .as_ref()
            .map(|reasons| reasons.iter().map(|reason| class.call1(reason)).collect())
            .transpose()
    }
}
