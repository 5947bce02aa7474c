//! Solves and grades the rows of a table in order, whatever they were read from.

use super::error::AuditError;
use super::findings::{Findings, Solution};
use super::layout::ColumnNames;
use super::measuring::SolutionMeasurer;
use super::outputs::Output;
use super::puzzle::RowPuzzle;
use super::rule_ladder::{RuleLadder, Solvers};
use super::seen::Seen;
use super::summary::Summary;
use crate::import::Place;
use itertools::Itertools;
use rayon::prelude::*;
use reachmap_enumerator::measure::{MeasureError, MeasureSet};
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Hand, Target};
use reachmap_enumerator::solve::SolveError;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::sync::Arc;

/// About the bytes of a solution that is kept for later rows.
const SOLUTION_BYTES: u64 = 700;

/// The most solutions that are kept. Finding one again among more would take about as long as solving it.
const MOST_SOLUTIONS: u64 = 1 << 17;

/// Under the four operations, the search of a hand of this many tiles fits [`SMALL_HAND_BYTES`] several times over.
const SMALL_HAND: usize = 5;
const SMALL_HAND_BYTES: u64 = 4 << 20;

/// What is to be found out about each row of a table, and under which rules.
#[derive(Clone, Debug)]
pub struct Audit {
    /// The rules.
    pub rules: RuleLadder,
    /// Where the table keeps its puzzles.
    pub columns: ColumnNames,
    /// Whether to solve each puzzle.
    pub solves: bool,
    /// Whether to grade each row's answer.
    pub grades: bool,
    /// Whether to show each solution's steps.
    pub shows_steps: bool,
    /// What to measure of each puzzle that is solved.
    pub measures: MeasureSet,
}

impl Audit {
    /// An audit that solves each puzzle, and does no more.
    pub fn solving(rules: RuleLadder, columns: ColumnNames) -> Self {
        Self { rules, columns, solves: true, grades: false, shows_steps: false, measures: MeasureSet::NONE }
    }

    fn worker(&self, budget: Budget) -> Worker {
        let (measurer, budget) = SolutionMeasurer::new(&self.rules, self.measures, budget);
        Worker { solvers: self.rules.solvers(budget), measurer }
    }

    /// The columns that follow the table's own.
    pub(super) fn outputs(&self) -> Vec<Output> {
        let mut outputs = if self.grades { self.rules.verdict_outputs() } else { self.rules.solution_outputs() };
        outputs.extend(self.shows_steps.then_some(Output::STEPS).into_iter().chain(Output::measures(self.measures)));
        outputs.extend((self.grades && self.solves).then_some(Output::REACHED));
        outputs.extend((self.solves && !self.rules.widest().ops.is_basic()).then_some(Output::LIMIT));
        outputs.extend((!self.grades && self.rules.may_need_fractions()).then_some(Output::FRACTIONS));
        outputs.extend([Output::DUPLICATE, Output::ERROR]);
        outputs
    }
}

/// Why a puzzle has no row of findings.
#[derive(Debug, thiserror::Error)]
enum Unsolved {
    #[error(transparent)]
    Solve(#[from] SolveError),
    #[error(transparent)]
    Measure(#[from] MeasureError),
}

type Solved = Result<Arc<Solution>, Unsolved>;

/// What one thread solves and measures with.
struct Worker {
    solvers: Solvers,
    measurer: Option<SolutionMeasurer>,
}

impl Worker {
    fn solve(&mut self, hand: &Hand, target: Target) -> Solved {
        let mut solution = self.solvers.solve(hand, target)?;
        self.measurer.iter_mut().try_for_each(|measurer| measurer.add_to(&mut solution, hand, target.parts().0))?;
        Ok(solution.into())
    }
}

/// What an audit remembers of the rows so far.
pub(super) struct History<'a> {
    pub audit: &'a Audit,
    budget: Budget,
    seen: Seen,
    /// The solutions of recent puzzles, by key.
    solved: FxHashMap<u128, Solved>,
    /// For puzzles that come one at a time.
    worker: Option<Worker>,
    pub summary: Summary,
}

impl<'a> History<'a> {
    pub fn new(audit: &'a Audit, budget: Budget) -> Self {
        let (seen, summary) =
            (Seen::new(budget.share(4).bytes()), Summary::new(&audit.rules, audit.solves, audit.grades));
        Self { audit, budget, seen, solved: FxHashMap::default(), worker: None, summary }
    }

    /// Takes the next puzzles, solves them if that is wanted, and returns whether each repeats an earlier one.
    pub fn add(&mut self, puzzles: &[RowPuzzle]) -> Result<Vec<Option<bool>>, AuditError> {
        if self.audit.solves {
            self.solve(puzzles);
        }
        let repeats = puzzles.iter().map(|puzzle| puzzle.key.map(|key| self.seen.repeats(key)).transpose());
        repeats.try_collect().map_err(AuditError::Spill)
    }

    fn solve(&mut self, puzzles: &[RowPuzzle]) {
        if self.solved.len() as u64 > (self.budget.share(16).bytes() / SOLUTION_BYTES).min(MOST_SOLUTIONS) {
            self.solved.clear();
        }
        let keyed = puzzles.iter().filter_map(|puzzle| puzzle.key.zip(puzzle.parts()));
        let mut keys = FxHashSet::with_capacity_and_hasher(puzzles.len(), FxBuildHasher);
        let fresh = keyed.filter(|&(key, _)| !self.solved.contains_key(&key) && keys.insert(key)).collect_vec();
        let audit = self.audit;
        let solve =
            |worker: &mut Worker, &(key, (hand, target)): &(u128, (&Hand, Target))| (key, worker.solve(hand, target));
        if puzzles.len() == 1 {
            // This worker outlives the call, so it leaves room for all that the history may grow to.
            let budget = self.budget.after(self.budget.share(2).bytes());
            let worker = self.worker.get_or_insert_with(|| audit.worker(budget));
            return self.solved.extend(fresh.iter().map(|puzzle| solve(worker, puzzle)));
        }
        self.worker = None;
        let budget = self.budget.after(self.seen.bytes() + self.solved.len() as u64 * SOLUTION_BYTES);
        let is_plain = audit.rules.widest().ops.is_basic() && audit.measures.is_empty();
        if is_plain && fresh.iter().all(|(_, (hand, _))| hand.len() <= SMALL_HAND) {
            let solve_all = |share| fresh.par_iter().map_init(|| audit.worker(share), solve).collect::<Vec<_>>();
            return self.solved.extend(budget.install(SMALL_HAND_BYTES, solve_all));
        }
        let lacks_memory = |(_, solved): &(u128, Solved)| {
            matches!(solved, Err(Unsolved::Solve(SolveError::Memory(_)) | Unsolved::Measure(MeasureError::Memory(_))))
        };
        self.solved.extend(budget.map(&fresh, |share| audit.worker(share), solve, lacks_memory));
    }

    /// The findings for one of the puzzles that were last added, and for one reply to it.
    pub fn findings(&self, puzzle: &RowPuzzle, is_duplicate: Option<bool>, place: Place, reply: &str) -> Findings {
        let solved = puzzle.key.and_then(|key| self.solved.get(&key));
        let fault = puzzle.fault.clone().or_else(|| Some(with_cause(solved?.as_ref().err()?)));
        let graded = puzzle.parts().filter(|_| self.audit.grades);
        Findings {
            solution: solved.and_then(|solved| solved.as_ref().ok()).cloned(),
            graded: graded.map(|(hand, target)| self.audit.rules.grade(hand, target, reply)),
            is_duplicate,
            error: fault.map(|fault| format!("{place}: {fault}")),
        }
    }
}

fn with_cause(error: &Unsolved) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
}
