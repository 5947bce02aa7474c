//! What can go wrong with a dataset.

use super::{FORMAT_VERSION, Keep, MAX_STORED_TARGETS};
use crate::enumerate::EnumerateError;
use crate::files::FileError;
use crate::measure::Measure;
use crate::memory::OverBudget;
use crate::rules::RulesError;
use arrow_schema::ArrowError;
use bytesize::ByteSize;
use std::io;
use std::path::{Path, PathBuf};

/// A file of a dataset that cannot be trusted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path} {problem}")]
pub struct Damage {
    /// The file.
    pub path: PathBuf,
    /// What is wrong, as the rest of a sentence that starts with the file's name.
    pub problem: String,
}

impl Damage {
    pub(super) fn new(path: &Path, problem: impl Into<String>) -> Self {
        Self { path: path.into(), problem: problem.into() }
    }

    pub(super) fn unreadable(path: &Path, error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::new(path, "is missing"),
            _ => Self::new(path, format!("cannot be read: {error}")),
        }
    }

    pub(super) fn stray(path: &Path) -> Self {
        Self::new(path, "is not a file of this dataset, and must be moved away")
    }
}

/// Why a dataset could not be written or read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant and fields are")]
pub enum DatasetError {
    #[error(transparent)]
    Rules(#[from] RulesError),
    #[error(transparent)]
    Enumerate(#[from] EnumerateError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{0}")]
    Damaged(Damage),
    #[error("{0} holds no dataset")]
    NoDataset(PathBuf),
    #[error(
        "{path} has format version {version}, but this reachmap reads up to {FORMAT_VERSION}; use a newer reachmap"
    )]
    Version { path: PathBuf, version: u64 },
    #[error("{dir} is incomplete: it lacks {missing} of its {files} files, such as {first}")]
    Incomplete { dir: PathBuf, missing: usize, files: usize, first: String },
    #[error("shards are missing: no folder has {missing} of the {files} files, such as {first}")]
    MissingShards { missing: usize, files: usize, first: String },
    #[error("{dir} keeps only its {kept}, so it has no {needed}")]
    NotKept { dir: PathBuf, kept: Keep, needed: Keep },
    #[error("{dir} has no measure {measure}")]
    NotMeasured { dir: PathBuf, measure: Measure },
    #[error("measures are stored beside the bitmaps, and a dataset that keeps only its {0} has none")]
    MeasuresWithoutBitmaps(Keep),
    #[error("{dir} holds another dataset ({theirs}) than the first folder ({ours})")]
    Unrelated { dir: PathBuf, theirs: String, ours: String },
    #[error("a bitmap of {targets} targets is wider than pyarrow can open, which is {MAX_STORED_TARGETS}")]
    TooWide { targets: usize },
    #[error("this job's totals for each target do not fit in memory")]
    TotalsTooLarge(#[source] OverBudget),
    #[error("the plain solver cannot recompute the sampled hands")]
    SampleTooLarge(#[source] OverBudget),
    #[error("this job needs about {} of disk, but {dir} has {} free", needed.display().si(), free.display().si())]
    Disk {
        dir: PathBuf,
        needed: ByteSize,
        free: ByteSize,
        /// What could be kept in the room that is free, and about how large it would be.
        fitting: Vec<(Keep, ByteSize)>,
    },
}

impl From<Damage> for DatasetError {
    fn from(damage: Damage) -> Self {
        Self::Damaged(damage)
    }
}

impl From<ArrowError> for DatasetError {
    fn from(error: ArrowError) -> Self {
        Self::Io(match error {
            ArrowError::IoError(_, cause) => cause,
            other => io::Error::other(other),
        })
    }
}
