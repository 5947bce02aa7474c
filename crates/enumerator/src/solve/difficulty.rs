//! The facts that make a puzzle easy or hard.

use super::{SolveError, Solver};
use crate::expression::Expression;
use crate::operators::{Domain, Operator};
use crate::rules::{Arithmetic, Numbers, Tile};

/// What it takes to reach a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difficulty {
    /// The simplest expression.
    pub expression: Expression,
    /// The number of tiles in it.
    pub fewest_tiles: usize,
    /// The number of distinct solutions, counted up to the limit given.
    pub solutions: usize,
    /// Whether every solution divides.
    pub needs_division: bool,
    /// Whether every solution has a step that is no integer.
    pub needs_fraction: bool,
}

impl Solver {
    /// The difficulty of `target`, if the hand reaches it. Solutions are counted up to `limit`.
    pub fn difficulty(&mut self, hand: &[Tile], target: i64, limit: usize) -> Result<Option<Difficulty>, SolveError> {
        let Some(expression) = self.solve(hand, target)? else { return Ok(None) };
        let (rules, memory) = (self.arithmetic, self.memory);
        let mut fails = |slot: usize, stricter: Arithmetic| {
            let solver = self.stricter[slot].get_or_insert_with(|| Box::new(Self::new(stricter, memory)));
            solver.solve(hand, target).map(|expression| expression.is_none())
        };
        let needs_division = expression.operators().contains(Operator::Div)
            && fails(0, Arithmetic { ops: rules.ops.without(Operator::Div), ..rules })?;
        let needs_fraction = expression.value(Domain::of(&rules).without_fractions()).is_err()
            && fails(1, Arithmetic { numbers: Numbers::Integer, ..rules })?;
        let fewest_tiles = expression.tiles().len();
        let solutions = self.count(target, fewest_tiles, limit)?;
        Ok(Some(Difficulty { expression, fewest_tiles, solutions, needs_division, needs_fraction }))
    }
}
