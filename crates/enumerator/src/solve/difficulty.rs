//! The facts that make a puzzle easy or hard.

use super::answer::SolveError;
use super::distinct;
use super::searcher::Searchers;
use super::simplest::simplest;
use super::tidy::tidy;
use crate::expression::Expression;
use crate::operators::{Domain, Operator};
use crate::rules::{Arithmetic, Hand, Numbers};

/// What it takes to reach a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difficulty {
    /// The simplest expression.
    pub expression: Expression,
    /// The number of tiles in it.
    pub fewest_tiles: usize,
    /// The number of distinct solutions, counted up to the limit given. Beyond about eight tiles, those seen in time.
    pub solutions: usize,
    /// Whether every solution divides.
    pub needs_division: bool,
    /// Whether every solution has a step that is no integer.
    pub needs_fraction: bool,
}

/// The difficulty of `target`, if the hand reaches it. Solutions are counted up to `limit`.
pub(super) fn difficulty(
    searchers: &mut Searchers,
    rules: &Arithmetic,
    (hand, target): (&Hand, i64),
    limit: usize,
) -> Result<Option<Difficulty>, SolveError> {
    let searcher = searchers.under(rules, hand)?;
    if let Some(nearest) = searcher.exhaustive(target) {
        return Ok((nearest.value == target).then(|| {
            let expression = tidy(nearest.simplest(), rules);
            Difficulty {
                fewest_tiles: expression.tiles().len(),
                expression,
                solutions: if limit == 0 { 0 } else { nearest.solutions_tiles().len().min(limit) },
                needs_division: nearest.needs_division(),
                needs_fraction: nearest.needs_fraction(),
            }
        }));
    }
    let Some(expression) = simplest(searcher, target.into())?.expression else { return Ok(None) };
    let fewest_tiles = expression.tiles().len();
    let solutions = if limit == 0 { 0 } else { distinct::count(searcher, target, limit)?.0.all.clamp(1, limit) };
    let mut is_missed_under = |stricter: Arithmetic| {
        Ok::<_, SolveError>(!simplest(searchers.under(&stricter, hand)?, target.into())?.reached)
    };
    let needs_division = expression.operators().contains(Operator::Div)
        && is_missed_under(Arithmetic { ops: rules.ops.without(Operator::Div), ..*rules })?;
    let needs_fraction = expression.value(Domain::of(rules).without_fractions()).is_err()
        && is_missed_under(Arithmetic { numbers: Numbers::Integer, ..*rules })?;
    Ok(Some(Difficulty { expression, fewest_tiles, solutions, needs_division, needs_fraction }))
}
