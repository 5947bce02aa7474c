//! Puzzles that a set must not have, such as last year's.

use super::error::PuzzleError;
use crate::answers::{ColumnNames, puzzle_key, read_puzzles};
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Arithmetic, Hand, Numbers, Order};
use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

/// A puzzle's key in a B-tree, whose nodes are about two thirds full.
const BYTES_PER_PUZZLE: u64 = 32;

/// Some puzzles, each with its tiles in any order unless that is fixed. The default is none.
#[derive(Clone, Debug, Default)]
pub struct Excluded {
    keys: BTreeSet<u128>,
    order: Order,
}

impl Excluded {
    /// The puzzles of some files.
    pub fn read(paths: &[PathBuf], columns: &ColumnNames, order: Order, budget: Budget) -> Result<Self, PuzzleError> {
        let (mut excluded, any_tiles) =
            (Self { order, ..Self::default() }, Arithmetic { numbers: Numbers::Whole, ..Default::default() });
        for path in paths {
            read_puzzles((path, columns), &any_tiles, budget.share(2), |hand, target| {
                excluded.keys.insert(puzzle_key(hand, target.into(), order));
                budget.share(2).less(excluded.bytes()).map(drop).map_err(|_| PuzzleError::from(budget.exceeded()))
            })?;
        }
        Ok(excluded)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub(super) fn contains(&self, hand: &Hand, target: i64) -> bool {
        !self.is_empty() && self.keys.contains(&puzzle_key(hand, target.into(), self.order))
    }

    pub(super) fn bytes(&self) -> u64 {
        self.keys.len() as u64 * BYTES_PER_PUZZLE
    }
}

impl fmt::Display for Excluded {
    /// Their number, and a checksum of them.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} puzzles ({:016x})", self.keys.len(), self.keys.iter().fold(0, |sum, &key| sum ^ key as u64))
    }
}
