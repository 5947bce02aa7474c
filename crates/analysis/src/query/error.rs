//! Why a question has no answer.

use crate::import::ImportError;
use crate::tables::TableError;
use polars::prelude::PolarsError;
use reachmap_enumerator::dataset::DatasetError;
use reachmap_enumerator::memory::OverBudget;
use reachmap_enumerator::rules::{Rules, TargetRange};
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

pub(super) type Result<T, E = QueryError> = std::result::Result<T, E>;

/// Why a question has no answer.
#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    /// The dataset is damaged, did not keep what is needed, or does not have a hand.
    #[error(transparent)]
    Dataset(#[from] DatasetError),
    /// One of the dataset's tables could not be made.
    #[error(transparent)]
    Table(#[from] TableError),
    /// The question does not fit the dataset. The message says what would work.
    #[error("{0}")]
    Question(String),
    /// The dataset keeps only a summary, with this many of the best hands, and more were asked for.
    #[error("this dataset keeps only a summary, which has the best {0} hands")]
    OnlyBestKept(usize),
    /// The SQL has a mistake, or meets a value that it cannot compute with.
    #[error("SQL: {0}")]
    Sql(String),
    /// The SQL uses something outside the subset that is accepted.
    #[error(
        "SQL: {what} is not supported; {}run the statement in DuckDB, on the Parquet files in the dataset's `tables` folder",
        instead.map(|advice| format!("{advice}, or ")).unwrap_or_default()
    )]
    Unsupported {
        /// The clause, function or type.
        what: String,
        /// What to write in its place.
        instead: Option<&'static str>,
    },
    /// The SQL names a file that cannot or may not be read.
    #[error("SQL: cannot read {path}")]
    File {
        /// The name as the statement has it, or the file that it stands for.
        path: String,
        /// Why not.
        source: Unreadable,
    },
    /// The rows that the question must hold do not fit the memory allowed.
    #[error("cannot answer the question")]
    Memory(#[from] OverBudget),
    /// A frame could not be built.
    #[error(transparent)]
    Frame(#[from] PolarsError),
    /// A long ranking could not use its temporary files.
    #[error("cannot sort in the temporary folder; free some space, set TMPDIR, or ask for fewer hands")]
    Spill(#[from] io::Error),
}

/// Why SQL cannot or may not read a file.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it is")]
pub enum Unreadable {
    #[error("reachmap works offline and reads no URL; download the file first")]
    Url,
    #[error("only a study that is a file of its own may read files")]
    NoAccess,
    #[error("a study may read only plain files under its own folder, {0}")]
    Outside(PathBuf),
    #[error("no file matches")]
    NoMatch,
    #[error("its columns are not those of {0}")]
    OtherColumns(PathBuf),
    #[error(transparent)]
    Pattern(#[from] glob::PatternError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Content(#[from] ImportError),
}

impl QueryError {
    pub(super) fn in_file(path: &Path, source: impl Into<Unreadable>) -> Self {
        Self::File { path: path.display().to_string(), source: source.into() }
    }
}

/// A mistake in a statement.
pub(super) fn mistake(problem: impl Display) -> QueryError {
    QueryError::Sql(problem.to_string())
}

/// The refusal of something outside the subset of SQL.
pub(super) fn unsupported(what: impl Display) -> QueryError {
    QueryError::Unsupported { what: what.to_string(), instead: None }
}

/// The refusal of something that the subset of SQL can say in another way.
pub(super) fn unsupported_but(what: impl Display, instead: &'static str) -> QueryError {
    QueryError::Unsupported { what: what.to_string(), instead: Some(instead) }
}

/// Refuses targets about which the dataset knows nothing.
pub(super) fn admit_targets(rules: &Rules, asked: TargetRange) -> Result<()> {
    let known = rules.targets();
    if known.low() <= asked.low() && asked.high() <= known.high() {
        return Ok(());
    }
    Err(QueryError::Question(format!(
        "target {asked} is outside this dataset's targets, {known}; ask within them, or enumerate a wider range"
    )))
}
