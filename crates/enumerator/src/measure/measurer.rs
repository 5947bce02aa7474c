//! Measures puzzles by the recurrence, and with the solver where that does not count solutions.

use super::kinds::{Measure, MeasureSet, Measures};
use crate::engine::exact::backward::Allowance;
use crate::engine::measures::{self, KeptRows, MeasureEngine, SharedRows, TooLarge, Totals};
use crate::memory::{Budget, OverBudget};
use crate::rules::{Arithmetic, Brackets, Hand, RulesError, TargetRange};
use crate::solve::{SolveError, Solver};

/// The most bytes of rows that are kept from hand to hand. All those of Countdown take a third of it.
const MOST_KEPT_BYTES: u64 = 1200 << 20;

/// The operations for one hand, unless the caller sets another limit: about a minute's worth.
const MOST_WORK: u64 = 1 << 34;

/// Why a hand was not measured.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MeasureError {
    /// The rules do not admit the hand or the target.
    #[error(transparent)]
    Rules(#[from] RulesError),
    /// The values of its sub-hands do not fit the budget.
    #[error("this hand has too many values to measure")]
    Memory(#[from] OverBudget),
    /// It would take more than the limit on work.
    #[error("the hand {0} has too many values to measure; use fewer tiles or operators, or a lower cap on values")]
    Work(Hand),
}

/// Makes measurers for several threads, which share the rows that they keep.
#[derive(Clone, Debug)]
pub struct Measurers {
    arithmetic: Arithmetic,
    wanted: MeasureSet,
    rows: SharedRows,
    kept_bytes: u64,
    most_work: u64,
}

impl Measurers {
    /// They keep rows in up to half of `budget`.
    pub fn new(arithmetic: Arithmetic, wanted: MeasureSet, budget: Budget) -> Self {
        let kept_bytes = budget.share(2).bytes().min(MOST_KEPT_BYTES);
        Self { arithmetic, wanted, rows: SharedRows::new(kept_bytes), kept_bytes, most_work: MOST_WORK }
    }

    /// The same with another limit on the operations for one hand, of which a core does some hundred million a second.
    pub fn with_most_work(self, most_work: u64) -> Self {
        Self { most_work, ..self }
    }

    /// The most memory of the shared rows. It is no part of any one measurer's budget.
    pub fn kept_bytes(&self) -> u64 {
        self.kept_bytes
    }

    /// Whether the solver must count the solutions, one target at a time. That takes up to a thousand times as long.
    pub fn needs_solver(arithmetic: &Arithmetic, wanted: MeasureSet) -> bool {
        wanted.has_counts() && !measures::counts_solutions(arithmetic)
    }

    /// A measurer for one thread.
    pub fn start(&self, budget: Budget) -> Measurer {
        let Self { arithmetic, wanted, most_work, .. } = *self;
        let needs_solver = Self::needs_solver(&arithmetic, wanted);
        let budget = budget.share(1 + usize::from(needs_solver));
        let (engine, solver) =
            (MeasureEngine::new(&arithmetic, self.rows.clone()), needs_solver.then(|| Solver::new(arithmetic, budget)));
        Measurer { arithmetic, wanted, engine, solver, budget, most_work, found: Vec::new() }
    }

    /// The shared rows of `size` tiles.
    pub(crate) fn kept(&self, size: usize) -> KeptRows {
        self.rows.kept(size)
    }
}

/// Measures one hand after another, on one thread. It reuses what hands have in common.
#[derive(Debug)]
pub struct Measurer {
    arithmetic: Arithmetic,
    wanted: MeasureSet,
    engine: MeasureEngine,
    solver: Option<Solver>,
    /// The engine's share.
    budget: Budget,
    most_work: u64,
    found: Vec<(i64, Measures)>,
}

impl Measurer {
    /// A measurer that keeps within a [`Memory`](crate::memory::Memory), or within a [`Budget`] cut from one.
    pub fn new(arithmetic: Arithmetic, wanted: MeasureSet, budget: impl Into<Budget>) -> Self {
        let budget = budget.into();
        let all = Measurers::new(arithmetic, wanted, budget.share(2));
        all.start(budget.after(all.kept_bytes))
    }

    /// The wanted measures of one puzzle. A count is left unknown if the solver cannot list all the solutions.
    pub fn measure(&mut self, hand: &Hand, target: i64) -> Result<Measures, MeasureError> {
        Ok(self
            .measure_range(hand, TargetRange::new(target, target)?)?
            .first()
            .map_or(Measures::UNSOLVABLE, |one| one.1))
    }

    /// The same for each target that the hand reaches, ascending.
    pub fn measure_range(&mut self, hand: &Hand, targets: TargetRange) -> Result<&[(i64, Measures)], MeasureError> {
        self.measure_but_for_solver(hand, targets)?;
        let mut found = std::mem::take(&mut self.found);
        found.iter_mut().try_for_each(|(target, measures)| self.count_with_solver(hand, *target, measures))?;
        self.found = found;
        Ok(&self.found)
    }

    /// As [`Measurer::measure_range`], but without the counts that [need the solver](Measurers::needs_solver).
    pub fn measure_but_for_solver(
        &mut self,
        hand: &Hand,
        targets: TargetRange,
    ) -> Result<&[(i64, Measures)], MeasureError> {
        hand.require_whole()?;
        if self.arithmetic.brackets == Brackets::No {
            return Err(RulesError::new("brackets", "measures are not defined for `no`; use `yes`").into());
        }
        self.arithmetic.admit_tiles(hand)?;
        let wanted = if self.solver.is_some() { self.wanted.without_counts() } else { self.wanted };
        // The list of what is found takes about twice as much as the engine's own totals.
        let (found, bytes) = (&mut self.found, self.budget.share(2).bytes() as usize);
        found.clear();
        let add = |target, totals: &Totals| found.push((target, measures_of(totals, wanted)));
        match self.engine.measure(hand, targets, Allowance { work: self.most_work, bytes }, add) {
            Ok(()) => Ok(&self.found),
            Err(TooLarge::ForMemory) => Err(self.budget.exceeded().into()),
            Err(TooLarge::ForWork) => Err(MeasureError::Work(hand.clone())),
        }
    }

    /// Adds the counts that need the solver to the measures of a target that the hand reaches.
    pub fn count_with_solver(&mut self, hand: &Hand, target: i64, measures: &mut Measures) -> Result<(), MeasureError> {
        let counts = match self.solver.as_mut().map(|solver| solver.count_solutions(hand, target)) {
            None | Some(Ok(None) | Err(SolveError::Undecided(_))) => return Ok(()),
            Some(Ok(Some(counts))) => counts,
            Some(Err(SolveError::Memory(refusal))) => return Err(refusal.into()),
            Some(Err(SolveError::Rules(error))) => return Err(error.into()),
        };
        for (measure, count) in [(Measure::Solutions, counts.all), (Measure::MinimalSolutions, counts.minimal)] {
            measures.set(measure, self.wanted.contains(measure).then_some(count as i64));
        }
        Ok(())
    }
}

#[inline(always)]
fn measures_of(totals: &Totals, wanted: MeasureSet) -> Measures {
    let mut measures = Measures::default();
    for measure in Measure::ALL {
        let value = match measure {
            _ if !wanted.contains(measure) => None,
            Measure::FewestTiles => Some(totals.fewest_tiles.into()),
            Measure::Solutions => totals.has_exact_counts().then_some(totals.solutions as i64),
            Measure::MinimalSolutions => totals.has_exact_counts().then_some(totals.minimal_solutions as i64),
            Measure::LargestStep => totals.largest_step.try_into().ok(),
            Measure::Difficulty => measure.scale().map(|scale| (totals.difficulty() * scale + 0.5) as i64),
        };
        measures.set(measure, value);
    }
    measures
}
