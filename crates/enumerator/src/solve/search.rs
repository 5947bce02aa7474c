//! The order in which the solver looks, and how long it looks.
//!
//! Fewer tiles come before more, and for each number of tiles a plain grammar before a wider one, so the first
//! attempt that succeeds has the simplest expression. An attempt that runs long yields to the later ones, and is
//! taken up again with more patience only if they all fail.

use super::census::Census;
use super::tidy::tidy;
use super::{Answer, Limit, SolveError};
use crate::exact::{Full, Grammar, LimitError, Store, SubHand};
use crate::expression::Expression;
use crate::memory::Memory;
use crate::rules::{Arithmetic, Hand, TargetRange, Tile, Use};
use std::ops::RangeInclusive;

/// Budgets in operations, of which a core does some tens of millions a second.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patience {
    /// For an attempt's first turn, and for each deepening of chains. Enough for any hand of seven tiles.
    pub turn: u64,
    /// For one target.
    pub total: u64,
}

impl Patience {
    /// The four operations owe a proof, so they get more.
    fn under(arithmetic: &Arithmetic) -> Self {
        Self { turn: 1 << 23, total: if arithmetic.ops.is_basic() { 1 << 30 } else { 1 << 27 } }
    }
}

/// What the process holds besides the solver's rows.
const RESERVED_BYTES: u64 = 32 << 20;

/// Percent signs and squares pass the cap long before a chain has this many.
const LONGEST_CHAIN: u32 = 64;

/// Names one of a solver's stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Scope {
    pub signed: bool,
    pub stage: usize,
    pub chain: u32,
}

/// How a search through every size and stage ended.
enum Sweep {
    Found { expression: Expression, is_simplest: bool },
    Exhausted { is_clipped: bool },
    Late,
    Full,
}

/// Solves puzzles under one set of rules. It keeps what it learnt of the last hand, so give it a hand's targets in a row.
#[derive(Debug)]
pub struct Solver {
    pub(super) arithmetic: Arithmetic,
    pub(super) memory: Memory,
    /// The bytes of `memory` that other solvers hold.
    pub(super) held_elsewhere: usize,
    pub(super) patience: Patience,
    /// Without and with negative values.
    stages: [Vec<Grammar>; 2],
    hand: Vec<Tile>,
    /// Each with whether it holds the current hand.
    stores: Vec<(Scope, Store, bool)>,
    /// The longest chains that the hand is not known to be too large for.
    pub(super) longest_chain: u32,
    /// For each of `stages`, every integer that the hand makes, ascending, once a miss has needed them.
    pub(super) integers: [Option<Option<Vec<i64>>>; 2],
    /// Solvers without division and without fractions, once a difficulty has needed them.
    pub(super) stricter: [Option<Box<Self>>; 2],
    pub(super) census: Census,
    subs: Vec<SubHand>,
    /// Operations so far.
    pub(super) work: u64,
}

impl Solver {
    /// A solver that keeps the process within `memory`.
    pub fn new(arithmetic: Arithmetic, memory: Memory) -> Self {
        Self {
            arithmetic,
            memory,
            held_elsewhere: 0,
            patience: Patience::under(&arithmetic),
            stages: [false, true].map(|signed| Grammar::stages(&arithmetic, signed)),
            hand: Vec::new(),
            stores: Vec::new(),
            longest_chain: LONGEST_CHAIN,
            integers: [None, None],
            stricter: [None, None],
            census: Census::default(),
            subs: Vec::new(),
            work: 0,
        }
    }

    /// The simplest expression for `target`: the fewest tiles, then the plainest operators, then the smallest steps.
    pub fn solve(&mut self, hand: &[Tile], target: i64) -> Result<Option<Expression>, SolveError> {
        Ok(self.seek(hand, target)?.expression)
    }

    /// [`Solver::answer`] for each target.
    pub fn answers(&mut self, hand: &[Tile], targets: TargetRange) -> Result<Vec<Answer>, SolveError> {
        targets.iter().map(|target| self.answer(hand, target)).collect()
    }

    /// [`Solver::answer`], without the nearest value of a miss.
    pub fn seek(&mut self, hand: &[Tile], target: i64) -> Result<Answer, SolveError> {
        let miss = |limit| Ok(Answer { target, reached: false, value: None, expression: None, limit });
        if self.takes_census(hand, target)? {
            return if self.census.nearest == target as u64 { Ok(self.census_answer(target)) } else { miss(None) };
        }
        let mut chain = self.first_chain();
        loop {
            let total = if chain > 1 { self.patience.turn } else { self.patience.total };
            match self.sweep(target, chain, total) {
                Sweep::Found { expression, is_simplest } => {
                    let (expression, limit) =
                        (tidy(expression, &self.arithmetic), (!is_simplest).then_some(Limit::Simplest));
                    return Ok(Answer {
                        target,
                        reached: true,
                        value: Some(target),
                        expression: Some(expression),
                        limit,
                    });
                }
                Sweep::Exhausted { is_clipped: false } => return miss(None),
                Sweep::Exhausted { .. } if chain >= self.longest_chain => return miss(Some(Limit::Chain(chain))),
                Sweep::Exhausted { .. } => chain += 1,
                Sweep::Late | Sweep::Full if chain > 0 => {
                    self.stores.retain(|(scope, ..)| scope.chain != chain);
                    self.longest_chain = chain - 1;
                    if chain > 1 {
                        return miss(Some(Limit::Chain(chain - 1)));
                    }
                    chain = 0;
                }
                Sweep::Full => return Err(LimitError::Memory(self.memory).into()),
                Sweep::Late if self.arithmetic.ops.is_basic() => return Err(LimitError::Work(target).into()),
                Sweep::Late => return miss(Some(Limit::Work)),
            }
        }
    }

    /// Loads the hand, and takes a census if the puzzle is small enough for one.
    pub(super) fn takes_census(&mut self, hand: &[Tile], target: i64) -> Result<bool, SolveError> {
        self.load(hand)?;
        Ok(self.census.take(hand, target, &self.arithmetic))
    }

    pub(super) fn census_answer(&self, target: i64) -> Answer {
        let expression = self.census.simplest().map(|expression| tidy(expression, &self.arithmetic));
        let value = i64::try_from(self.census.nearest).ok();
        Answer { target, reached: value == Some(target), value, expression, limit: None }
    }

    pub(super) fn bytes(&self) -> usize {
        self.stores.iter().map(|(_, store, _)| store.bytes()).sum()
    }

    pub(super) fn release(&mut self) {
        self.stores.clear();
    }

    pub(super) fn load(&mut self, hand: &[Tile]) -> Result<(), SolveError> {
        if self.hand != hand || hand.is_empty() {
            self.arithmetic.admit_tiles(&Hand::new(hand.to_vec())?)?;
            hand.clone_into(&mut self.hand);
            self.stores.iter_mut().for_each(|(.., is_loaded)| *is_loaded = false);
            (self.longest_chain, self.integers) = (LONGEST_CHAIN, [None, None]);
        }
        Ok(())
    }

    /// The limit on chains that a search starts from.
    pub(super) fn first_chain(&self) -> u32 {
        u32::from(self.arithmetic.ops.iter().any(|op| op.is_prolific())).min(self.longest_chain)
    }

    /// The numbers of tiles that an expression may use.
    pub(super) fn sizes(&self) -> RangeInclusive<usize> {
        (if self.arithmetic.usage == Use::Any { 1 } else { self.hand.len() })..=self.hand.len()
    }

    /// The scope of the widest grammar.
    pub(super) fn widest(&self, signed: bool, chain: u32) -> Scope {
        Scope { signed, stage: self.stages[usize::from(signed)].len() - 1, chain }
    }

    /// Runs `task` on a store that has `work` operations, and the memory that the other stores leave. If that is
    /// too little, they go and the task runs again.
    pub(super) fn with_store<T>(
        &mut self,
        scope: Scope,
        work: u64,
        mut task: impl FnMut(&mut Store) -> Result<T, Full>,
    ) -> Result<T, Full> {
        let budget = self.memory.bytes();
        let room = ((budget - RESERVED_BYTES.min(budget / 2)) as usize).saturating_sub(self.held_elsewhere);
        loop {
            let others: usize =
                self.stores.iter().filter(|(other, ..)| *other != scope).map(|(_, store, _)| store.bytes()).sum();
            let at = self.stores.iter().position(|(other, ..)| *other == scope).unwrap_or_else(|| {
                let mut grammar = self.stages[usize::from(scope.signed)][scope.stage].clone();
                grammar.chain = scope.chain;
                self.stores.push((scope, Store::new(grammar), false));
                self.stores.len() - 1
            });
            let (_, store, is_loaded) = &mut self.stores[at];
            if !std::mem::replace(is_loaded, true) {
                store.load(&self.hand);
            }
            store.room = room.saturating_sub(others);
            store.allow(work);
            let before = store.work;
            let result = task(store);
            self.work += store.work - before;
            if result.is_err() {
                store.ways = Vec::new();
            }
            if result.is_ok() || others < room / 8 {
                return result;
            }
            self.stores.retain(|(other, ..)| *other == scope);
        }
    }

    fn sweep(&mut self, target: i64, chain: u32, total: u64) -> Sweep {
        let widest = self.widest(target < 0, chain);
        let stages = widest.stage + 1;
        let (end, mut turn) = (self.work + total, self.patience.turn);
        let mut subs = std::mem::take(&mut self.subs);
        // Bits for attempts, by size and then stage: those that failed, and those that memory cannot hold.
        let (mut failed, mut too_large, mut is_clipped) = (0u128, 0u128, false);
        let attempts = self.sizes().start() * stages..(self.sizes().end() + 1) * stages;
        let sweep = 'passes: loop {
            let (mut is_late, mut is_full) = (false, false);
            for attempt in attempts.clone() {
                let (size, stage) = (attempt / stages, attempt % stages);
                // The widest stage of a size answers for the others.
                let settled_by = 1 << attempt | 1 << (attempt - stage + widest.stage);
                if failed & settled_by != 0 {
                    continue;
                }
                let result = match (too_large >> attempt & 1, end.saturating_sub(self.work)) {
                    (1, _) => Err(Full),
                    (_, 0) => Ok((None, true)),
                    (_, left) => self.with_store(Scope { stage, ..widest }, turn.min(left), |store| {
                        subs.clear();
                        subs.extend(store.sub_hands(size));
                        let expression = store.simplest(&subs, &target.into())?;
                        is_clipped |= store.is_clipped && stage == widest.stage;
                        Ok((expression, store.is_late))
                    }),
                };
                match result {
                    Ok((Some(expression), was_late)) => {
                        let is_simplest = !was_late
                            && (attempts.start..attempt).all(|earlier| {
                                failed >> earlier & 1 == 1
                                    || failed >> (earlier - earlier % stages + widest.stage) & 1 == 1
                            });
                        break 'passes Sweep::Found { expression, is_simplest };
                    }
                    Ok((None, false)) => failed |= 1 << attempt,
                    Ok((None, true)) => is_late |= stage == widest.stage || too_large & settled_by != 0,
                    Err(Full) => {
                        too_large |= 1 << attempt;
                        is_full |= stage == widest.stage;
                    }
                }
            }
            match (is_late, is_full) {
                (true, _) if self.work < end && turn < total => turn *= 8,
                (_, true) => break Sweep::Full,
                (true, _) => break Sweep::Late,
                _ => break Sweep::Exhausted { is_clipped },
            }
        };
        self.subs = subs;
        sweep
    }
}
