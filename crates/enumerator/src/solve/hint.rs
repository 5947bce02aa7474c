//! The smallest change of rules that reaches a target.

use super::searcher::{Searcher, WorkLimits};
use super::simplest::simplest;
use crate::expression::Expression;
use crate::memory::Budget;
use crate::operators::{Domain, Operator, OperatorSet};
use crate::rules::{Arithmetic, Brackets, Hand, Numbers, Order, Target, Tile, Use};
use itertools::Itertools;
use std::fmt;

/// The operations for one changed rule: enough to settle fractions for six tiles.
const WORK_FOR_ONE: u64 = 120_000;

/// The operations for all single changes, and again half as many for all changes at once.
const WORK: u64 = 800_000;

/// A change of rules under which a target is reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// The change, in words that can follow "solvable": `with fractions`.
    pub change: String,
    /// A solution under the changed rules.
    pub expression: Expression,
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "solvable {}: {}", self.change, self.expression)
    }
}

/// Tries the changes in the order that [`Solver::hint`](super::Solver::hint) lists.
pub(super) fn hint(hand: &Hand, target: Target, rules: &Arithmetic, budget: Budget) -> Option<Hint> {
    let real = rules.ops.has_roots().then_some(Numbers::Real);
    let domains = [Numbers::Whole, Numbers::Integer, Numbers::Rational].into_iter().chain(real);
    let by_weight = OperatorSet::ALL.iter().sorted_by_key(|op| op.weight());
    let operators = by_weight.map(|op| OperatorSet::ALL.filter(|other| other.name() == op.name())).dedup();
    let changes = (domains.map(|numbers| Arithmetic { numbers: numbers.max(rules.numbers), ..*rules }))
        .chain([
            Arithmetic { max_value: None, ..*rules },
            Arithmetic { brackets: Brackets::Yes, ..*rules },
            Arithmetic { order: Order::Free, ..*rules },
            Arithmetic { usage: Use::Any, ..*rules },
        ])
        .chain(operators.map(|more| Arithmetic { ops: rules.ops.union(more), ..*rules }));
    let attempt = |changed: Arithmetic, work: u64| {
        let mut searcher = Searcher::new(changed, WorkLimits { turn: work, total: work }, budget);
        let expression = searcher.load(hand).ok().and_then(|()| {
            searcher.give_up_chains(2);
            simplest(&mut searcher, target).ok()?.expression
        });
        let hint =
            expression.map(|expression| Hint { change: describe(&expression, hand, rules, &changed), expression });
        (hint, searcher.work())
    };
    let mut left = WORK;
    for changed in changes.filter(|changed| changed != rules) {
        let (hint, spent) = attempt(changed, WORK_FOR_ONE.min(left));
        left = left.saturating_sub(spent);
        if hint.is_some() {
            return hint;
        }
    }
    let loosest = Arithmetic {
        numbers: rules.numbers.max(Numbers::Rational),
        ops: rules.ops.union(OperatorSet::ALL.filter(|op| op < Operator::TripleFactorial)),
        max_value: None,
        ..*rules
    };
    (loosest != *rules).then(|| attempt(loosest, WORK / 2).0).flatten()
}

/// What an expression that keeps to `changed` needs beyond `rules`.
fn describe(expression: &Expression, hand: &[Tile], rules: &Arithmetic, changed: &Arithmetic) -> String {
    if expression.tiles().len() < hand.len() && rules.usage == Use::All {
        return "without using every tile".into();
    }
    let fails_under = |arithmetic| expression.value(Domain::of(&arithmetic)).is_err();
    let domain = [
        (Numbers::Rational, "real numbers"),
        (Numbers::Integer, "fractions"),
        (Numbers::Whole, "negative numbers"),
        (Numbers::Natural, "zero"),
    ]
    .into_iter()
    .find(|&(numbers, _)| numbers >= rules.numbers && fails_under(Arithmetic { numbers, ..*changed }));
    let is_over_cap = fails_under(Arithmetic { max_value: rules.max_value, ..*changed });
    let needs = (domain.map(|(_, phrase)| phrase).into_iter())
        .chain(is_over_cap.then_some("a higher max-value"))
        .chain((changed.brackets != rules.brackets).then_some("brackets"))
        .chain((changed.order != rules.order).then_some("the tiles in another order"))
        .chain(expression.operators().iter().filter(|&op| !rules.ops.contains(op)).map(Operator::phrase).dedup());
    match &needs.collect_vec()[..] {
        [] => "under these rules after all".into(),
        [only] => format!("with {only}"),
        [first @ .., last] => format!("with {} and {last}", first.join(", ")),
    }
}
