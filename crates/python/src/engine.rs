//! An open model, and the threads that work on a batch.
//!
//! No thread outlives a call, and the pool of sessions is locked only with the GIL held. So the process can fork
//! at any time, as `multiprocessing` does.

use std::panic::resume_unwind;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use sensemill_disambiguate::{
    Asking, CoverageOptions, Disambiguator, Error, Lease, Model, Options, Result, SessionPool, Vocabulary,
    pulled_vocabulary,
};

use crate::answer::Answer;
use crate::error::raise;
use crate::given::Question;

/// Each thread takes about this much text between two looks for Ctrl-C.
const BYTES_A_ROUND: usize = 2 << 20;

/// The keyword arguments of `sensemill.Disambiguator`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    model: Option<PathBuf>,
    vocabulary: Option<PathBuf>,
    method: Option<String>,
    min_confidence: f64,
    smoothing: f64,
    all: bool,
    explain: bool,
    show_features: bool,
    similarity: Option<String>,
    vectors: Option<PathBuf>,
    wordnet: Option<PathBuf>,
}

impl Settings {
    fn open(self) -> Result<Disambiguator> {
        let Self { min_confidence, smoothing, all, explain, show_features, vectors, wordnet, .. } = self;
        let similarity = self.similarity.map(|name| name.parse()).transpose().map_err(Error::refused)?;
        let vocabulary = match (self.vocabulary, &self.model) {
            (None, Some(model)) => pulled_vocabulary(model)?,
            (given, _) => given,
        };
        Disambiguator::new(Options {
            method: self.method.map(|name| name.parse()).transpose().map_err(Error::refused)?,
            model: self.model.as_deref().map(Model::open).transpose()?.map(Into::into),
            vocabulary: vocabulary.as_deref().map(Vocabulary::open).transpose()?,
            coverage: CoverageOptions { similarity, vectors, wordnet, ..CoverageOptions::default() },
            min_confidence,
            smoothing,
            all,
            explain,
            show_features,
        })
    }
}

#[pyclass(frozen, module = "sensemill._native")]
pub(crate) struct Engine(SessionPool);

#[pymethods]
impl Engine {
    #[new]
    fn new(py: Python<'_>, settings: Settings) -> PyResult<Self> {
        // A vocabulary compiles on rayon, whose global pool would be without its threads in a forked child.
        let open = || {
            rayon::ThreadPoolBuilder::new()
                .build_scoped(|thread| thread.run(), |pool| pool.install(|| settings.open()))
        };
        Ok(Self(SessionPool::new(py.detach(open).map_err(Error::refused).flatten().map_err(raise)?)))
    }

    fn method(&self) -> String {
        self.0.disambiguator().method().to_string()
    }

    fn summary_json(&self) -> PyResult<String> {
        let summary = self.0.disambiguator().options().model.as_ref().map(|model| model.summary());
        serde_json::to_string(&summary).map_err(|cause| raise(Error::refused(cause)))
    }

    fn has_vocabulary(&self) -> bool {
        self.0.disambiguator().options().vocabulary.is_some()
    }

    fn warning(&self) -> Option<String> {
        self.0.disambiguator().options().vocabulary_mismatch()
    }

    /// The fields of `sensemill.Concept`.
    fn concept<'py>(&self, py: Python<'py>, id: &str) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let vocabulary = self.0.disambiguator().options().vocabulary.as_ref();
        let vocabulary =
            vocabulary.ok_or_else(|| PyValueError::new_err("looking up a concept needs a vocabulary"))?;
        let Some(concept) = vocabulary.concept(id).map_err(raise)? else { return Ok(None) };
        let tuple = |items: &mut dyn Iterator<Item = &str>| PyTuple::new(py, Vec::from_iter(items));
        let types = PyTuple::new(py, Vec::from_iter(concept.types().map(|one| one.abbreviation())))?;
        let names = tuple(&mut concept.names())?;
        let definitions = tuple(&mut concept.definitions())?;
        let parents = tuple(&mut concept.parents())?;
        let other_ids = tuple(&mut concept.other_ids())?;
        (concept.cui, concept.name, types, names, definitions, parents, other_ids).into_pyobject(py).map(Some)
    }

    fn one(&self, text: &Bound<'_, PyAny>, mentions: &Bound<'_, PyAny>, all: bool) -> PyResult<Vec<Answer>> {
        let question = Question::new(text, mentions)?;
        let asking = self.asking(all);
        let mut lease = self.0.lease();
        text.py().detach(|| answer(&question, asking, &mut lease)).map_err(raise)
    }

    /// `pairs` yields `(text, mentions)`.
    fn many(
        &self,
        pairs: &Bound<'_, PyAny>,
        all: bool,
        threads: Option<usize>,
    ) -> PyResult<Vec<Vec<Answer>>> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let py = pairs.py();
        let threads = threads.unwrap_or(cores).clamp(1, cores);
        let asking = self.asking(all);
        let mut pairs = pairs.try_iter()?;
        let mut round = Vec::new();
        let mut all = Vec::new();
        loop {
            let mut bytes = 0;
            while bytes < threads * BYTES_A_ROUND
                && let Some(pair) = pairs.next()
            {
                let (text, mentions): (Bound<'_, PyAny>, Bound<'_, PyAny>) = pair?.extract()?;
                let question = Question::new(&text, &mentions)
                    .map_err(|error| in_text(py, error, all.len() + round.len()))?;
                bytes += question.text.len() + size_of::<Question>();
                round.push(question);
            }
            if round.is_empty() {
                return Ok(all);
            }
            let mut leases: Vec<_> = (0..threads.min(round.len())).map(|_| self.0.lease()).collect();
            for answers in py.detach(|| answer_all(&round, asking, &mut leases)) {
                all.push(answers.map_err(|error| in_text(py, raise(error), all.len()))?);
            }
            round.clear();
            py.check_signals()?;
        }
    }
}

impl Engine {
    fn asking(&self, all: bool) -> Asking {
        Asking { all, ..self.0.disambiguator().options().asking() }
    }
}

/// Says which text of a batch is at fault.
fn in_text(py: Python<'_>, error: PyErr, index: usize) -> PyErr {
    let message = format!("texts[{index}]: {}", error.value(py));
    // Subclasses such as UnicodeEncodeError cannot be made from a message alone.
    if error.is_instance_of::<PyValueError>(py) {
        PyValueError::new_err(message)
    } else if error.is_instance_of::<PyTypeError>(py) {
        PyTypeError::new_err(message)
    } else {
        error
    }
}

fn answer(
    Question { text, mentions }: &Question,
    asking: Asking,
    lease: &mut Lease<'_>,
) -> Result<Vec<Answer>> {
    lease.with(|session| {
        session.ask(asking);
        let answers = match mentions {
            Some(mentions) => session.mentions(text, mentions)?,
            None => session.text(text)?,
        };
        Ok(Answer::keep_all(answers))
    })
}

/// The answers to each question in order, from one thread for each lease.
fn answer_all(questions: &[Question], asking: Asking, leases: &mut [Lease<'_>]) -> Vec<Result<Vec<Answer>>> {
    let next = AtomicUsize::new(0);
    let work = |lease: &mut Lease<'_>| -> Vec<_> {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns.map_while(|at| Some((at, answer(questions.get(at)?, asking, lease)))).collect()
    };
    let mut done = std::thread::scope(|scope| {
        let (own, others) = leases.split_first_mut().expect("a round has a question");
        let helpers: Vec<_> = others.iter_mut().map(|lease| scope.spawn(|| work(lease))).collect();
        let mut done = work(own);
        done.extend(
            helpers.into_iter().flat_map(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic))),
        );
        done
    });
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, answers)| answers).collect()
}
