//! `reachmap._native`, the extension module under the Python package in `crates/report/python`.
//!
//! The package turns keywords into the words of a command line, and this runs them with the command line's own code. So
//! a new flag needs no Rust here. `_native.pyi` has each function's signature.
//!
//! PyO3's macros are not used: they would give `syn` further features, and polars would then be compiled again.

mod arrow;
mod commands;
mod datasets;
mod one_puzzle;
mod values;
mod worker;

use pyo3::prelude::*;
use pyo3::types::PyModule;
use pyo3::{ffi, types::PyTuple};
use reachmap_analysis::study::Study;
use std::{ffi::CStr, ptr};
use values::function;

type Function = fn(&Bound<'_, PyTuple>) -> PyResult<Py<PyAny>>;

const FUNCTIONS: [(&CStr, Function); 8] = [
    (c"main", commands::main),
    (c"run", commands::run),
    (c"describe", commands::describe),
    (c"solver", one_puzzle::solver),
    (c"checker", one_puzzle::checker),
    (c"hand_text", values::hand_text),
    (c"dataset", datasets::facts),
    (c"matrix", datasets::matrix),
];

fn fill(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("STUDIES", Study::built_in_names())?;
    FUNCTIONS.into_iter().try_for_each(|(name, body)| module.add_function(function(module.py(), name, body)?))
}

/// What Python calls to import the module.
#[expect(unsafe_code)]
// SAFETY: nothing else in a process has this name.
#[unsafe(no_mangle)]
extern "C" fn PyInit__native() -> *mut ffi::PyObject {
    let definition = Box::leak(Box::new(ffi::PyModuleDef {
        m_base: ffi::PyModuleDef_HEAD_INIT,
        m_name: c"_native".as_ptr(),
        m_doc: ptr::null(),
        m_size: -1,
        m_methods: ptr::null_mut(),
        m_slots: ptr::null_mut(),
        m_traverse: None,
        m_clear: None,
        m_free: None,
    }));
    Python::attach(|py| {
        // SAFETY: the definition is never freed, and `PyModule_Create` returns a new reference, or null with an error.
        let module = unsafe { Bound::from_owned_ptr_or_err(py, ffi::PyModule_Create(definition)) };
        let filled = module.and_then(|module| fill(module.cast()?).map(|()| module.into_ptr()));
        filled.map_err(|error| error.restore(py)).unwrap_or(ptr::null_mut())
    })
}
