//! The puzzles of someone's file, with nothing solved.

use super::error::AuditError;
use super::frames::frame_layout;
use super::layout::ColumnNames;
use crate::import::{ImportError, InputFile};
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Arithmetic, Hand};
use std::path::{Path, PathBuf};

/// Why a file's puzzles cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum PuzzleFileError {
    /// The file cannot be read, or has a bad row.
    #[error("cannot read {0}")]
    Import(PathBuf, #[source] ImportError),
    /// It lacks a column.
    #[error("cannot read {0}")]
    Columns(PathBuf, #[source] AuditError),
}

/// Visits each row's hand and target, in order. A bad row is an error.
pub(crate) fn read_puzzles<E: From<PuzzleFileError>>(
    (path, columns): (&Path, &ColumnNames),
    rules: &Arithmetic,
    budget: Budget,
    mut visit: impl FnMut(&Hand, i64) -> Result<(), E>,
) -> Result<(), E> {
    let unreadable = |error| PuzzleFileError::Import(path.into(), error);
    let file = InputFile::open(path, &columns.import_options(), budget).map_err(unreadable)?;
    for (nth, block) in file.blocks().enumerate() {
        let block = block.map_err(unreadable)?;
        let layout = frame_layout(&block.frame, (columns, false), &file.repeated_names(), nth == 0);
        let layout = layout.map_err(|error| PuzzleFileError::Columns(path.into(), error))?;
        for row in 0..block.frame.height() {
            let puzzle = layout.read_row(rules, &block, row);
            let fault =
                || puzzle.fault.clone().unwrap_or("it has a fraction, and a puzzle set has only whole numbers".into());
            let whole =
                puzzle.parts().filter(|_| !puzzle.has_fractions()).map(|(hand, target)| (hand, target.parts().0));
            let (hand, target) =
                whole.ok_or_else(|| unreadable(ImportError::BadRow { place: block.place(row), fault: fault() }))?;
            visit(hand, target)?;
        }
    }
    Ok(())
}
