//! What Python asks of a dataset that no command prints.

use super::values::{self, refusal};
use super::worker;
use crate::cli::caller::Caller;
use itertools::Itertools;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyTuple};
use reachmap_analysis::query::Matrix;
use reachmap_enumerator::dataset::Dataset;
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::rules::TargetRange;
use std::path::PathBuf;

/// The rules, the number of hands, and the lowest and highest target.
pub fn facts(arguments: &Bound<'_, PyTuple>) -> PyResult<Py<PyAny>> {
    let (dir,): (PathBuf,) = arguments.extract()?;
    let dataset = Dataset::open(dir).map_err(refusal)?;
    let (rules, targets) = (dataset.rules(), dataset.rules().targets());
    (rules.to_string(), dataset.totals().hands, targets.low(), targets.high()).into_py_any(arguments.py())
}

/// The address of the cells, their shape, and an object that owns them.
pub fn matrix(arguments: &Bound<'_, PyTuple>) -> PyResult<Py<PyAny>> {
    type Hands<'py> = Option<Vec<Bound<'py, PyAny>>>;
    let (dir, hands, targets, memory, on_tick): (PathBuf, Hands, Option<Vec<String>>, Option<String>, _) =
        arguments.extract()?;
    let hands: Option<Vec<_>> =
        hands.map(|hands| hands.iter().map(|hand| values::hand(hand, str::parse)).try_collect()).transpose()?;
    let targets = targets.map(|ranges| ranges.iter().map(|range| range.parse::<TargetRange>()).try_collect());
    let targets: Option<Vec<_>> = targets.transpose().map_err(refusal)?;
    let memory = memory.map(|size| size.parse::<Memory>()).transpose().map_err(PyValueError::new_err)?;
    let (Matrix { shape, mut cells }, _) = worker::run(Caller::default(), Some(1), &on_tick, move || {
        Ok(Matrix::new(&Dataset::open(dir)?, hands.as_deref(), targets.as_deref(), memory.unwrap_or_default().into())?)
    })?;
    let (py, address) = (arguments.py(), cells.as_mut_ptr().expose_provenance());
    (address, shape, PyCapsule::new_with_value(py, cells, c"reachmap.matrix")?).into_py_any(py)
}
