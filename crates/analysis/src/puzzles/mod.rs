//! Puzzle sets: drawn by deal, never twice the same, each with a checked answer and its measures.

mod bitmaps;
mod chance;
mod deck;
mod draw;
mod error;
mod examiner;
mod excluded;
mod filter;
mod game;
mod given;
mod grade;
mod limits;
mod maker;
mod puzzle;
mod queue;
mod request;
mod solvable;
mod source;
mod stream;
mod visits;

pub use error::PuzzleError;
pub use excluded::Excluded;
pub use filter::MeasureRange;
pub use given::GivenSet;
pub use grade::Grade;
pub use limits::{MAX_COUNT, MAX_LEVELS, MAX_WORKSHEET};
pub use puzzle::{Puzzle, SetFacts, Solved, SplitBy, TestSplit};
pub use request::{Balance, Request};

/// The key, in the metadata of a set's Parquet files, of the checksums of its other files.
pub const FILES_KEY: &str = "reachmap.files";
