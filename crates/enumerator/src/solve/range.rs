//! Many targets of one hand, on all threads.
//!
//! The targets are dealt in turn to a number of solvers that depends only on how many targets there are and on the
//! budget. The solvers share their rows, and a thread runs one at a time. So the answers do not depend on the threads.

use super::answer::SolveError;
use super::ladder::Ladder;
use crate::engine::exact::backward::SharedRows;
use crate::memory::{Budget, USUAL_SHARE_BYTES};
use crate::rules::Arithmetic;
use itertools::Itertools;
use rayon::prelude::*;
use std::sync::Arc;

/// The most threads that one hand can keep busy.
const MOST_SOLVERS: usize = 32;

/// Each solver starts its own engines, which pays only if it has this many targets.
const LEAST_TARGETS_EACH: usize = 8;

/// Solves the targets of one hand under a [`Ladder`] of rules, on the threads of the current rayon pool.
#[derive(Debug)]
pub struct RangeSolver {
    rungs: Vec<Arithmetic>,
    budget: Budget,
    ladders: Vec<Ladder>,
}

impl RangeSolver {
    /// A solver for about so many targets in all. It must be asked about one hand only.
    ///
    /// # Panics
    ///
    /// If there is no rung.
    pub fn new(rungs: impl IntoIterator<Item = Arithmetic>, targets: usize, budget: impl Into<Budget>) -> Self {
        let (rungs, budget) = (Vec::from_iter(rungs), budget.into());
        // A quarter of the budget is for what the solvers do not share.
        let own = budget.share(4);
        let solvers = own.threads_up_to(MOST_SOLVERS.min(targets / LEAST_TARGETS_EACH), USUAL_SHARE_BYTES / 2);
        let rows = Arc::new(SharedRows::new(solvers, budget.after(own.bytes()).bytes() as usize));
        let ladder = |_| match solvers {
            1 => Ladder::new(rungs.clone(), budget),
            _ => Ladder::new(rungs.clone(), own.share(solvers)).sharing(rows.clone()),
        };
        Self { ladders: (0..solvers).map(ladder).collect(), rungs, budget }
    }

    /// What `task` gives for each target, or its first error. If the memory is too little for several solvers, one
    /// goes on with all of it.
    pub fn map<Target: Sync, T: Send>(
        &mut self,
        targets: &[Target],
        task: impl Fn(&mut Ladder, &Target) -> Result<T, SolveError> + Sync,
    ) -> Result<Vec<T>, SolveError> {
        let solvers = self.ladders.len();
        let run = |(first, ladder): (usize, &mut Ladder)| {
            let results = targets.iter().skip(first).step_by(solvers).map(|target| task(ladder, target));
            results.take_while_inclusive(Result::is_ok).collect_vec().into_iter()
        };
        let mut results = match &mut self.ladders[..] {
            [only] => vec![run((0, only))],
            ladders => ladders.par_iter_mut().enumerate().with_max_len(1).map(run).collect(),
        };
        match (0..targets.len()).map_while(|at| results[at % solvers].next()).collect() {
            Err(SolveError::Memory(_)) if solvers > 1 => {
                self.ladders = vec![Ladder::new(self.rungs.clone(), self.budget)];
                self.map(targets, task)
            }
            results => results,
        }
    }
}
