//! Python's values as ours, and our errors and functions as Python's.

use crate::cli::advice;
use itertools::Itertools;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyCFunction, PyDict, PyString, PyTuple};
use pyo3::{IntoPyObjectExt, intern};
use reachmap_enumerator::rules::{Hand, MAX_HAND, RulesError};
use std::ffi::CStr;

/// The most items that are read as tiles. A hand of more than [`MAX_HAND`] is refused anyway, and one may never end.
const MOST_ITEMS: usize = 1000 * MAX_HAND;

/// A Python function that takes its arguments by position.
pub fn function<'py>(
    py: Python<'py>,
    name: &'static CStr,
    body: impl Fn(&Bound<'_, PyTuple>) -> PyResult<Py<PyAny>> + Send + Sync + 'static,
) -> PyResult<Bound<'py, PyCFunction>> {
    PyCFunction::new_closure(py, Some(name), None, move |arguments, _| body(arguments))
}

/// A `ValueError` with the command line's explanation. The package turns its flags into keywords.
pub fn refusal(error: impl Into<anyhow::Error>) -> PyErr {
    PyValueError::new_err(advice::explain(&error.into()))
}

/// The items of a list, a tuple, an array or the like, if they are all integers.
pub fn whole_tiles(hand: &Bound<'_, PyAny>) -> Option<Vec<i64>> {
    // An iterator has no length, and could not be read again as text.
    let mut tiles = Vec::with_capacity(hand.len().ok().filter(|len| (1..=MAX_HAND).contains(len))?);
    for tile in hand.try_iter().ok()?.take(MAX_HAND) {
        tiles.push(tile.ok()?.extract().ok()?);
    }
    Some(tiles)
}

/// A hand as it would be written on the command line.
fn written(hand: &Bound<'_, PyAny>) -> PyResult<String> {
    let items = hand.try_iter().ok().filter(|_| !hand.is_instance_of::<PyString>());
    let Some(items) = items else { return Ok(hand.to_string()) };
    let word = |item: PyResult<Bound<'_, PyAny>>| {
        let item = item?;
        let word = item.extract::<i64>().map_or_else(|_| item.to_string(), |tile| tile.to_string());
        // Otherwise a list of hands would be read as one long hand.
        if word.is_empty() || word.contains([' ', ',', '[', '(', '{']) {
            return Err(PyValueError::new_err(format!(
                "hand: `{word:.40}` is not a tile; give one hand, such as [3, 7, 25]"
            )));
        }
        Ok(word)
    };
    items.take(MOST_ITEMS).map(word).process_results(|mut words| words.join(" "))
}

/// Several integers are a hand as they stand. Anything else is written out, for `read`.
pub fn hand(hand: &Bound<'_, PyAny>, read: impl Fn(&str) -> Result<Hand, RulesError>) -> PyResult<Hand> {
    match whole_tiles(hand).filter(|tiles| tiles.len() > 1) {
        Some(tiles) => Hand::new(tiles),
        None => read(&written(hand)?),
    }
    .map_err(refusal)
}

/// The text of a reply, which may be a chat: then it is that of the assistant's last message. What has none is blank.
pub fn reply_text<'py>(reply: &Bound<'py, PyAny>) -> Bound<'py, PyString> {
    let py = reply.py();
    let field = |of: &Bound<'py, PyAny>, name| of.get_item(name).ok();
    let items = |of: &Bound<'py, PyAny>| of.extract::<Vec<Bound<'py, PyAny>>>().unwrap_or_default();
    if let Ok(text) = reply.cast::<PyString>() {
        return text.clone();
    }
    let is_assistant_s = |message: &Bound<'py, PyAny>| {
        field(message, intern!(py, "role")).is_none_or(|role| role.eq(intern!(py, "assistant")).unwrap_or(false))
    };
    let messages = if reply.is_instance_of::<PyDict>() { vec![reply.clone()] } else { items(reply) };
    let content = messages.into_iter().rfind(is_assistant_s).and_then(|last| field(&last, intern!(py, "content")));
    if let Some(Ok(text)) = content.as_ref().map(|content| content.cast::<PyString>()) {
        return text.clone();
    }
    let parts = content.iter().flat_map(items).filter_map(|part| field(&part, intern!(py, "text"))?.cast_into().ok());
    PyString::new(py, &parts.map(|part: Bound<'py, PyString>| part.to_string_lossy().into_owned()).join(""))
}

pub fn hand_text(arguments: &Bound<'_, PyTuple>) -> PyResult<Py<PyAny>> {
    written(&arguments.get_item(0)?)?.into_py_any(arguments.py())
}
