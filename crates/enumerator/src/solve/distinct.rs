//! Every distinct solution of a puzzle.

use super::answer::SolveError;
use super::searcher::{Scope, Searcher};
use super::simplest::simplest;
use super::tidy::tidy;
use crate::engine::exact::backward::{Outcome, Stop};
use crate::engine::exact::form::Form;
use crate::expression::Expression;
use crate::rules::{Target, Tile, Use};
use itertools::iproduct;
use rustc_hash::FxHashSet;

/// Even under a low limit this many solutions are ranked, so that the first ones are the simplest of all.
const LEAST_RANKED: usize = 4096;

/// The work for a list of solutions, in [turns](super::searcher::WorkLimits::turn).
const TURNS: u64 = 16;

/// The distinct solutions of a puzzle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solutions {
    /// One expression for each, simplest first.
    pub expressions: Vec<Expression>,
    /// Whether there are no others.
    pub complete: bool,
}

/// Up to `limit` distinct solutions.
pub fn list(searcher: &mut Searcher, target: Target, limit: usize) -> Result<Solutions, SolveError> {
    let (first, rules) = (simplest(searcher, target)?, *searcher.arithmetic());
    let Some(simplest) = first.expression else {
        return Ok(Solutions { expressions: Vec::new(), complete: first.limit.is_none() });
    };
    let (widest, sizes) = (scope(searcher, target.parts().0), simplest.tiles().len()..=*searcher.sizes().end());
    let (most, end) = (limit.saturating_mul(2).max(LEAST_RANKED), searcher.work() + searcher.limits().turn * TURNS);
    let mut seen = FxHashSet::from_iter([Form::of(&simplest)]);
    let (mut expressions, mut complete) = (vec![simplest], first.limit.is_none() || rules.usage == Use::All);
    for (size, stage) in iproduct!(sizes, 0..=widest.stage) {
        if expressions.len() > limit {
            break;
        }
        let work = end.saturating_sub(searcher.work());
        let outcome =
            searcher.search(Scope { stage, ..widest }, work, |search| search.solutions(size, &target.number(), most));
        if outcome.stop() == Some(Stop::Memory) {
            return Err(searcher.out_of_memory());
        }
        complete &= outcome.stop().is_none() || stage < widest.stage;
        if let Some(listing) = outcome.found() {
            // One more than the limit shows that the list is not complete.
            let wanted = limit.saturating_add(1) - expressions.len();
            expressions.extend(listing.unseen(&mut seen).take(wanted).map(|expression| tidy(expression, &rules)));
        }
    }
    complete &= expressions.len() <= limit;
    expressions.truncate(limit);
    Ok(Solutions { expressions, complete })
}

/// How many distinct solutions a puzzle has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SolutionCounts {
    /// All of them.
    pub all: usize,
    /// Those whose tiles include no smaller set that also makes the target.
    pub minimal: usize,
}

/// Counts distinct solutions until there are about `limit`, and says whether it has seen them all.
pub fn count(searcher: &mut Searcher, target: i64, limit: usize) -> Result<(SolutionCounts, bool), SolveError> {
    let (sizes, work) = (searcher.sizes(), searcher.limits().turn * TURNS);
    let outcome = match searcher.exhaustive(target) {
        Some(nearest) => Outcome::new((nearest.value == target).then(|| nearest.solutions_tiles()), None),
        None => searcher.search(scope(searcher, target), work, |search| {
            search.solutions_tiles(sizes.clone(), &target.into(), limit)
        }),
    };
    if outcome.stop() == Some(Stop::Memory) {
        return Err(searcher.out_of_memory());
    }
    let (is_complete, mut sets) = (outcome.stop().is_none(), outcome.found().unwrap_or_default());
    sets.iter_mut().for_each(|(tiles, _)| tiles.sort_unstable());
    let is_within = |fewer: &[Tile], tiles: &[Tile]| {
        let mut left = tiles.iter();
        fewer.len() < tiles.len() && fewer.iter().all(|tile| left.any(|other| other == tile))
    };
    let minimal = sets.iter().filter(|(tiles, _)| !sets.iter().any(|(fewer, _)| is_within(fewer, tiles)));
    let counts = SolutionCounts { all: sets.iter().map(|set| set.1).sum(), minimal: minimal.map(|set| set.1).sum() };
    Ok((counts, is_complete))
}

/// A solution of 0 and its negation are distinct, and one of them may need negative steps. So may
/// any solution with further operators, as `(a-b)^2` is not `(b-a)^2`.
fn scope(searcher: &Searcher, target: i64) -> Scope {
    searcher.widest(target <= 0 || !searcher.arithmetic().ops.is_basic(), *searcher.chain_limits().start())
}
