//! Texts and mentions, as Python gives them.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyString};
use sensemill_disambiguate::{GivenCandidate, Mention, SemanticType, byte_positions};

/// One text, in a form that needs no GIL.
pub(crate) struct Question {
    pub(crate) text: PyBackedStr,
    /// `None` leaves them to the mapper.
    pub(crate) mentions: Option<Vec<Mention>>,
}

impl Question {
    pub(crate) fn new(text: &Bound<'_, PyAny>, mentions: &Bound<'_, PyAny>) -> PyResult<Self> {
        let text: PyBackedStr = text.extract()?;
        if mentions.is_none() {
            return Ok(Self { text, mentions: None });
        }
        let positions = byte_positions(&text);
        let mention = |mention: PyResult<Bound<'_, PyAny>>| {
            let shape = "a mention is (start, end) or (start, end, candidates)";
            let [Some(start), Some(end), candidates] =
                fields(&mention?, ["start", "end", "candidates"], shape)?
            else {
                return Err(PyTypeError::new_err(shape));
            };
            let (start, end): (i64, i64) = (start.extract()?, end.extract()?);
            let place =
                start.try_into().ok().zip(end.try_into().ok()).and_then(|(start, end)| positions(start..end));
            let outside =
                || PyValueError::new_err(format!("the mention at {start}..{end} is not within the text"));
            Ok(Mention { place: place.ok_or_else(outside)?, candidates: each(candidates, candidate)? })
        };
        let mentions = mentions.try_iter()?.map(mention).collect::<PyResult<_>>()?;
        Ok(Self { text, mentions: Some(mentions) })
    }
}

fn candidate(given: &Bound<'_, PyAny>) -> PyResult<GivenCandidate> {
    if given.is_instance_of::<PyString>() {
        return given.extract::<String>().map(GivenCandidate::new);
    }
    let shape = "a candidate is a CUI, or (cui, name, types)";
    let [Some(cui), name, types] = fields(given, ["cui", "name", "types"], shape)? else {
        return Err(PyTypeError::new_err(shape));
    };
    let semantic_type = |name: &Bound<'_, PyAny>| {
        SemanticType::new(name.extract()?).map_err(|cause| PyValueError::new_err(cause.to_string()))
    };
    let name = name.map(|name| name.extract()).transpose()?.unwrap_or_default();
    Ok(GivenCandidate { cui: cui.extract()?, name, types: each(types, semantic_type)? })
}

/// The first items of a tuple or list, or these keys of a dict as in JSON Lines. `None` counts as absent.
fn fields<'py>(
    record: &Bound<'py, PyAny>,
    keys: [&str; 3],
    shape: &'static str,
) -> PyResult<[Option<Bound<'py, PyAny>>; 3]> {
    let mut fields = [None, None, None];
    if let Ok(dict) = record.cast::<PyDict>() {
        for (field, key) in fields.iter_mut().zip(keys) {
            *field = dict.get_item(key)?;
        }
    } else {
        let items = record.try_iter().ok().filter(|_| !record.is_instance_of::<PyString>());
        for (field, item) in fields.iter_mut().zip(items.ok_or_else(|| PyTypeError::new_err(shape))?) {
            *field = Some(item?);
        }
    }
    Ok(fields.map(|field| field.filter(|field| !field.is_none())))
}

/// Reads each item of a list. A lone string is one item, and not its letters.
fn each<T>(
    list: Option<Bound<'_, PyAny>>,
    read: impl Fn(&Bound<'_, PyAny>) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    match list {
        None => Ok(Vec::new()),
        Some(lone) if lone.is_instance_of::<PyString>() => Ok(vec![read(&lone)?]),
        Some(list) => list.try_iter()?.map(|item| read(&item?)).collect(),
    }
}
