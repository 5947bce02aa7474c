//! A set's puzzles, and their table.

use super::chance::{Purpose, Seed};
use super::grade::Grade;
use crate::tables::{hand_column, measures_column};
use itertools::Itertools;
use polars::prelude::*;
use reachmap_enumerator::measure::{Measure, Measures};
use reachmap_enumerator::rules::{Arithmetic, Tile};
use serde::{Deserialize, Serialize};

/// A hand and a target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Puzzle {
    /// The tiles, shuffled unless their order is fixed.
    pub nums: Vec<Tile>,
    /// The target.
    pub target: i64,
    /// `None` if the puzzle is unsolvable.
    pub solved: Option<Solved>,
    /// Its round and its level, each from 1, in a set that has levels.
    pub round_and_level: Option<(u64, u64)>,
}

/// A puzzle's answer, and how hard it is to find.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Solved {
    /// The simplest expression, which has passed the checker.
    pub expression: String,
    /// Its steps, unless the set is too large for a worksheet.
    pub steps: Vec<String>,
    /// Its measures, as far as they are within the limits.
    pub measures: Measures,
    /// Whether every solution divides.
    pub needs_division: bool,
    /// Whether every solution has a step that is a fraction.
    pub needs_fraction: bool,
    /// The third of its game that its difficulty is in, if both are known.
    pub grade: Option<Grade>,
}

/// What train and test never share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SplitBy {
    /// A hand.
    #[default]
    Hand,
    /// A target.
    Target,
}

/// Which puzzles are for testing.
#[derive(Clone, Copy, Debug)]
pub struct TestSplit {
    pub(super) share: f64,
    pub(super) by: SplitBy,
    pub(super) seed: u64,
}

impl TestSplit {
    /// Whether a puzzle is for testing. Only the seed and its hand, or its target, decide.
    pub fn is_test(&self, puzzle: &Puzzle) -> bool {
        let key = match self.by {
            SplitBy::Hand => puzzle.nums.iter().copied().sorted().collect(),
            SplitBy::Target => vec![puzzle.target],
        };
        Seed(self.seed).about(Purpose::Split, &key).fraction() < self.share
    }
}

/// What is known of a set before its puzzles are.
#[derive(Clone, Debug)]
pub struct SetFacts {
    /// All that decides the puzzles, except how many there are, as one line.
    pub made_by: String,
    /// The number of puzzles.
    pub count: u64,
    /// What a step may be.
    pub arithmetic: Arithmetic,
    /// How it is divided into train and test, if it is.
    pub split: Option<TestSplit>,
    /// Whether its puzzles come in rounds of rising levels.
    pub has_levels: bool,
}

impl SetFacts {
    /// Whether a puzzle is for testing.
    pub fn is_test(&self, puzzle: &Puzzle) -> bool {
        self.split.is_some_and(|split| split.is_test(puzzle))
    }

    /// Some of its puzzles as a table. One that is unsolvable has no solutions, and null in the columns about them.
    pub fn frame(&self, puzzles: &[&Puzzle]) -> DataFrame {
        let solved = || puzzles.iter().map(|puzzle| puzzle.solved.as_ref());
        let text = |name: &str, cell: fn(&Solved) -> Option<&str>| {
            StringChunked::from_iter_options(name.into(), solved().map(|solved| cell(solved?))).into_column()
        };
        let flag = |name: &str, cell: fn(&Solved) -> bool| {
            BooleanChunked::from_iter_options(name.into(), solved().map(|solved| solved.map(cell))).into_column()
        };
        let number = |name: &str, cell: fn(&Puzzle) -> Option<i64>| {
            Int64Chunked::from_iter_options(name.into(), puzzles.iter().map(|puzzle| cell(puzzle))).into_column()
        };
        let measure = |measure| {
            measures_column(
                measure,
                solved().map(|solved| Some(solved.map_or(Measures::UNSOLVABLE, |solved| solved.measures))),
            )
        };
        let mut columns = vec![
            hand_column("nums", puzzles.iter().map(|puzzle| puzzle.nums.as_slice())),
            number("target", |puzzle| Some(puzzle.target)),
            text("expression", |solved| Some(&solved.expression)),
            BooleanChunked::from_iter_values("solvable".into(), solved().map(|solved| solved.is_some())).into_column(),
            measure(Measure::FewestTiles),
            measure(Measure::Solutions),
            flag("needs_division", |solved| solved.needs_division),
            flag("needs_fraction", |solved| solved.needs_fraction),
            text("grade", |solved| solved.grade.map(Grade::name)),
            measure(Measure::MinimalSolutions),
            measure(Measure::LargestStep),
            measure(Measure::Difficulty),
        ];
        if self.has_levels {
            columns.push(number("round", |puzzle| Some(puzzle.round_and_level?.0 as i64)));
            columns.push(number("level", |puzzle| Some(puzzle.round_and_level?.1 as i64)));
        }
        DataFrame::new(puzzles.len(), columns).expect("the columns have one length and distinct names")
    }
}
