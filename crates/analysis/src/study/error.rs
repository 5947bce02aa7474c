//! Why a study cannot be read or run.

use itertools::Itertools;
use std::{fmt::Display, io, path::PathBuf};

/// What stopped a step: an error of the store, the solver, a query or polars, or a fault in the step's own settings.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a study cannot be read or run.
#[derive(Debug, thiserror::Error)]
pub enum StudyError {
    /// The name is neither built in nor a file.
    #[error("there is no study `{0}`; give the path of a TOML file, or one of {names}", names = super::Study::built_in_names().join(", "))]
    Unknown(String),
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
        source: Cause,
    },
}

/// Says that `name` is not one of the `known` things of its kind.
pub(super) fn unknown(kind: &str, name: &str, known: impl IntoIterator<Item = impl Display>) -> String {
    match known.into_iter().join(", ") {
        known if known.is_empty() => format!("there is no {kind} `{name}`, nor any other; define it first"),
        known => format!("there is no {kind} `{name}`; use one of {known}"),
    }
}
