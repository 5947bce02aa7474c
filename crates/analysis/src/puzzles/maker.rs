//! Turns a dealt hand into a puzzle.

use super::chance::{Purpose, Seed, shuffled};
use super::{Grade, MAX_SOLUTIONS, Puzzle, PuzzleError, Solved};
use rand::prelude::*;
use reachmap_enumerator::check::Checker;
use reachmap_enumerator::exact::Reacher;
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::rules::{Arithmetic, Numbers, Order, Rules, TargetRange, Tile};
use reachmap_enumerator::solve::Solver;

/// Which of a hand's targets make puzzles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Solvable,
    /// Out of reach however one reads the four operations: with fractions, with no cap, and with a leading minus.
    Unsolvable,
}

/// One thread's tools.
pub(super) struct Maker<'a> {
    rules: &'a Rules,
    kind: Kind,
    seed: Seed,
    /// The targets that `bitmap` covers.
    covered: TargetRange,
    bitmap: Vec<u8>,
    reacher: Reacher,
    solver: Solver,
}

impl<'a> Maker<'a> {
    pub fn new(rules: &'a Rules, kind: Kind, seed: Seed, memory: Memory) -> Self {
        let (targets, arithmetic) = (rules.targets(), *rules.arithmetic());
        let (covered, reaching) = match kind {
            Kind::Solvable => (targets, arithmetic),
            Kind::Unsolvable => {
                let mirrored = TargetRange::new(targets.low(), targets.high().max(-targets.low()));
                (mirrored.unwrap_or(targets), Arithmetic { numbers: Numbers::Rational, max_value: None, ..arithmetic })
            }
        };
        let memory = Memory::from_bytes(memory.bytes() / 2);
        let (reacher, solver) = (Reacher::new(reaching, covered, memory), Solver::new(arithmetic, memory));
        Self { rules, kind, seed, covered, bitmap: vec![0; covered.bitmap_bytes()], reacher, solver }
    }

    /// The puzzle for a hand that has been dealt `visit` times before, and whether the hand has more after it.
    ///
    /// Each hand gives its targets in a random order of its own, so none comes twice.
    pub fn make(&mut self, hand: &[Tile], visit: usize) -> Result<(Option<Puzzle>, bool), PuzzleError> {
        self.reacher.reach(hand, &mut self.bitmap)?;
        let (covered, bitmap) = (self.covered, &self.bitmap);
        let is_open = |&target: &i64| !covered.is_reached(bitmap, target) && !covered.is_reached(bitmap, target.abs());
        let reached = || covered.reached(bitmap);
        let missed = || self.rules.targets().iter().filter(is_open);
        let count = match self.kind {
            Kind::Solvable => bitmap.iter().map(|byte| byte.count_ones() as usize).sum(),
            Kind::Unsolvable => missed().count(),
        };
        let seed = self.seed.about(Purpose::Targets, hand);
        let Some(place) = shuffled(count as u64, &mut seed.rng()).nth(visit) else { return Ok((None, false)) };
        let target =
            if self.kind == Kind::Solvable { reached().nth(place as usize) } else { missed().nth(place as usize) };
        let target = target.expect("the place is below the count");

        let mut nums = hand.to_vec();
        if self.rules.arithmetic().order == Order::Free {
            nums.shuffle(&mut seed.about(Purpose::Tiles, &[target]).rng());
        }
        let solved = (self.kind == Kind::Solvable).then(|| self.solve(hand, target)).transpose()?;
        Ok((Some(Puzzle { nums, target, solved }), visit + 1 < count))
    }

    /// The enumerator, the solver and the checker must all agree.
    fn solve(&mut self, hand: &[Tile], target: i64) -> Result<Solved, PuzzleError> {
        let disagreement = || PuzzleError::Disagreement { hand: hand.to_vec(), target };
        let difficulty = self.solver.difficulty(hand, target, MAX_SOLUTIONS)?.ok_or_else(disagreement)?;
        let expression = difficulty.expression.to_string();
        if Checker::new(self.rules.arithmetic()).check(hand, target, &expression).correct() != Some(true) {
            return Err(disagreement());
        }
        Ok(Solved {
            expression,
            fewest_tiles: difficulty.fewest_tiles,
            solutions: difficulty.solutions,
            needs_division: difficulty.needs_division,
            needs_fraction: difficulty.needs_fraction,
            grade: Grade::of(&difficulty, hand.len()),
        })
    }
}
