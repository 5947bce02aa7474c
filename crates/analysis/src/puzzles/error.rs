//! Why a set cannot be made.

use super::limits::{MAX_COUNT, MAX_LEVELS, MAX_WORKSHEET};
use crate::answers::PuzzleFileError;
use reachmap_enumerator::enumerate::EnumerateError;
use reachmap_enumerator::measure::MeasureError;
use reachmap_enumerator::memory::OverBudget;
use reachmap_enumerator::rules::{Tile, Use};
use reachmap_enumerator::solve::SolveError;
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// Why a set cannot be drawn.
#[derive(Debug, thiserror::Error)]
pub enum PuzzleError {
    /// A filter asks for a number of tiles that no puzzle needs.
    #[error("no puzzle needs {asked} tiles under `use {usage}`")]
    FewestTiles {
        /// The number asked for.
        asked: i64,
        /// The numbers that a puzzle may need.
        possible: RangeInclusive<i64>,
        /// Whether all tiles must be used.
        usage: Use,
    },
    /// The share of unsolvable puzzles is not from 0 to 1.
    #[error("{0} is not a share of the puzzles")]
    UnsolvableShare(f64),
    /// Unsolvable puzzles were asked for under further operators.
    #[error("only under add, sub, mul and div is a miss proven unsolvable")]
    UnprovenMisses,
    /// The share for testing is not between 0 and 1.
    #[error("a share of {0} for testing leaves one side empty")]
    TestShare(f64),
    /// A split by target was asked for in a game of one target.
    #[error("one target cannot be split between train and test")]
    OneTarget,
    /// The puzzles do not make whole rounds.
    #[error("{count} puzzles do not make rounds of {levels}")]
    Rounds {
        /// The number of puzzles.
        count: u64,
        /// The number of levels.
        levels: usize,
    },
    /// The number of levels is out of range.
    #[error("a set has 1 to {MAX_LEVELS} levels")]
    Levels,
    /// Unsolvable puzzles were asked for in a set with levels.
    #[error("an unsolvable puzzle has no level")]
    UnsolvableLevels,
    /// The set depends on a measure that is past the limit on work.
    #[error("these hands have too many values to measure for a set")]
    Unmeasured,
    /// A file of puzzles cannot be read.
    #[error(transparent)]
    File(#[from] PuzzleFileError),
    /// A file that is to become a set has no puzzle, or too many.
    #[error("{0} should have 1 to {MAX_WORKSHEET} puzzles")]
    FileLength(PathBuf),
    /// A puzzle cannot be measured.
    #[error(transparent)]
    Measure(#[from] MeasureError),
    /// More than [`MAX_COUNT`] puzzles were asked for.
    #[error("a set has at most {MAX_COUNT} puzzles")]
    TooMany,
    /// The record of the hands dealt does not fit the memory allowed.
    #[error("cannot draw this set")]
    Memory(#[from] OverBudget),
    /// Puzzles that wait for their turn in a balanced set could not be put on the disk.
    #[error("cannot keep puzzles in the temporary folder")]
    TemporaryFile(#[from] std::io::Error),
    /// The quotas leave no hand of this size.
    #[error("no hand of {0} tiles meets the quota; loosen it, or change the pool or the hand")]
    NoHand(usize),
    /// More puzzles were asked for than exist.
    #[error("these rules have only {count} {what}")]
    TooFew {
        /// How many there are.
        count: u64,
        /// Which puzzles ran out.
        what: String,
    },
    /// The search stopped finding puzzles, in a game too large to go through.
    #[error("a long search found only {count} {what}, so any others are very rare")]
    TooRare {
        /// How many were found.
        count: u64,
        /// Which puzzles are rare.
        what: String,
    },
    /// A hand's targets are out of reach.
    #[error(transparent)]
    Enumerate(#[from] EnumerateError),
    /// A puzzle's solutions are out of reach.
    #[error(transparent)]
    Solve(#[from] SolveError),
    /// A target that the enumerator reached has no answer that passes the checker.
    #[error("the hand {hand:?} reaches {target}, but no checked answer was found")]
    Disagreement {
        /// The hand.
        hand: Vec<Tile>,
        /// The target.
        target: i64,
    },
}
