//! What can go wrong with a dataset.

use super::{FORMAT_VERSION, Keep};
use crate::enumerate::EnumerateError;
use crate::memory::Memory;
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
    #[error("{0}; running the same `reachmap enumerate` again repairs the dataset")]
    Damaged(Damage),
    #[error("{0} holds no dataset; name a folder that `reachmap enumerate --out` wrote")]
    NoDataset(PathBuf),
    #[error(
        "{path} has format version {version}, but this reachmap reads version {FORMAT_VERSION}; use a newer reachmap"
    )]
    Version { path: PathBuf, version: u64 },
    #[error(
        "{dir} is incomplete: it lacks {missing} of its {files} files, such as {first}; run or merge the missing \
         shards, or run the same `reachmap enumerate` again to finish"
    )]
    Incomplete { dir: PathBuf, missing: usize, files: usize, first: String },
    #[error(
        "shards are missing: no folder has {missing} of the {files} files, such as {first}; name every shard's folder"
    )]
    MissingShards { missing: usize, files: usize, first: String },
    #[error("{dir} was made with --keep {kept}, so it has no {needed}; enumerate with --keep {needed}")]
    NotKept { dir: PathBuf, kept: Keep, needed: Keep },
    #[error("{dir} holds {what}; choose another folder, or pass --force to write there anyway")]
    Occupied { dir: PathBuf, what: String },
    #[error("{dir} is in use by another run; wait for it to end, or choose another folder")]
    Busy { dir: PathBuf },
    #[error("{dir} holds another dataset ({theirs}) than the first folder ({ours}); merge the shards of one run")]
    Unrelated { dir: PathBuf, theirs: String, ours: String },
    #[error(
        "{path} is not reachmap's, and would be read as one of the dataset's files; move it, or choose another --out"
    )]
    Foreign { path: PathBuf },
    #[error("this job needs about {needed} of memory, more than the {budget} allowed; pass {advice}")]
    Memory { needed: Memory, budget: Memory, advice: String },
    #[error("this job needs about {} of disk, but {dir} has {} free; {advice}", needed.display().si(), free.display().si())]
    Disk { dir: PathBuf, needed: ByteSize, free: ByteSize, advice: String },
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

/// Adds the path, and what would work, to a failure to write.
pub(super) fn cannot_write(path: &Path) -> impl Fn(io::Error) -> io::Error {
    use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    move |error| {
        let advice = match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => "make room and run the same command again",
            _ => "choose a place that can be written to",
        };
        io::Error::new(error.kind(), format!("cannot write {}: {error}; {advice}", path.display()))
    }
}
