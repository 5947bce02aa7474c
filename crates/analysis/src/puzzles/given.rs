//! A set made of someone's own puzzles.

use super::draw::thirds;
use super::error::PuzzleError;
use super::examiner::Examiner;
use super::game::Game;
use super::limits::MAX_WORKSHEET;
use super::puzzle::{Puzzle, SetFacts};
use crate::answers::{ColumnNames, read_puzzles};
use crate::tables::POLARS_BYTES;
use itertools::Itertools;
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Arithmetic, Hand, Rules, RulesError, TargetRange};
use std::path::Path;
use xxhash_rust::xxh3::xxh3_64;

/// A puzzle with its answer and its steps, and again as a row and on a worksheet.
const BYTES_PER_PUZZLE: u64 = 2000;

/// The puzzles of a file, in its order and with their tiles as they were written.
pub struct GivenSet {
    puzzles: Vec<(Hand, i64)>,
    arithmetic: Arithmetic,
}

impl GivenSet {
    /// Reads a file that has 1 to [`MAX_WORKSHEET`] puzzles.
    pub fn read(
        path: &Path,
        columns: &ColumnNames,
        arithmetic: Arithmetic,
        budget: Budget,
    ) -> Result<Self, PuzzleError> {
        let (mut puzzles, wrong_length) = (Vec::new(), || PuzzleError::FileLength(path.into()));
        read_puzzles((path, columns), &arithmetic, budget, |hand, target| {
            puzzles.push((hand.clone(), target));
            if puzzles.len() as u64 > MAX_WORKSHEET { Err(wrong_length()) } else { Ok(()) }
        })?;
        if puzzles.is_empty() { Err(wrong_length()) } else { Ok(Self { puzzles, arithmetic }) }
    }

    /// What is known of the set before it is solved.
    pub fn facts(&self) -> SetFacts {
        let text = self.puzzles.iter().map(|(hand, target)| format!("{hand},{target}")).join(";");
        let made_by = format!("{}; given puzzles ({:016x})", self.arithmetic, xxh3_64(text.as_bytes()));
        SetFacts {
            made_by,
            count: self.puzzles.len() as u64,
            arithmetic: self.arithmetic,
            split: None,
            has_levels: false,
        }
    }

    /// Solves and measures the puzzles. Those that have the hand size of a `game` get a grade within it.
    pub fn solve(&self, game: Option<(&Rules, bool)>, budget: Budget) -> Result<Vec<Puzzle>, PuzzleError> {
        let ungraded = Game::new(self.arithmetic, self.puzzles.len() as u64, budget);
        let budget =
            budget.after(POLARS_BYTES + ungraded.measurers.kept_bytes() + self.puzzles.len() as u64 * BYTES_PER_PUZZLE);
        let thirds =
            game.map(|(rules, has_dealt_target)| thirds(rules, &ungraded, has_dealt_target, budget)).transpose()?;
        let graded = Game { thirds: thirds.flatten(), ..ungraded };
        let solve = |examiner: &mut Examiner, &(ref hand, target): &(Hand, i64)| {
            let only =
                TargetRange::new(target, target).map_err(|error: RulesError| PuzzleError::Solve(error.into()))?;
            examiner.forget();
            let measures = examiner.measure(hand, target, only)?;
            let mut solved = examiner.solve(hand, target, measures)?;
            if let Some(solved) = solved.as_mut().filter(|_| game.is_some_and(|game| game.0.hand_size() != hand.len()))
            {
                solved.grade = None;
            }
            Ok(Puzzle { nums: hand.to_vec(), target, solved, round_and_level: None })
        };
        budget.map(&self.puzzles, |share| Examiner::new(&graded, share), solve, Result::is_err).into_iter().collect()
    }
}
