//! What a puzzle set is to be.

use super::error::PuzzleError;
use super::excluded::Excluded;
use super::filter::{Filter, MeasureRange};
use super::grade::Grade;
use super::limits::MAX_LEVELS;
use super::puzzle::{SetFacts, SplitBy, TestSplit};
use itertools::Itertools;
use reachmap_enumerator::measure::Measure;
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::rules::{Rules, Use};
use std::fmt;
use std::ops::RangeInclusive;

/// The column whose values a balanced set has in equal numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Balance {
    /// `grade`.
    Grade,
    /// `fewest_tiles`.
    FewestTiles,
    /// `level`: so many bands of difficulty, which come in rising rounds.
    Levels(usize),
}

/// A puzzle set to draw. Its text holds all that decides the puzzles, except how many there are.
#[derive(Clone, Debug)]
pub struct Request {
    /// The rules for each hand size, ascending, which differ in nothing else. Never empty.
    pub rules: Vec<Rules>,
    /// The number of puzzles, unsolvable ones included.
    pub count: u64,
    /// The seed.
    pub seed: u64,
    /// The grades that solvable puzzles may have; any, if it is empty.
    pub grades: Vec<Grade>,
    /// A solvable puzzle must be in one of the ranges of each measure that has any.
    pub ranges: Vec<MeasureRange>,
    /// Puzzles that the set must not have.
    pub excluded: Excluded,
    /// Whether no two puzzles may have the same hand.
    pub has_distinct_hands: bool,
    /// Whether the target is one of the tiles that the hand leaves in the pool, as in Krypto.
    pub has_dealt_target: bool,
    /// The column to balance solvable puzzles by.
    pub balance: Option<Balance>,
    /// The share of puzzles that are unsolvable, from 0 to 1.
    pub unsolvable: f64,
    /// The share of hands or targets that are for testing, between 0 and 1.
    pub test: Option<(f64, SplitBy)>,
    /// The bound on peak memory, with room left for saving the set.
    pub memory: Memory,
}

impl Request {
    /// What is known of the set before it is drawn.
    pub fn facts(&self) -> SetFacts {
        SetFacts {
            made_by: self.to_string(),
            count: self.count,
            arithmetic: *self.rules[0].arithmetic(),
            split: self.test.map(|(share, by)| TestSplit { share, by, seed: self.seed }),
            has_levels: self.levels().is_some(),
        }
    }

    pub(super) fn levels(&self) -> Option<usize> {
        if let Some(Balance::Levels(levels)) = self.balance { Some(levels) } else { None }
    }

    pub(super) fn filter(&self) -> Filter {
        Filter { ranges: self.ranges.clone(), grades: self.grades.clone() }
    }

    /// The numbers of tiles that a puzzle may need.
    pub(super) fn possible_tiles(&self) -> RangeInclusive<i64> {
        let (smallest, largest) = self.sizes();
        (if self.rules[0].arithmetic().usage == Use::All { smallest as i64 } else { 1 })..=largest as i64
    }

    fn sizes(&self) -> (usize, usize) {
        (self.rules[0].hand_size(), self.rules[self.rules.len() - 1].hand_size())
    }

    pub(super) fn validate(&self) -> Result<(), PuzzleError> {
        let (arithmetic, possible) = (self.rules[0].arithmetic(), self.possible_tiles());
        let mut tiles = self.ranges.iter().filter(|range| range.measure == Measure::FewestTiles);
        if let Some(range) = tiles.find(|range| range.high < *possible.start() || range.low > *possible.end()) {
            return Err(PuzzleError::FewestTiles {
                asked: range.low.max(range.high.min(*possible.start())),
                possible,
                usage: arithmetic.usage,
            });
        }
        match self.levels() {
            Some(levels) if !(1..=MAX_LEVELS).contains(&levels) => return Err(PuzzleError::Levels),
            Some(levels) if !self.count.is_multiple_of(levels as u64) => {
                return Err(PuzzleError::Rounds { count: self.count, levels });
            }
            Some(_) if self.unsolvable > 0.0 => return Err(PuzzleError::UnsolvableLevels),
            _ => {}
        }
        if !(0.0..=1.0).contains(&self.unsolvable) {
            return Err(PuzzleError::UnsolvableShare(self.unsolvable));
        }
        if self.unsolvable > 0.0 && !arithmetic.ops.is_basic() {
            return Err(PuzzleError::UnprovenMisses);
        }
        match self.test {
            Some((share, _)) if !(share > 0.0 && share < 1.0) => Err(PuzzleError::TestShare(share)),
            Some((_, SplitBy::Target)) if self.rules[0].targets().width() == 1 => Err(PuzzleError::OneTarget),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (smallest, largest) = self.sizes();
        let sizes =
            if smallest == largest { format!("hand {smallest};") } else { format!("hand {smallest}-{largest};") };
        write!(f, "{}; seed {}", self.rules[0].to_string().replace(&format!("hand {smallest};"), &sizes), self.seed)?;
        if !self.grades.is_empty() {
            write!(f, "; grades {}", self.grades.iter().sorted().dedup().format(","))?;
        }
        self.filter().clauses().iter().try_for_each(|clause| write!(f, "; {clause}"))?;
        match self.balance {
            Some(Balance::Grade) => f.write_str("; balance grades")?,
            Some(Balance::FewestTiles) => f.write_str("; balance fewest-tiles")?,
            Some(Balance::Levels(levels)) => write!(f, "; levels {levels}")?,
            None => {}
        }
        let flags = [(self.has_dealt_target, "dealt-target"), (self.has_distinct_hands, "distinct-hands")];
        flags.iter().filter(|flag| flag.0).try_for_each(|(_, name)| write!(f, "; {name}"))?;
        if !self.excluded.is_empty() {
            write!(f, "; exclude {}", self.excluded)?;
        }
        if self.unsolvable > 0.0 {
            write!(f, "; unsolvable {}", self.unsolvable)?;
        }
        match self.test {
            Some((share, by)) => {
                write!(f, "; test {share}; split-by {}", if by == SplitBy::Hand { "hand" } else { "target" })
            }
            None => Ok(()),
        }
    }
}
