//! One hand's solutions for a range of targets.

use super::findings::{Findings, Solution};
use super::measuring::SolutionMeasurer;
use super::rule_ladder::RuleLadder;
use reachmap_enumerator::dataset::Progress;
use reachmap_enumerator::measure::{MeasureError, MeasureSet};
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Hand, Target, TargetRange};
use reachmap_enumerator::solve::{Answer, Ladder, RangeSolver, SolveError};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Rows are handed over once there are this many, so that a wide range needs no more memory than a narrow one.
const BATCH_ROWS: usize = 1 << 14;

/// The fewest targets that are solved together, however many solutions each may have.
const LEAST_TARGETS: usize = 64;

/// Whole numbers in a range, or one number that may be a fraction.
#[derive(Clone, Copy, Debug)]
pub enum Targets {
    /// Each of these.
    Range(TargetRange),
    /// Just this.
    One(Target),
}

impl Targets {
    /// How many there are.
    pub fn count(self) -> usize {
        if let Self::Range(range) = self { range.width() } else { 1 }
    }

    fn nth(self, nth: usize) -> Target {
        match self {
            Self::Range(range) => (range.low() + nth as i64).into(),
            Self::One(target) => target,
        }
    }
}

/// What to solve for one hand.
#[derive(Clone, Copy, Debug)]
pub struct RangeRequest<'a> {
    /// The hand.
    pub hand: &'a Hand,
    /// The targets.
    pub targets: Targets,
    /// The most distinct solutions to list for each target, if more than the simplest are wanted.
    pub most_solutions: Option<usize>,
    /// The number of misses that get a hint. Each takes a few hundredths of a second.
    pub hints: usize,
    /// What to measure of each target.
    pub measures: MeasureSet,
}

/// How a range came out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RangeTotals {
    /// The targets that were not reached.
    pub misses: usize,
    /// Whether some list of solutions stopped at the most that were wanted.
    pub has_full_list: bool,
    /// Whether some list stopped at a limit of the search.
    pub has_cut_list: bool,
}

impl RuleLadder {
    /// Solves a range on the threads of the current rayon pool. `take` gets the rows in order, a batch at a time, and
    /// whether that batch is the last. No batch is empty. `progress` counts targets, and any thread may call it.
    pub fn solve_range<E: From<SolveError> + From<MeasureError>>(
        &self,
        request: RangeRequest,
        budget: Budget,
        progress: impl Fn(Progress) + Sync,
        mut take: impl FnMut(Vec<Findings>, bool) -> Result<(), E>,
    ) -> Result<RangeTotals, E> {
        let RangeRequest { hand, targets, most_solutions, hints, measures } = request;
        let (mut measurer, budget) = SolutionMeasurer::new(self, measures, budget);
        let mut solver = RangeSolver::new(self.sets.iter().map(|set| set.1), targets.count(), budget);
        let last = targets.nth(targets.count() - 1).parts().0;
        let (done, total) = (AtomicU64::new(0), targets.count() as u64);
        let solve = |ladder: &mut Ladder, &target: &Target| {
            let (rung, answer) = ladder.solve_or_nearest(hand, target)?;
            let most = most_solutions.filter(|_| answer.reached);
            let all = most.map(|most| ladder.solver(rung).distinct_solutions(hand, target, most)).transpose()?;
            progress(Progress { done: total.min(done.fetch_add(1, Relaxed) + 1), total });
            Ok((Solution::new(rung, answer), all))
        };
        let (mut totals, mut rows, mut left) = (RangeTotals::default(), Vec::new(), 0..targets.count());
        while !left.is_empty() {
            let batch = left.by_ref().take((BATCH_ROWS / most_solutions.unwrap_or(1).max(1)).max(LEAST_TARGETS));
            let mut solved = solver.map(&Vec::from_iter(batch.map(|nth| targets.nth(nth))), solve)?;
            let misses = Vec::from_iter(solved.iter_mut().map(|(row, _)| row).filter(|row| !row.answer.reached));
            let hinted = &misses[..hints.saturating_sub(totals.misses).min(misses.len())];
            let found =
                solver.map(hinted, |ladder, row| Ok(ladder.solver(row.rung).hint(hand, row.answer.exact_target())))?;
            totals.misses += misses.len();
            misses.into_iter().zip(found).for_each(|(row, hint)| row.hint = hint.map(Box::new));
            for (mut row, all) in solved {
                measurer.iter_mut().try_for_each(|measurer| measurer.add_to(&mut row, hand, last))?;
                let Some(all) = all else {
                    rows.push(row.into());
                    continue;
                };
                let is_full = Some(all.expressions.len()) >= most_solutions;
                totals.has_full_list |= !all.complete && is_full;
                totals.has_cut_list |= !all.complete && !is_full;
                let answers = all.expressions.into_iter().map(|each| Answer { expression: Some(each), ..row.answer });
                rows.extend(answers.map(|answer| {
                    Solution { measures: row.measures.clone(), ..Solution::new(row.rung, answer) }.into()
                }));
            }
            if rows.len() >= BATCH_ROWS || left.is_empty() {
                take(std::mem::take(&mut rows), left.is_empty())?;
            }
        }
        Ok(totals)
    }
}
