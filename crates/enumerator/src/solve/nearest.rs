//! The nearest value to a target that is not reached.

use super::answer::{Answer, Limit, SolveError};
use super::searcher::{Scope, Searcher};
use super::simplest::simplest;
use super::tidy::tidy;
use crate::engine::exact::backward::{Outcome, Stop};
use crate::operators::Operator;
use crate::rules::{Brackets, Numbers, Target};

/// A miss is nearly always this close, and trying each integer on the way costs less than a list of them all.
const NEAR: i64 = 32;

/// How far to go on trying integers, for a hand that has too many to list.
const FAR: i64 = 1 << 16;

/// The work for a nearest value, in [turns](super::searcher::WorkLimits::turn): enough to list the integers of seven
/// tiles.
const TURNS: u64 = 6;

/// The simplest expression for `target`, or else for the nearest integer that the hand makes.
pub fn simplest_or_nearest(searcher: &mut Searcher, target: Target) -> Result<Answer, SolveError> {
    let Some(target) = target.whole() else { return simplest(searcher, target) };
    let rules = *searcher.arithmetic();
    if let Some(nearest) = searcher.exhaustive(target) {
        let found = Answer::reached(nearest.value.into(), tidy(nearest.simplest(), &rules), None);
        return Ok(Answer { target, reached: nearest.value == target, ..found });
    }
    let miss = simplest(searcher, target.into())?;
    if miss.reached {
        return Ok(miss);
    }
    let mut nearest = nearest_in_any_chain(searcher, target, miss.limit.is_none());
    if is_unknown(&nearest) {
        nearest = greatest_below(searcher, target);
    }
    let miss = Answer { limit: miss.limit.or(nearest.stop().map(|_| Limit::Nearest)), ..miss };
    let Some(value) = nearest.found() else { return Ok(miss) };
    let Answer { value, expression, .. } = simplest(searcher, value.into())?;
    Ok(Answer { value, expression, ..miss })
}

/// Whether a search gave up before it had the nearest value for its limit on chains.
fn is_unknown(nearest: &Outcome<i64>) -> bool {
    matches!(nearest, Outcome::Stopped(stop) if *stop != Stop::Chain)
}

/// The nearest value. If `lengthens_chains`, it tries ever longer ones, until none could come nearer or the work is
/// spent.
fn nearest_in_any_chain(searcher: &mut Searcher, target: i64, lengthens_chains: bool) -> Outcome<i64> {
    let (mut chains, end) = (searcher.chain_limits(), searcher.work() + searcher.limits().turn * TURNS);
    let mut best = nearest(searcher, target, chains.next().unwrap_or(0));
    for chain in chains.filter(|_| lengthens_chains) {
        if best.stop().is_none() || is_unknown(&best) || searcher.work() >= end {
            break;
        }
        match nearest(searcher, target, chain) {
            longer if is_unknown(&longer) => break,
            longer => best = longer,
        }
    }
    best
}

/// The nearest value within a limit on chains: of two, the one nearer zero.
fn nearest(searcher: &mut Searcher, target: i64, chain: u32) -> Outcome<i64> {
    let (scope, work) = (searcher.widest(target < 0, chain), searcher.limits().turn * TURNS);
    if !searcher.has_integers(scope)
        && let found @ Outcome::Found { .. } = nearest_within(searcher, scope, target, NEAR)
    {
        return found;
    }
    let Outcome::Found { value: integers, stop } = searcher.integers(scope, work) else {
        return nearest_within(searcher, scope, target, FAR);
    };
    let above = integers.partition_point(|&value| value < target);
    let around = integers[above.saturating_sub(1)..].iter().take(2).copied();
    Outcome::new(around.min_by_key(|&value| (value.abs_diff(target), value.abs(), value < 0)), *stop)
}

/// Tries each integer up to `distance` from the target, the nearest first.
fn nearest_within(searcher: &mut Searcher, scope: Scope, target: i64, distance: i64) -> Outcome<i64> {
    let (sizes, towards_zero) = (searcher.sizes(), if target > 0 { -1 } else { 1 });
    let offsets = (1..=distance).flat_map(|distance| [distance * towards_zero, distance * -towards_zero]);
    let values = offsets.filter_map(|offset| target.checked_add(offset));
    match searcher
        .search(scope, searcher.limits().turn * TURNS, |search| search.first_made(sizes.clone(), values.clone()))
    {
        // The search passes a value only once that is ruled out. So only a longer chain could come nearer.
        Outcome::Found { value, stop } => Outcome::Found { value, stop: stop.filter(|_| scope.chain > 0) },
        _ => Outcome::Stopped(Stop::Work),
    }
}

/// For a hand with too many values to list: its greatest by sums and products, if the target lies beyond that. Among
/// integers the four operations make nothing greater, so it is then proven nearest.
fn greatest_below(searcher: &mut Searcher, target: i64) -> Outcome<i64> {
    let rules = *searcher.arithmetic();
    if !(rules.ops.contains(Operator::Add) && rules.ops.contains(Operator::Mul))
        || rules.max_value.is_some()
        || rules.brackets == Brackets::No
    {
        return Outcome::Stopped(Stop::Work);
    }
    let scope = searcher.widest(false, *searcher.chain_limits().start());
    let greatest = searcher.search(scope, 0, |search| search.greatest()).found().filter(|&greatest| greatest < target);
    let is_proven = greatest.is_some() && rules.ops.is_basic() && rules.numbers < Numbers::Rational;
    Outcome::new(greatest, (!is_proven).then_some(Stop::Work))
}
