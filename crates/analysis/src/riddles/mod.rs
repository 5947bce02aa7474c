//! Three riddles whose published answers rest on a computation, each with a general solver.
//!
//! They share nothing with the arithmetic games. A study runs one through [`Riddle`], which reads the
//! study's `[riddle]` settings and gives back named tables.

pub mod digits;
mod file;
pub mod grid;
pub mod rendezvous;

use file::Source;
use polars::prelude::{DataFrame, PolarsError};
use std::{fmt, io, path::PathBuf};

/// The kinds of study that are riddles.
pub const KINDS: [&str; 3] = ["digits", "rendezvous", "grid"];

/// Why a riddle could not be read or solved.
#[derive(Debug, thiserror::Error)]
pub enum RiddleError {
    /// A value that cannot be used, or a job past a limit. The message says what would work.
    #[error("{0}")]
    Invalid(String),
    /// A file that cannot be read as a riddle.
    #[error("line {line}: {problem}")]
    Malformed {
        /// The line, from 1.
        line: usize,
        /// What is wrong there.
        problem: String,
    },
    /// Another error, and the file that it is about.
    #[error("{}: {problem}", path.display())]
    InFile {
        /// The file.
        path: PathBuf,
        /// The other error.
        problem: Box<RiddleError>,
    },
    /// The system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A table could not be built.
    #[error(transparent)]
    Table(#[from] PolarsError),
}

/// Tables by name.
pub type Tables = Vec<(String, DataFrame)>;

/// A table with one row for each of `rows`: `frame!((a, b) in rows; "sum" => a + b)`.
macro_rules! frame {
    ($row:pat in $rows:expr; $($name:literal => $cell:expr),+ $(,)?) => {
        polars::df!($($name => $rows.iter().map(|#[allow(unused_variables)] $row| $cell).collect::<Vec<_>>()),+)
    };
}
use frame;

/// A riddle as a study sets it. It displays as its rules, in one line.
#[derive(Clone, Debug)]
pub enum Riddle {
    /// One digit from a multiple.
    Digits(digits::Settings),
    /// The paratroopers.
    Rendezvous(rendezvous::Settings),
    /// A crossword of cards.
    Grid(grid::Settings),
}

impl Riddle {
    /// Checks the `[riddle]` table of a study whose `kind` is one of [`KINDS`].
    pub fn new(kind: &str, settings: toml::Table) -> Result<Self, RiddleError> {
        let text = settings.to_string();
        let source = Source(&text);
        let riddle = match kind {
            "digits" => digits::Settings::read(source).map(Self::Digits),
            "rendezvous" => rendezvous::Settings::read(source).map(Self::Rendezvous),
            "grid" => grid::Settings::read(source).map(Self::Grid),
            _ => Err(RiddleError::Invalid(format!("`{kind}` is not a riddle; use one of {}", KINDS.join(", ")))),
        };
        // The lines of `text` are not those of the study's file, so an error quotes its line instead.
        riddle.map_err(|error| match error {
            RiddleError::Malformed { line, problem } => {
                let quoted = text.lines().nth(line - 1).unwrap_or_default();
                RiddleError::Invalid(format!("[riddle], at `{quoted}`: {problem}"))
            }
            other => other,
        })
    }

    /// Solves it.
    pub fn tables(&self) -> Result<Tables, RiddleError> {
        match self {
            Self::Digits(settings) => settings.tables(),
            Self::Rendezvous(settings) => settings.tables(),
            Self::Grid(settings) => settings.tables(),
        }
    }
}

impl fmt::Display for Riddle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Digits(settings) => settings.fmt(f),
            Self::Rendezvous(settings) => settings.fmt(f),
            Self::Grid(settings) => settings.fmt(f),
        }
    }
}
