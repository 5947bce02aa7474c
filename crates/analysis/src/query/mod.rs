//! Questions about a dataset: rankings, drafts, set queries and SQL.
//!
//! Every answer comes from the dataset's parts, whose checksums are checked as they are read. None comes from the
//! Parquet tables, so a stale table cannot give a wrong one. Memory does not grow with the number of hands.

mod diff;
mod draft;
mod ranking;
mod selection;
mod sql;

pub use diff::{Difference, diff};
pub use draft::{Draft, draft};
pub use selection::{HandFilter, Selection, rank};
pub use sql::{Sql, Statement};

use polars::prelude::PolarsError;
use reachmap_enumerator::dataset::DatasetError;
use reachmap_enumerator::rules::{Rules, TargetRange};
use std::io;

/// Why a question has no answer.
#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    /// The dataset is damaged, did not keep what is needed, or does not have a hand.
    #[error(transparent)]
    Dataset(#[from] DatasetError),
    /// The question does not fit the dataset. The message says what would work.
    #[error("{0}")]
    Question(String),
    /// The SQL cannot be read or run.
    #[error("SQL: {0}")]
    Sql(String),
    /// A frame could not be built.
    #[error(transparent)]
    Frame(#[from] PolarsError),
    /// A long ranking could not use its temporary files.
    #[error("cannot sort in the temporary folder; free some space, set TMPDIR, or pass --top")]
    Spill(#[from] io::Error),
}

/// Refuses targets about which the dataset knows nothing.
fn admit_targets(rules: &Rules, asked: TargetRange) -> Result<(), QueryError> {
    let known = rules.targets();
    if known.low() <= asked.low() && asked.high() <= known.high() {
        return Ok(());
    }
    Err(QueryError::Question(format!(
        "target {asked} is outside this dataset's targets, {known}; ask within them, or enumerate a wider range"
    )))
}
