//! A program that runs a command in its own process, and takes as values what would be printed.

use crate::output::OutputError;
use polars::prelude::DataFrame;
use reachmap_analysis::tables::hold;
use reachmap_enumerator::dataset::Progress;
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::task::{Task, stop_if_asked};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The data of the [`Task`] in which a command runs.
#[derive(Default)]
pub struct Caller {
    /// The caller's own tables, by name. `--file` and SQL can read them.
    pub tables: HashMap<String, DataFrame>,
    received: Mutex<Received>,
}

/// What a command has given its caller so far.
#[derive(Default)]
pub struct Received {
    /// The rows of the result.
    pub frames: Vec<DataFrame>,
    /// The lines for standard error.
    pub notes: Vec<String>,
    /// How far the work has come, if it can tell.
    pub progress: Option<Progress>,
    /// What is left for further rows.
    budget: Budget,
}

impl Caller {
    /// A caller that refuses a result of more than half of `budget`.
    pub fn new(tables: HashMap<String, DataFrame>, budget: Budget) -> Self {
        Self { tables, received: Mutex::new(Received { budget, ..Received::default() }) }
    }

    /// The caller that this thread works for. The `reachmap` program has none.
    pub fn current() -> Option<Arc<Self>> {
        Task::current()?.data()
    }

    /// What it has been given.
    pub fn received(&self) -> MutexGuard<'_, Received> {
        self.received.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps the next rows of the result.
    pub fn take(&self, frame: &DataFrame) -> Result<(), OutputError> {
        stop_if_asked();
        let mut received = self.received();
        received.budget = hold(frame, received.budget)?;
        received.frames.push(frame.clone());
        Ok(())
    }
}
