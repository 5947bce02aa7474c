//! Rule sets from the strictest to the most permissive, tried in turn.

use super::answer::{Answer, SolveError};
use super::solver::Solver;
use crate::engine::exact::backward::SharedRows;
use crate::memory::Budget;
use crate::rules::{Arithmetic, Hand, Target};
use std::sync::Arc;

/// A solver for several rule sets, its *rungs*. A rung is asked only for the targets that those before it missed.
#[derive(Debug)]
pub struct Ladder {
    rungs: Vec<Arithmetic>,
    solver: Solver,
}

impl Ladder {
    /// A ladder that keeps within one budget for all its rungs.
    ///
    /// # Panics
    ///
    /// If there is no rung.
    pub fn new(rungs: impl IntoIterator<Item = Arithmetic>, budget: impl Into<Budget>) -> Self {
        let rungs = Vec::from_iter(rungs);
        Self { solver: Solver::new(*rungs.first().expect("a ladder needs a rung"), budget), rungs }
    }

    /// The same ladder, for one hand whose rows other ladders build too.
    pub(super) fn sharing(mut self, rows: Arc<SharedRows>) -> Self {
        self.solver.searchers.shared = Some(rows);
        self
    }

    /// The index and the answer of the first rung that reaches `target`, or else of the last, with its nearest value.
    pub fn solve_or_nearest(&mut self, hand: &Hand, target: impl Into<Target>) -> Result<(usize, Answer), SolveError> {
        self.climb(hand, target.into(), |solver, hand, target| solver.solve_or_nearest(hand, target))
    }

    /// The same, but a miss has no nearest value.
    pub fn solve(&mut self, hand: &Hand, target: impl Into<Target>) -> Result<(usize, Answer), SolveError> {
        self.climb(hand, target.into(), |solver, hand, target| solver.solve_without_nearest(hand, target))
    }

    fn climb(
        &mut self,
        hand: &Hand,
        target: Target,
        solve_last: impl FnOnce(&mut Solver, &Hand, Target) -> Result<Answer, SolveError>,
    ) -> Result<(usize, Answer), SolveError> {
        let last = self.rungs.len() - 1;
        for rung in 0..last {
            let answer = self.solver(rung).solve_without_nearest(hand, target)?;
            if answer.reached {
                return Ok((rung, answer));
            }
        }
        Ok((last, solve_last(self.solver(last), hand, target)?))
    }

    /// The solver, under the rules of one rung.
    pub fn solver(&mut self, rung: usize) -> &mut Solver {
        self.solver.set_rules(self.rungs[rung])
    }
}
