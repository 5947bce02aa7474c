//! Why a result could not be printed or saved.

use polars::prelude::PolarsError;
use reachmap_enumerator::files::FileError;
use reachmap_enumerator::memory::OverBudget;
use std::{io, path::PathBuf};

/// Why a result could not be printed or saved.
#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    /// The file's name does not say which format to write.
    #[error("cannot save to {}: end the name with .parquet, .csv or .json", .0.display())]
    Ending(PathBuf),
    /// The file may not be written.
    #[error(transparent)]
    File(#[from] FileError),
    /// Writing failed. A closed pipe is a source of kind [`io::ErrorKind::BrokenPipe`].
    #[error("cannot write the result")]
    Io(#[from] io::Error),
    /// The rows are to be kept in memory, and do not fit.
    #[error("cannot hold so many rows")]
    Memory(#[from] OverBudget),
    /// The rows could not be encoded.
    #[error("cannot write the result")]
    Encoding(#[from] PolarsError),
}
