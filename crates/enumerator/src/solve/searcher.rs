//! The state of a solver: its engines for one hand, and their share of the memory.

use super::answer::SolveError;
use crate::engine::exact::backward::{Allowance, BackwardEngine, Outcome, Search, SharedRows, Stop};
use crate::engine::exact::exhaustive::{ExhaustiveEngine, Nearest};
use crate::engine::exact::grammar::Grammar;
use crate::engine::{self, Engine, Task};
use crate::memory::Budget;
use crate::operators::Operator;
use crate::rules::{Arithmetic, Hand, RulesError, Tile};
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

/// Percent signs and squares pass the cap long before a chain has this many.
const LONGEST_CHAIN: u32 = 64;

/// Limits in operations, of which a core does some tens of millions a second.
#[derive(Clone, Copy, Debug)]
pub struct WorkLimits {
    /// The work that an [attempt](super::simplest) gets in its first round, and that each longer limit on chains gets.
    /// It is enough for any hand of seven tiles.
    pub turn: u64,
    /// For one target.
    pub total: u64,
}

impl WorkLimits {
    /// The limits for these rules. Under the four operations a miss must be proven, so the total is larger.
    pub fn under(arithmetic: &Arithmetic) -> Self {
        Self { turn: 1 << 23, total: if arithmetic.ops.is_basic() { 1 << 30 } else { 1 << 27 } }
    }
}

/// The expressions that one engine searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    /// Whether negative values are wanted.
    pub signed: bool,
    /// A place among [`Grammar::stages`].
    pub stage: usize,
    /// The limit on chains.
    pub chain: u32,
}

/// Searches one hand at a time under one set of rules.
#[derive(Debug)]
pub struct Searcher {
    arithmetic: Arithmetic,
    limits: WorkLimits,
    budget: Budget,
    /// The stages of the grammar: one list without negative values, and one with them.
    stages: [OnceLock<Vec<Grammar>>; 2],
    exhaustive: ExhaustiveEngine,
    engines: Vec<(Scope, BackwardEngine)>,
    shared: Option<Arc<SharedRows>>,
    /// The operations of all searches so far.
    work: u64,
    hand: Vec<Tile>,
    /// The longest chains that this hand is not known to be too large for.
    longest_chain: u32,
    /// Without and with negative values: every integer of this hand, once a miss has needed them.
    integers: [Option<(Scope, Outcome<Vec<i64>>)>; 2],
}

impl Searcher {
    pub fn new(arithmetic: Arithmetic, limits: WorkLimits, budget: Budget) -> Self {
        let (stages, exhaustive, engines, hand, integers) = Default::default();
        Self {
            arithmetic,
            limits,
            budget,
            stages,
            exhaustive,
            engines,
            shared: None,
            work: 0,
            hand,
            longest_chain: LONGEST_CHAIN,
            integers,
        }
    }

    /// Starts on `hand`, unless that is the hand it has.
    pub fn load(&mut self, hand: &Hand) -> Result<(), RulesError> {
        if self.hand != **hand {
            self.arithmetic.admit_tiles(hand)?;
            hand[..].clone_into(&mut self.hand);
            (self.longest_chain, self.integers) = (LONGEST_CHAIN, [None, None]);
        }
        Ok(())
    }

    pub fn arithmetic(&self) -> &Arithmetic {
        &self.arithmetic
    }

    pub fn limits(&self) -> WorkLimits {
        self.limits
    }

    /// The operations of all searches so far.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// The numbers of tiles that an expression may use.
    pub fn sizes(&self) -> RangeInclusive<usize> {
        self.arithmetic.usage.sizes(self.hand.len())
    }

    /// The limits on chains to try in turn. It is just 0 where no operator needs one.
    pub fn chain_limits(&self) -> RangeInclusive<u32> {
        let needs_limit = self.needs_chain_limit();
        u32::from(needs_limit).min(self.longest_chain)..=if needs_limit { self.longest_chain } else { 0 }
    }

    /// Alone, `neg` only doubles a hand's values, and needs no limit.
    fn needs_chain_limit(&self) -> bool {
        self.arithmetic.ops.without(Operator::Neg).iter().any(Operator::needs_chain_limit)
    }

    /// Notes that chains of this length are too much for the hand, and frees their engines.
    pub fn give_up_chains(&mut self, chain: u32) {
        self.engines.retain(|(scope, _)| scope.chain != chain);
        self.longest_chain = chain - 1;
    }

    /// The scope of all that the rules allow, within a limit on chains.
    pub fn widest(&self, signed: bool, chain: u32) -> Scope {
        Scope { signed, stage: self.stages(signed).len() - 1, chain }
    }

    fn stages(&self, signed: bool) -> &[Grammar] {
        self.stages[usize::from(signed)].get_or_init(|| Grammar::stages(&self.arithmetic, signed))
    }

    /// Everything about the target or its nearest value, if the puzzle is one for the exhaustive engine.
    pub fn exhaustive(&mut self, target: i64) -> Option<Nearest<'_>> {
        let engine = engine::choose(Task::Expression, &self.arithmetic, &self.hand, target..=target);
        (engine == Engine::Exhaustive).then(|| self.exhaustive.nearest(&self.hand, target, &self.arithmetic))
    }

    /// Runs a search with `work` operations, and the memory that the other engines leave. If that is too little, they
    /// are freed and it runs again.
    pub fn search<T>(&mut self, scope: Scope, work: u64, task: impl Fn(Search) -> Outcome<T>) -> Outcome<T> {
        let (stages, widest) = (self.stages(scope.signed), self.widest(scope.signed, scope.chain));
        let bound = stages[scope.stage].bound;
        let scope = if stages[scope.stage].is_tier_of(&stages[widest.stage]) { widest } else { scope };
        loop {
            let at = self.engines.iter().position(|(other, _)| *other == scope).unwrap_or_else(|| {
                let chain = if self.needs_chain_limit() { scope.chain } else { u32::MAX };
                let grammar = self.stages(scope.signed)[scope.stage].clone().with_chain_limit(chain);
                self.engines.push((scope, BackwardEngine::sharing(grammar, self.shared.clone())));
                self.engines.len() - 1
            });
            let others = self.bytes() - self.engines[at].1.bytes() as u64;
            let (engine, bytes) = (&mut self.engines[at].1, self.budget.after(others).bytes() as usize);
            let before = engine.work();
            let outcome = task(engine.search(&self.hand, Allowance { work, bytes }).below(bound));
            self.work += engine.work() - before;
            if outcome.stop() != Some(Stop::Memory) || self.engines.len() == 1 || others < self.budget.bytes() / 8 {
                return outcome;
            }
            self.engines.retain(|(other, _)| *other == scope);
        }
    }

    /// Every integer that the hand makes, ascending. A failure to list them is remembered too.
    pub fn integers(&mut self, scope: Scope, work: u64) -> &Outcome<Vec<i64>> {
        let (at, sizes) = (usize::from(scope.signed), self.sizes());
        let known = self.integers[at].take().filter(|(of, _)| *of == scope);
        let listed =
            known.unwrap_or_else(|| (scope, self.search(scope, work, |search| search.integers(sizes.clone()))));
        &self.integers[at].insert(listed).1
    }

    /// Whether [`Searcher::integers`] has them at hand.
    pub fn has_integers(&self, scope: Scope) -> bool {
        matches!(self.integers[usize::from(scope.signed)], Some((of, Outcome::Found { .. })) if of == scope)
    }

    /// The error for a search that stopped for want of memory.
    pub fn out_of_memory(&self) -> SolveError {
        self.budget.exceeded().into()
    }

    fn bytes(&self) -> u64 {
        let integers = self.integers.iter().map(|listed| match listed {
            Some((_, Outcome::Found { value, .. })) => value.capacity() * size_of::<i64>(),
            _ => 0,
        });
        self.engines.iter().map(|(_, engine)| engine.bytes()).chain(integers).sum::<usize>() as u64
    }
}

/// A searcher for each set of rules that has been asked for. They share one budget.
#[derive(Debug)]
pub struct Searchers {
    all: Vec<Searcher>,
    /// The rows that they share with other solvers of the same hand.
    pub shared: Option<Arc<SharedRows>>,
    budget: Budget,
}

impl Searchers {
    pub fn new(budget: Budget) -> Self {
        Self { all: Vec::new(), shared: None, budget }
    }

    /// The searcher for these rules, with `hand` loaded, and with the memory that the others leave.
    pub fn under(&mut self, arithmetic: &Arithmetic, hand: &Hand) -> Result<&mut Searcher, RulesError> {
        let arithmetic = &arithmetic.without_preference();
        let budget = self.budget_beside(Some(arithmetic));
        let at = self.all.iter().position(|searcher| searcher.arithmetic == *arithmetic).unwrap_or_else(|| {
            self.all.push(Searcher {
                shared: self.shared.clone(),
                ..Searcher::new(*arithmetic, WorkLimits::under(arithmetic), budget)
            });
            self.all.len() - 1
        });
        let searcher = &mut self.all[at];
        searcher.budget = budget;
        searcher.load(hand).map(|()| searcher)
    }

    /// What the searchers leave, apart from the one for `arithmetic`. They keep their rows up to a quarter of the
    /// budget.
    pub fn budget_beside(&mut self, arithmetic: Option<&Arithmetic>) -> Budget {
        let mut held = 0;
        for other in self.all.iter_mut().filter(|other| Some(&other.arithmetic) != arithmetic) {
            if held + other.bytes() > self.budget.bytes() / 4 {
                (other.engines, other.integers) = Default::default();
            }
            held += other.bytes();
        }
        self.budget.after(held)
    }
}
