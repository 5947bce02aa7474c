//! The order in which the solver looks for a target, and how long it looks.
//!
//! An *attempt* is a search with one number of tiles and one stage of the grammar. Fewer tiles come before more, and
//! for each number a plain stage before a wider one, so the first attempt that succeeds has the simplest expression.
//! An attempt that runs long yields to the later ones, and is taken up again with more work only if they all fail.

use super::answer::{Answer, Limit, SolveError};
use super::searcher::{Scope, Searcher};
use super::tidy::tidy;
use crate::engine::exact::backward::{Outcome, Stop};
use crate::engine::exact::grammar::Grammar;
use crate::expression::Expression;
use crate::rules::{MAX_HAND, Target};
use itertools::iproduct;

/// Each round gives an attempt this many times the work of the round before.
const WORK_GROWTH: u64 = 8;

/// What is known of an attempt.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Attempt {
    Open,
    Failed,
    /// The memory cannot hold it, so more work would not help.
    TooLarge,
}

/// The simplest expression for `target`. A miss has no nearest value.
pub fn simplest(searcher: &mut Searcher, target: Target) -> Result<Answer, SolveError> {
    let (rules, limits) = (*searcher.arithmetic(), searcher.limits());
    let reached = |expression, limit| Ok(Answer::reached(target, tidy(expression, &rules), limit));
    let missed = |limit| Ok(Answer::missed(target, limit));
    if let Some(nearest) = target.whole().and_then(|whole| searcher.exhaustive(whole)) {
        return if Some(nearest.value) == target.whole() { reached(nearest.simplest(), None) } else { missed(None) };
    }
    let mut chain = *searcher.chain_limits().start();
    loop {
        match try_every_attempt(searcher, target, chain, if chain > 1 { limits.turn } else { limits.total }) {
            Outcome::Found { value, stop } => return reached(value, stop.map(|_| Limit::Simplest)),
            Outcome::RuledOut => return missed(None),
            Outcome::Stopped(Stop::Chain) if chain < *searcher.chain_limits().end() => chain += 1,
            Outcome::Stopped(Stop::Chain) => return missed(Some(Limit::Chain(chain))),
            Outcome::Stopped(_) if chain > 0 => {
                searcher.give_up_chains(chain);
                if chain > 1 {
                    return missed(Some(Limit::Chain(chain - 1)));
                }
                chain = 0;
            }
            Outcome::Stopped(Stop::Memory) => return Err(searcher.out_of_memory()),
            Outcome::Stopped(_) if rules.ops.is_basic() => return Err(SolveError::Undecided(target)),
            Outcome::Stopped(_) => return missed(Some(Limit::Work)),
        }
    }
}

/// Makes rounds of attempts under one limit on chains, with `total` operations in all. An expression that is found
/// comes with a stop only if a simpler one within that limit was not ruled out.
fn try_every_attempt(searcher: &mut Searcher, target: Target, chain: u32, total: u64) -> Outcome<Expression> {
    let (widest, target) = (searcher.widest(target.parts().0 < 0, chain), &target.number());
    let (end, mut turn) = (searcher.work() + total, searcher.limits().turn);
    let mut attempts = [[Attempt::Open; Grammar::MOST_STAGES]; MAX_HAND + 1];
    let mut lacks_long_chains = false;
    let in_order = iproduct!(searcher.sizes(), 0..=widest.stage);
    // The widest stage has all the expressions of the others, so its failure is theirs too.
    let has_failed =
        |stages: &[Attempt], stage: usize| [stages[stage], stages[widest.stage]].contains(&Attempt::Failed);
    loop {
        let (mut lacks_work, mut lacks_memory) = (false, false);
        for (nth, (size, stage)) in in_order.clone().enumerate() {
            if has_failed(&attempts[size], stage) {
                continue;
            }
            let work = turn.min(end.saturating_sub(searcher.work()));
            let outcome = match attempts[size][stage] {
                Attempt::TooLarge => Outcome::Stopped(Stop::Memory),
                _ if work == 0 => Outcome::Stopped(Stop::Work),
                _ => searcher.search(Scope { stage, ..widest }, work, |search| search.simplest(size, target)),
            };
            let is_widest = stage == widest.stage;
            match outcome {
                Outcome::Found { value, stop } => {
                    let is_first = in_order.take(nth).all(|(size, stage)| has_failed(&attempts[size], stage));
                    return Outcome::Found {
                        value,
                        stop: (stop == Some(Stop::Work) || !is_first).then_some(Stop::Work),
                    };
                }
                Outcome::RuledOut | Outcome::Stopped(Stop::Chain) => {
                    attempts[size][stage] = Attempt::Failed;
                    lacks_long_chains |= is_widest && outcome.stop().is_some();
                }
                Outcome::Stopped(Stop::Memory) => {
                    attempts[size][stage] = Attempt::TooLarge;
                    lacks_memory |= is_widest;
                }
                Outcome::Stopped(_) => lacks_work |= is_widest || attempts[size][widest.stage] == Attempt::TooLarge,
            }
        }
        match (lacks_work, lacks_memory) {
            (true, _) if searcher.work() < end && turn < total => turn *= WORK_GROWTH,
            (_, true) => return Outcome::Stopped(Stop::Memory),
            (true, _) => return Outcome::Stopped(Stop::Work),
            _ => return Outcome::new(None, lacks_long_chains.then_some(Stop::Chain)),
        }
    }
}
