//! The solver's public interface.

use super::answer::{Answer, SolveError};
use super::difficulty::{self, Difficulty};
use super::distinct::{self, SolutionCounts, Solutions};
use super::hint::{self, Hint};
use super::searcher::Searchers;
use super::{nearest, simplest};
use crate::expression::Expression;
use crate::memory::Budget;
use crate::rules::{Arithmetic, Hand, Target};

/// Solves puzzles on one thread. It keeps what it learnt of the last hand, so ask for all of one hand's targets before
/// the next hand's.
#[derive(Debug)]
pub struct Solver {
    arithmetic: Arithmetic,
    pub(super) searchers: Searchers,
}

impl Solver {
    /// A solver that keeps within a [`Memory`](crate::memory::Memory), or within a [`Budget`] cut from one.
    pub fn new(arithmetic: Arithmetic, budget: impl Into<Budget>) -> Self {
        Self { arithmetic, searchers: Searchers::new(budget.into()) }
    }

    /// Changes the rules. What was learnt under the earlier ones is kept, as far as the memory allows.
    pub fn set_rules(&mut self, arithmetic: Arithmetic) -> &mut Self {
        self.arithmetic = arithmetic;
        self
    }

    /// The simplest expression for `target`: the fewest tiles, then the plainest operators, then the smallest steps.
    pub fn solve(&mut self, hand: &Hand, target: impl Into<Target>) -> Result<Option<Expression>, SolveError> {
        Ok(self.solve_without_nearest(hand, target)?.expression)
    }

    /// As [`Solver::solve`], with any limit that the search met.
    pub(super) fn solve_without_nearest(
        &mut self,
        hand: &Hand,
        target: impl Into<Target>,
    ) -> Result<Answer, SolveError> {
        simplest::simplest(self.searchers.under(&self.arithmetic, hand)?, target.into())
    }

    /// The simplest expression for `target`, or else for the nearest integer that the hand makes.
    pub fn solve_or_nearest(&mut self, hand: &Hand, target: impl Into<Target>) -> Result<Answer, SolveError> {
        nearest::simplest_or_nearest(self.searchers.under(&self.arithmetic, hand)?, target.into())
    }

    /// Up to `limit` distinct solutions, simplest first. Two are the same when they are equal as rational functions of
    /// the tiles, up to swapping equal tiles.
    pub fn distinct_solutions(
        &mut self,
        hand: &Hand,
        target: impl Into<Target>,
        limit: usize,
    ) -> Result<Solutions, SolveError> {
        distinct::list(self.searchers.under(&self.arithmetic, hand)?, target.into(), limit)
    }

    /// How many those are, unless the search for them stops at a limit.
    pub fn count_solutions(&mut self, hand: &Hand, target: i64) -> Result<Option<SolutionCounts>, SolveError> {
        let (counts, is_complete) = distinct::count(self.searchers.under(&self.arithmetic, hand)?, target, usize::MAX)?;
        Ok(is_complete.then_some(counts))
    }

    /// What `target` needs, if the hand reaches it. Solutions are counted up to `limit`.
    pub fn difficulty(&mut self, hand: &Hand, target: i64, limit: usize) -> Result<Option<Difficulty>, SolveError> {
        difficulty::difficulty(&mut self.searchers, &self.arithmetic, (hand, target), limit)
    }

    /// The first of these changes of rules that reaches `target` within a small, fixed amount of work: a wider number
    /// domain, no cap, brackets, free order, fewer tiles, one more operator (the plainest first), or several changes at once.
    pub fn hint(&mut self, hand: &Hand, target: impl Into<Target>) -> Option<Hint> {
        hint::hint(hand, target.into(), &self.arithmetic.without_preference(), self.searchers.budget_beside(None))
    }
}
