//! Why a study cannot be read or run.

use crate::query::QueryError;
use crate::riddles::RiddleError;
use crate::tables::TableError;
use itertools::Itertools;
use polars::prelude::PolarsError;
use reachmap_enumerator::dataset::DatasetError;
use reachmap_enumerator::files::FileError;
use reachmap_enumerator::memory::OverBudget;
use reachmap_enumerator::rules::RulesError;
use reachmap_enumerator::solve::SolveError;
use std::{error::Error, fmt::Display, io, path::PathBuf};

/// What stopped one part of a study: a rule set, a table or a figure.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant but the first two only passes on the error that it names")]
pub enum StepError {
    /// The study asks for something that cannot be done. The message says what would work.
    #[error("{0}")]
    Mistake(String),
    /// The table does not fit the memory allowed.
    #[error("the table cannot be made")]
    Memory(#[from] OverBudget),
    #[error(transparent)]
    Rules(#[from] RulesError),
    #[error(transparent)]
    Dataset(#[from] DatasetError),
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error(transparent)]
    Solve(#[from] SolveError),
    #[error(transparent)]
    Riddle(#[from] RiddleError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Frame(#[from] PolarsError),
    #[error(transparent)]
    Cell(#[from] serde_json::Error),
}

impl From<String> for StepError {
    fn from(mistake: String) -> Self {
        Self::Mistake(mistake)
    }
}

impl From<&str> for StepError {
    fn from(mistake: &str) -> Self {
        Self::Mistake(mistake.into())
    }
}

/// Why a study cannot be read or run.
#[derive(Debug, thiserror::Error)]
pub enum StudyError {
    /// The name is neither built in nor a file.
    #[error("there is no study `{name}`; give the path of a TOML file, or one of {}", built_in.join(", "))]
    Unknown {
        /// The name given.
        name: String,
        /// The names of the built-in studies.
        built_in: Vec<&'static str>,
    },
    /// The file cannot be read.
    #[error("cannot read the study {path}")]
    Read {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// The study says something that cannot hold.
    #[error("study {study}: {problem}")]
    Invalid {
        /// The study's name.
        study: String,
        /// What is wrong, and what would work.
        problem: String,
    },
    /// A dataset or a table could not be computed.
    #[error("study {study}, {part}")]
    Run {
        /// The study's name.
        study: String,
        /// The rule set, table or figure.
        part: String,
        /// What went wrong with it.
        source: Box<StepError>,
    },
    /// Two or more of the others.
    #[error("{}", listed(.0, |error| causes(error).join(": ")))]
    Several(Vec<StudyError>),
}

impl StudyError {
    /// Fails with all of these errors, if there is any.
    pub fn refuse_any(errors: Vec<Self>) -> Result<(), Self> {
        if errors.is_empty() { Ok(()) } else { Err(Self::of_all(errors)) }
    }

    /// One or more errors, as one.
    pub(super) fn of_all(errors: Vec<Self>) -> Self {
        errors.into_iter().exactly_one().unwrap_or_else(|errors| Self::Several(errors.collect()))
    }
}

/// Several errors as a numbered list, each in the words that `describe` gives it.
pub fn listed(errors: &[StudyError], describe: impl Fn(&StudyError) -> String) -> String {
    let items = errors.iter().zip(1..).map(|(error, number)| format!("{number}. {}", describe(error)));
    format!("found {} mistakes:\n{}", errors.len(), items.format("\n"))
}

fn causes(error: &dyn Error) -> impl Iterator<Item = &dyn Error> {
    std::iter::successors(Some(error), |&error| error.source())
}

/// Says that `name` is not one of the `known` things of its kind.
pub(super) fn unknown(kind: &str, name: &str, known: impl IntoIterator<Item = impl Display>) -> String {
    match known.into_iter().join(", ") {
        known if known.is_empty() => format!("there is no {kind} `{name}`, nor any other; define it first"),
        known => format!("there is no {kind} `{name}`; use one of {known}"),
    }
}
