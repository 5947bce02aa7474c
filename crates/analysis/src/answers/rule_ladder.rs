//! The rules that puzzles are solved and graded under.

use super::findings::{Graded, Solution};
use reachmap_enumerator::check::Checker;
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Arithmetic, Hand, Numbers, Order, Target};
use reachmap_enumerator::solve::{Ladder, SolveError};
use std::fmt;

/// One named set of rules, or several with the least permissive first.
#[derive(Clone, Debug)]
pub struct RuleLadder {
    /// The sets and their names. Never empty.
    pub sets: Vec<(String, Arithmetic)>,
    /// Whether an answer may write subtraction as a leading minus.
    pub has_leading_minus: bool,
}

impl RuleLadder {
    /// These sets, with no leading minus. Those that prefer the written order are all tried in that order first.
    pub fn new(sets: Vec<(String, Arithmetic)>) -> Self {
        let preferring = sets.iter().filter(|(_, rules)| rules.order == Order::Prefer);
        let fixed = preferring.map(|(name, rules)| (name.clone(), Arithmetic { order: Order::Fixed, ..*rules }));
        Self { sets: fixed.chain(sets.iter().cloned()).collect(), has_leading_minus: false }
    }

    /// One set that has no name.
    pub fn one(arithmetic: Arithmetic) -> Self {
        Self::new(vec![(String::new(), arithmetic)])
    }

    /// The most permissive set.
    pub fn widest(&self) -> &Arithmetic {
        &self.sets.last().expect("a ladder has a set").1
    }

    /// Whether the sets have several names.
    pub(super) fn has_several_names(&self) -> bool {
        self.sets.iter().any(|(name, _)| *name != self.sets[0].0)
    }

    /// Grades an answer under each set in turn, until one accepts it.
    pub fn grade(&self, hand: &Hand, target: impl Into<Target>, answer: &str) -> Graded {
        let target = target.into();
        let verdicts = self.sets.iter().map(|(_, rules)| self.checker(rules).check(hand, target, answer));
        let mut graded = verdicts.enumerate().map(|(rung, verdict)| Graded { rung, verdict });
        let is_final = |graded: &Graded| graded.verdict.fault.is_none() || graded.rung + 1 == self.sets.len();
        graded.find(is_final).expect("a ladder has a set")
    }

    /// Whether a miss might be solved by allowing fractions.
    pub(super) fn may_need_fractions(&self) -> bool {
        self.widest().numbers < Numbers::Rational && self.widest().ops.is_basic()
    }

    fn checker(&self, arithmetic: &Arithmetic) -> Checker {
        let checker = Checker::new(arithmetic);
        if self.has_leading_minus { checker.with_leading_minus() } else { checker }
    }

    pub(super) fn solvers(&self, budget: Budget) -> Solvers {
        let with_fractions = Arithmetic { numbers: Numbers::Rational, ..*self.widest() };
        Solvers {
            checker: self.checker(self.widest()),
            ladder: Ladder::new(self.sets.iter().map(|(_, rules)| *self.checker(rules).arithmetic()), budget),
            with_fractions: self.may_need_fractions().then_some(with_fractions),
        }
    }
}

impl fmt::Display for RuleLadder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [(first, _), .., (last, _)] = self.sets.as_slice()
            && self.has_several_names()
        {
            write!(f, "sets {first} to {last}, the last with ")?;
        }
        write!(f, "{}{}", self.widest(), if self.has_leading_minus { "; a leading minus" } else { "" })
    }
}

/// What one thread solves with.
pub(super) struct Solvers {
    checker: Checker,
    ladder: Ladder,
    with_fractions: Option<Arithmetic>,
}

impl Solvers {
    pub fn solve(&mut self, hand: &Hand, target: Target) -> Result<Solution, SolveError> {
        let (rung, mut answer) = self.ladder.solve_or_nearest(hand, target)?;
        if let Some(other) = self.checker.negative_to_solve(target) {
            answer.reached = answer.reached || self.ladder.solve_or_nearest(hand, other)?.1.reached;
        }
        let needs_fractions = self.with_fractions.filter(|_| !answer.reached).is_some_and(|with_fractions| {
            matches!(self.ladder.solver(rung).set_rules(with_fractions).solve(hand, target), Ok(Some(_)))
        });
        Ok(Solution { needs_fractions, ..Solution::new(rung, answer) })
    }
}
