//! The command line: run as a program, run for its rows, or asked what it takes.

use super::values::refusal;
use super::{arrow, worker};
use crate::cli::caller::Caller;
use crate::cli::{self, Command};
use clap::{ArgAction, ArgMatches, CommandFactory, FromArgMatches};
use itertools::Itertools;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyTuple};
use reachmap_enumerator::memory::Memory;
use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::iter;

pub fn main(arguments: &Bound<'_, PyTuple>) -> PyResult<Py<PyAny>> {
    let (words,): (Vec<OsString>,) = arguments.extract()?;
    let status = arguments.py().detach(|| cli::main(with_program(words)));
    // Python knows nothing of Rust's buffer. As at the end of a Rust program, a reader that has gone is no failure.
    let _ = io::stdout().flush();
    status.into_py_any(arguments.py())
}

pub fn run(arguments: &Bound<'_, PyTuple>) -> PyResult<Py<PyAny>> {
    let (words, streams, on_tick): (_, HashMap<String, Bound<'_, PyCapsule>>, _) = arguments.extract()?;
    let (command, matches) = parse(words)?;
    let tables = streams.into_iter().map(|(name, stream)| arrow::import(&stream).map(|frame| (name, frame)));
    let caller = Caller::new(tables.try_collect()?, flag::<Memory>(&matches, "memory").unwrap_or_default().into());
    let (_, caller) = worker::run(caller, flag(&matches, "threads"), &on_tick, || cli::run(command).map(drop))?;
    let frames = std::mem::take(&mut caller.received().frames);
    arrow::export(arguments.py(), frames)?.into_py_any(arguments.py())
}

/// A command's subcommands, and how many values each of its flags takes.
pub fn describe(arguments: &Bound<'_, PyTuple>) -> PyResult<Py<PyAny>> {
    let (names,): (Vec<String>,) = arguments.extract()?;
    let mut program = Command::command();
    program.build();
    let command = names.iter().try_fold(&program, |command, name| command.find_subcommand(name));
    let command = command.ok_or_else(|| refusal(anyhow::anyhow!("there is no command {names:?}")))?;
    let flags = command.get_arguments().flat_map(|flag| {
        let values = match flag.get_action() {
            ArgAction::Append => "many",
            action if action.takes_values() => "one",
            _ => "none",
        };
        flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default()).map(move |name| (name, values))
    });
    let subcommands = command.get_subcommands().map(clap::Command::get_name).collect_vec();
    (subcommands, HashMap::<_, _>::from_iter(flags)).into_py_any(arguments.py())
}

pub fn parse(words: Vec<OsString>) -> PyResult<(Command, ArgMatches)> {
    let matches = Command::command().try_get_matches_from(with_program(words));
    matches.and_then(|matches| Ok((Command::from_arg_matches(&matches)?, matches))).map_err(|error| {
        // What follows the first paragraph is about the command line.
        let text = error.to_string();
        let problem = text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
        PyValueError::new_err(problem.map(str::trim).join(" "))
    })
}

fn with_program(words: Vec<OsString>) -> impl Iterator<Item = OsString> {
    iter::once("reachmap".into()).chain(words)
}

/// The value of one of the command's flags, if it has that flag.
fn flag<T: Copy + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Option<T> {
    matches.subcommand()?.1.try_get_one(name).ok()?.copied()
}
