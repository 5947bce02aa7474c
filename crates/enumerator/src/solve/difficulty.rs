//! The facts that make a puzzle easy or hard.

use super::{SolveError, Solver};
use crate::expression::Expression;
use crate::operators::{Domain, Operator};
use crate::rules::{Arithmetic, Numbers, Tile};
use itertools::Itertools;

/// What it takes to reach a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difficulty {
    /// The simplest expression.
    pub expression: Expression,
    /// The number of tiles in it.
    pub fewest_tiles: usize,
    /// The number of distinct solutions, counted up to the limit given. Beyond about eight tiles, those seen in time.
    pub solutions: usize,
    /// Whether every solution divides.
    pub needs_division: bool,
    /// Whether every solution has a step that is no integer.
    pub needs_fraction: bool,
}

impl Solver {
    /// The difficulty of `target`, if the hand reaches it. Solutions are counted up to `limit`.
    pub fn difficulty(&mut self, hand: &[Tile], target: i64, limit: usize) -> Result<Option<Difficulty>, SolveError> {
        if self.takes_census(hand, target)? {
            return Ok(self.census_difficulty(target, limit));
        }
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

    fn census_difficulty(&self, target: i64, limit: usize) -> Option<Difficulty> {
        let census = Some(&self.census).filter(|census| census.nearest == target as u64)?;
        let terms = || census.hits.iter().map(|&(_, term)| term);
        Some(Difficulty {
            expression: self.census_answer(target).expression?,
            fewest_tiles: census.hits.iter().map(|&(tiles, _)| tiles).min()?,
            solutions: terms().map(|term| census.form(term)).sorted_unstable().dedup().count().min(limit),
            needs_division: terms().all(|term| census.has_step(term, |operator, _| operator == Operator::Div)),
            needs_fraction: terms().all(|term| census.has_step(term, |_, is_integer| !is_integer)),
        })
    }
}
