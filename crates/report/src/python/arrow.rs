//! Frames through Arrow's C stream interface, which hands over the buffers and copies none.

use super::values::refusal;
use polars::prelude::*;
use polars_arrow::array::{Array, StructArray};
use polars_arrow::ffi::{ArrowArrayStream, ArrowArrayStreamReader, export_iterator};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use std::{ffi::CStr, iter, ptr};

/// The name that Arrow's PyCapsule interface gives to a stream.
const STREAM: &CStr = c"arrow_array_stream";

/// Frames of one schema, as a stream.
pub fn export(py: Python<'_>, frames: Vec<DataFrame>) -> PyResult<Bound<'_, PyCapsule>> {
    let schema = frames.first().map(|frame| frame.schema().to_arrow(CompatLevel::newest())).unwrap_or_default();
    let rows_type = ArrowDataType::Struct(schema.into_iter_values().collect());
    let field = ArrowField::new("".into(), rows_type.clone(), false);
    let mut batches = Vec::new();
    for mut frame in frames {
        let rows = frame.align_chunks().iter_chunks(CompatLevel::newest(), false);
        batches.extend(rows.map(|rows| StructArray::new(rows_type.clone(), rows.height(), rows.into_arrays(), None)));
    }
    let stream = export_iterator(Box::new(batches.into_iter().map(|rows| Ok(rows.boxed()))), field);
    PyCapsule::new_with_value(py, stream, STREAM)
}

/// The rows of a stream that polars has made.
#[expect(unsafe_code)]
pub fn import(capsule: &Bound<'_, PyCapsule>) -> PyResult<DataFrame> {
    let stream = capsule.pointer_checked(Some(STREAM))?.cast::<ArrowArrayStream>();
    // SAFETY: a capsule of this name holds a valid stream. Leaving an empty one in its place is how one is taken over.
    let reader =
        unsafe { ArrowArrayStreamReader::try_new(Box::new(ptr::replace(stream.as_ptr(), ArrowArrayStream::empty()))) };
    let mut reader = reader.map_err(refusal)?;
    let no_rows = polars_arrow::array::new_empty_array(reader.field().dtype().clone());
    // SAFETY: the stream is valid, so its arrays are, and have the type that it states.
    let batches = iter::from_fn(|| unsafe { reader.next() });
    join(no_rows, batches).map_err(refusal)
}

fn join(
    no_rows: Box<dyn Array>,
    mut batches: impl Iterator<Item = PolarsResult<Box<dyn Array>>>,
) -> PolarsResult<DataFrame> {
    let frame = |rows: Box<dyn Array>| {
        let rows =
            rows.as_any().downcast_ref::<StructArray>().ok_or_else(|| polars_err!(ComputeError: "not a table"))?;
        DataFrame::try_from(rows.clone())
    };
    batches.try_fold(frame(no_rows)?, |mut joined, rows| {
        joined.vstack_mut_owned(frame(rows?)?)?;
        Ok(joined)
    })
}
