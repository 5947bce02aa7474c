//! A sub-hand's row as the backward engine keeps it, and how it is built from those of its splits.

use super::estimates::{Estimate, SizeFilter};
use crate::engine::exact::cost::Cost;
use crate::engine::exact::grammar::Grammar;
use crate::engine::exact::sub_hands::Sides;
use crate::engine::exact::value_set::ValueSet;
use crate::engine::room::OutOfRoom;
use crate::operators::{Number, Operator};
use crate::rules::Tile;
use std::sync::OnceLock;

/// The rows of a split's smaller and larger side.
pub type SplitRows<'a> = (&'a StoredRow, &'a StoredRow, Sides);

/// A sub-hand's values. With operators beyond the first four, rows are long and are worth their estimates.
#[derive(Debug, Default)]
pub struct StoredRow {
    pub values: ValueSet,
    /// It has every value whose simplest expression weighs no more than this.
    pub weight: u32,
    pub filters: Vec<SizeFilter>,
    estimates: OnceLock<Vec<Estimate>>,
    /// Whether the grammar's limit on chains kept a value out.
    pub lacks_long_chains: bool,
}

impl StoredRow {
    /// The memory that it holds, or will once its estimates are wanted.
    pub fn bytes(&self) -> usize {
        let estimates = if self.filters.is_empty() { 0 } else { self.values.entries().len() * size_of::<Estimate>() };
        size_of::<Self>() + self.values.bytes() + estimates + self.filters.iter().map(SizeFilter::bytes).sum::<usize>()
    }

    /// The values, the lightest first.
    #[inline]
    pub fn estimates(&self) -> &[Estimate] {
        self.estimates.get_or_init(|| Estimate::all(&self.values))
    }

    /// The estimates of the values that weigh no more than `weight`.
    #[inline]
    pub fn up_to(&self, weight: u32) -> &[Estimate] {
        let all = self.estimates();
        &all[..all.partition_point(|estimate| estimate.weight <= weight)]
    }

    /// The steps that [`StoredRow::build`] tries on one split.
    pub fn steps((small, large, sides): SplitRows, grammar: &Grammar) -> u64 {
        if small.filters.is_empty() {
            let pairs = small.values.entries().len() as u64 * large.values.entries().len() as u64;
            return pairs.saturating_mul(grammar.moves(sides).len() as u64);
        }
        let mut steps = 0u64;
        for run in small.up_to(grammar.bound.weight).chunk_by(|a, b| a.weight == b.weight) {
            for &(op, _) in grammar.moves(sides) {
                let partners =
                    grammar.bound.weight.checked_sub(run[0].weight + op.weight()).map(|left| large.up_to(left));
                steps = steps.saturating_add(run.len() as u64 * partners.map_or(0, <[_]>::len) as u64);
            }
        }
        steps
    }

    /// Makes this the row of `tiles`, in at most `room` bytes. It starts from the row of the [next level](super::levels),
    /// or else from the tiles themselves.
    pub fn build<'a>(
        &mut self,
        (tiles, inner): (&[Tile], Option<&Self>),
        splits: impl Iterator<Item = SplitRows<'a>>,
        grammar: &Grammar,
        room: usize,
    ) -> Result<(), OutOfRoom> {
        let has_estimates = !grammar.ops.is_basic();
        self.values.reset(if has_estimates { room / 3 * 2 } else { room });
        match inner {
            None => self.values.insert_leaves(tiles, grammar)?,
            Some(inner) => {
                let mut light = inner.values.entries().iter().filter(|(_, cost)| *cost < grammar.bound);
                light.try_for_each(|(value, cost)| self.values.insert(value.clone(), *cost).map(drop))?;
            }
        }
        for (small, large, sides) in splits {
            let (lefts, rights) = (small.values.entries(), large.values.entries());
            if has_estimates {
                for a in small.up_to(grammar.bound.weight) {
                    for b in large.up_to(grammar.bound.weight - a.weight) {
                        self.combine(&lefts[a.at as usize], &rights[b.at as usize], sides, grammar)?;
                    }
                }
            } else {
                for a in lefts {
                    rights.iter().try_for_each(|b| self.combine(a, b, sides, grammar))?;
                }
            }
        }
        (self.weight, self.lacks_long_chains) = (grammar.bound.weight, self.values.close(grammar)?);
        if has_estimates {
            (self.filters, self.estimates) = (SizeFilter::all(&self.values, self.weight), OnceLock::new());
        }
        Ok(())
    }

    #[inline(always)]
    fn insert(&mut self, value: Number, operands: Cost, weight: u32, grammar: &Grammar) -> Result<(), OutOfRoom> {
        let cost = operands.plus(Cost::step(weight, &value));
        if cost < grammar.bound { self.values.insert(value, cost).map(drop) } else { Ok(()) }
    }

    /// Adds what each binary operator makes of two values.
    #[inline(always)]
    fn combine(
        &mut self,
        (a, a_cost): &(Number, Cost),
        (b, b_cost): &(Number, Cost),
        sides: Sides,
        grammar: &Grammar,
    ) -> Result<(), OutOfRoom> {
        let operands = a_cost.plus(*b_cost);
        for &(op, a_is_left) in grammar.moves(sides) {
            if operands.weight + op.weight() > grammar.bound.weight {
                continue;
            }
            if op > Operator::Div {
                self.insert_powers(op, if a_is_left { (a, b) } else { (b, a) }, operands, grammar)?;
            } else if let Some(value) = Grammar::apply(op, a, a_is_left, b, grammar.domain) {
                self.insert(value, operands, op.weight(), grammar)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn insert_powers(
        &mut self,
        op: Operator,
        (left, right): (&Number, &Number),
        operands: Cost,
        grammar: &Grammar,
    ) -> Result<(), OutOfRoom> {
        for &is_negated in grammar.negations() {
            if let Some((form, value)) = grammar.power(op, left, right, is_negated) {
                self.insert(value, operands, op.weight() + form.weight(), grammar)?;
            }
        }
        Ok(())
    }
}
